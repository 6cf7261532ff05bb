package deviation

import (
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// release removes what old has and next lacks. Found values go back afterwards.
func (t *transition) release(p path.Path, old, next tree.Node) {
	for o, n := range tree.Pairs(old, next) {
		if !o.Exists() || isKey(o) || o.IsValue() && n.Exists() {
			continue
		}
		switch q := o.Under(p); {
		case o.IsValue() && t.gone.Tree.Get(q).Exists():
		case accompanies(old, o.Schema()):
		case o.IsValue():
			t.releaseValue(q, o)
		case n.Exists() || !o.Stands():
			t.release(q, o, n)
		default:
			t.releaseEntry(q, o)
		}
	}
}

// purges reports whether what was found at p goes when it is released. The owner's policy counts.
func (t *transition) purges(p path.Path) bool {
	return t.purging.Sets(p) && t.purgers[t.old.Owner(p)]
}

func (t *transition) releaseValue(p path.Path, old tree.Node) {
	// A leaf that a Config still sets is only displaced by another case of its choice.
	purged := t.purges(p) && !t.ownChanges().next.Sets(p)
	if purged || !t.stay.Get(p).Exists() {
		if t.result.Delete(p); isSealed(old) {
			for _, q := range companions(p) {
				t.result.Delete(q)
			}
		}
	}
	if purged {
		t.found.Delete(p)
	}
}

// releaseEntry lets go of an entry or presence container. It goes whole only
// if plumb made it, or if all that it holds is owned.
func (t *transition) releaseEntry(p path.Path, old tree.Node) {
	have, made := t.result.Get(p), t.created.has(p)
	kept := t.spare.Get(p).Exists() || t.gone.Tree.Get(p).Exists()
	if !kept && (made || t.next.Scope.Covers(p)) {
		t.result.Delete(p)
		if t.created.setAll(p, old, false); t.purging.Sets(p) {
			t.release(p, old, tree.Node{})
		}
		// Unmanaged config that was found in it comes back when the Replace ends.
		if made || t.purges(p) && vacant(t.found.Get(p)) {
			t.found.Delete(p)
		}
		return
	}
	if !t.gone.Tree.Get(p).Exists() {
		t.created.set(p, false)
	}
	t.release(p, old, tree.Node{})
	left := t.result.Get(p)
	if !kept && t.purges(p) && vacant(left) && vacant(t.found.Get(p)) {
		t.result.Delete(p)
		t.found.Delete(p)
		return
	}
	// The copies of its keys belong to the entry, whoever set them.
	for _, twin := range intent.Twins(left) {
		left = left.Set(twin.Path, have.Get(twin.Path))
	}
	t.result.Set(p, left)
}

// vacant reports whether nothing lives in n: it holds only keys and defaults.
func vacant(n tree.Node) bool {
	for c := range n.All() {
		if !isKey(c) && !c.IsDefault() && (c.Stands() || !vacant(c)) {
			return false
		}
	}
	return true
}
