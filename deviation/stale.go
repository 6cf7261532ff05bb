package deviation

import (
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// dropStale forgets the found config that had ceased to be claimed, and that the
// transition claims by a Replace or by another case. Such a claim notes only what
// the device has, so its release would bring back what was long gone.
//
// A claim ends with no transition when a Config that returns, or is adopted late, wins a choice.
func (t *transition) dropStale(scopes []path.Path) {
	for _, p := range scopes {
		t.dropUnclaimed(p, t.found.Get(p))
	}
	t.dropStaleCases(nil, t.found.Root(), t.old.Tree, t.next.Tree)
}

func (t *transition) dropStaleCases(p path.Path, found, old, next tree.Node) {
	if !found.Exists() {
		return
	}
	for o, n := range tree.Pairs(old, next) {
		if !n.Exists() {
			continue
		}
		if !o.Exists() && n.Kind() != tree.Entry {
			for _, rival := range found.Rivals(n.Schema()) {
				t.dropUnclaimed(rival.Under(p), rival)
			}
		}
		if !n.IsValue() {
			t.dropStaleCases(n.Under(p), found.Peer(n), o, n)
		}
	}
}

// dropUnclaimed forgets what was found at p, as far as nothing claimed it before the transition.
func (t *transition) dropUnclaimed(p path.Path, found tree.Node) {
	if found.Stands() && !isKey(found) && !t.old.Claims(p) && !t.gone.Claims(p) {
		t.found.Delete(p)
		return
	}
	for f := range found.All() {
		t.dropUnclaimed(f.Under(p), f)
	}
}
