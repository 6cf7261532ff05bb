package controllers

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/test/simulation/apiserver"
)

var newSamples = flag.Bool("new-samples", false, "write the samples of the current formats, if there are none")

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

	stored = sample(t, "origin-1.json")
	o := parseOrigin(string(stored))
	keepsAll(t, o.origin, o.err, stored)

	stored = sample(t, "revision-1.json")
	content, err := manifest.DecodeRevision(stored)
	keepsAll(t, map[string]any{"format": 1, "content": content}, err, stored)

	stored = sample(t, "release-1.json")
	released, err := manifest.Content{}.WithRelease("1.0.0", stored)
	keepsAll(t, v1alpha1.ReleaseContent{Config: released.Template.Spec.Config, Features: released.Features, Editions: released.Editions}, err, stored)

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

// haltedSet is a set on four Targets, of which two have a new value and one of those has refused it.
func haltedSet(t *testing.T) *setSite {
	s := newSetSite(t, 4)
	s.must(s.api.Create(&corev1.Secret{ObjectMeta: inSite("users"), Data: map[string][]byte{"ops": []byte("only a sample")}}))
	s.create(`{"template": {"spec": {"config": [
		{"path": "/system/site", "operation": "Merge", "value": "old $(target.name)"},
		{"path": "/system/password", "operation": "Merge", "valueFrom": {"secretKeyRef": {"name": "users", "key": "ops"}}}
	]}}, "rollout": {"steps": [{"percent": 50}, {"percent": 100}]}}`)
	s.edit(func(set *v1alpha1.ConfigSet) {
		set.Spec.Template.Spec.Config[0].Value.Raw = []byte(`"new $(target.name)"`)
	})
	s.pass()
	s.setReady(s.holding("new")[0], stalled, v1alpha1.ReasonRefused)
	s.settle()
	return s
}

// openSet returns a site that holds the objects of a sample, with an operator that has just started.
func openSet(t *testing.T, format int) *setSite {
	s := newSetSite(t, 0)
	var stored map[string]map[string]json.RawMessage
	s.must(json.Unmarshal(sample(t, fmt.Sprintf("set-objects-%d.json", format)), &stored))
	for _, blank := range []client.Object{&v1alpha1.ConfigSet{}, &v1alpha1.Target{}, &v1alpha1.Config{}, &corev1.Secret{}, &appsv1.ControllerRevision{}} {
		kind := apiserver.KindOf(blank)
		s.api.Store[kind] = apiserver.Objects{}
		for name, data := range stored[kind] {
			o := blank.DeepCopyObject().(client.Object)
			s.must(json.Unmarshal(data, o))
			o.SetResourceVersion("stored")
			s.api.Store[kind][name] = o
		}
	}
	return s
}

func TestASetOfEveryFormatGoesOnWhereItWas(t *testing.T) {
	name := fmt.Sprintf("testdata/set-objects-%d.json", setLedgerFormat)
	if _, err := os.Stat(name); *newSamples && err != nil {
		s := haltedSet(t)
		data, err := json.MarshalIndent(s.api.Store, "", " ")
		s.must(err)
		s.must(os.WriteFile(name, append(data, '\n'), 0o644))
	}
	for format := 1; format <= setLedgerFormat; format++ {
		s := openSet(t, format)
		revision := s.set().Status.Rollout.Revision
		s.settle()
		s.wantState(v1alpha1.ReasonHalted, "failed")
		if now := s.set().Status.Rollout.Revision; now != revision || s.writes["Config"] > 0 || len(s.holding("new")) != 2 {
			t.Fatalf("revision %s became %s, with the writes %v", revision, now, s.writes)
		}
		s.annotate(v1alpha1.AnnotationUndo, revision+"/a")
		s.settle()
		if back := s.holding("old"); len(back) != 4 {
			t.Errorf("after an undo, only %v have the old value", back)
		}
	}
}

func TestASetWritesNoConfigOnANewerFormat(t *testing.T) {
	const newer = `{"format": 1000, "members": "of another shape", "before": "of another shape"}`
	for what, replace := range map[string]func(client.Object){
		"ledger": func(o client.Object) {
			if s, ok := o.(*corev1.Secret); ok && s.Name == setLedgerName(siteSet) {
				s.Data[ledgerDataKey] = zipped([]byte(newer))
			}
		},
		"origin": func(o client.Object) {
			if c, ok := o.(*v1alpha1.Config); ok {
				metav1.SetMetaDataAnnotation(&c.ObjectMeta, v1alpha1.AnnotationOrigin, newer)
			}
		},
		"revision": func(o client.Object) {
			if r, ok := o.(*appsv1.ControllerRevision); ok {
				r.Data.Raw = []byte(newer)
			}
		},
	} {
		s := openSet(t, 1)
		for _, objects := range s.api.Store {
			for _, o := range objects {
				replace(o)
			}
		}
		s.annotate(v1alpha1.AnnotationUndo, s.set().Status.Rollout.Revision+"/a")
		_, _ = s.reconciler.Reconcile(t.Context(), request(simNamespace, siteSet)) // The status tells.
		said := fmt.Sprint(s.set().Status)
		if s.writes["Config"]+s.writes["ControllerRevision"] > 0 || !strings.Contains(said, "1000, and this plumb reads") || strings.Contains(said, "delete it") {
			t.Errorf("on a newer %s it wrote %v, and said %s", what, s.writes, said)
		}
	}
}
