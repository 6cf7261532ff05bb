package ledger_test

import (
	"testing"

	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/tree/treetest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func TestAnyFoundConfigReadsBack(t *testing.T) {
	root := yangtest.Probe(t).Root()
	for seed := range uint64(300) {
		found, store := treetest.New(seed).Node(root), &ledger.Memory{}
		book, _ := open(t, store, root)
		check(t, book.Save(t.Context(), ledger.Ledger{State: &ledger.State{Found: found}}, 0))
		if _, l := open(t, store, root); !tree.Equal(l.State.Found, found) {
			t.Fatalf("seed %d: got %s\nwant %s", seed, codec.Encode(l.State.Found), codec.Encode(found))
		}
	}
}
