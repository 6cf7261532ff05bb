package controllers

import (
	"encoding/json"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/internal/ledger"
)

// The Secrets' names, type, label and key are a part of the format. So they are spelled out here.
func TestALedgerOfFormatOneIsFoundInItsSecrets(t *testing.T) {
	s := newSetSite(t, 0)
	var stored struct {
		Head   json.RawMessage
		Chunks map[string][]byte
	}
	data, err := os.ReadFile("../internal/ledger/testdata/format-1.json")
	s.must(err)
	s.must(json.Unmarshal(data, &stored))
	put := func(name string, data []byte) {
		secret := &corev1.Secret{ObjectMeta: inSite(name), Type: "plumb.dev/ledger", Data: map[string][]byte{"ledger": data}}
		secret.Labels = map[string]string{"plumb.dev/target": "leaf1"}
		s.must(s.api.Create(secret))
	}
	put("plumb-ledger.leaf1", stored.Head)
	for name, chunk := range stored.Chunks {
		put("plumb-chunk.leaf1."+name, chunk)
	}

	store := ledgerStore{cluster: s.reconciler.cluster, target: client.ObjectKey{Namespace: simNamespace, Name: "leaf1"}}
	configs, err := ledger.Configs(t.Context(), store)
	s.must(err)
	chunks, err := store.Chunks(t.Context())
	s.must(err)
	if len(configs) == 0 || len(chunks) != len(stored.Chunks) {
		t.Errorf("it found the Configs %v, and %d of %d chunks", configs, len(chunks), len(stored.Chunks))
	}
}
