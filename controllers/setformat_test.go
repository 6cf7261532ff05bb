package controllers

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"

	"github.com/plumb-net/plumb/internal/manifest"
)

// The samples are what released versions have stored. They are never edited.
func sample(t *testing.T, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func keepsAll(t *testing.T, read any, err error, stored []byte) {
	t.Helper()
	if err != nil || !sameJSON(read, json.RawMessage(stored)) {
		got, _ := json.Marshal(read)
		t.Errorf("read %s, with error %v; want %s", got, err, stored)
	}
}

func zipped(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

func TestASetsStoredFormatsOpenWhole(t *testing.T) {
	stored := sample(t, "set-ledger-1.json")
	l, err := decodeSetLedger(zipped(stored))
	keepsAll(t, l, err, stored)
	if _, err := decodeSetLedger(zipped([]byte(`{"format": 2}`))); err == nil {
		t.Error("a ledger of a later format opens")
	}

	stored = sample(t, "origin-1.json")
	o := parseOrigin(string(stored))
	keepsAll(t, o.origin, o.err, stored)

	stored = sample(t, "revision-1.json")
	content, err := manifest.DecodeRevision(stored)
	keepsAll(t, map[string]any{"format": 1, "content": content}, err, stored)

	// Were a digest to change with plumb's version, an upgrade would start a rollout of every set.
	secrets := map[string]cachedSecret{
		"plumb-set-key.base": {found: true, kind: "plumb.dev/ledger", data: map[string][]byte{"key": []byte("k")}},
		"users":              {found: true, data: map[string][]byte{"ops": []byte("p")}},
	}
	rendered, err := manifest.Render("base", "leaf1", content, o.Inputs)
	if err != nil {
		t.Fatal(err)
	}
	digest, err := secretsDigest("base", "leaf1", secretRefs(rendered.Config), secrets)
	if whole := withSecrets(configDigest(rendered.Config, content.Version), digest); err != nil || digest != o.Secrets || whole != o.Digest {
		t.Errorf("the digests are %s and %s, with error %v; want %s and %s", digest, whole, err, o.Secrets, o.Digest)
	}
}
