package deviation

import (
	"iter"
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// scopes is what is owned whole below one node, before and after a transition.
type scopes struct{ old, next *intent.Scope }

// scopes returns those at the root, or none if all that was owned whole still is.
func (t *transition) scopes() scopes {
	for _, u := range t.changes {
		if u.old != nil && slices.ContainsFunc(u.old.Replaces, func(p path.Path) bool { return !t.next.Scope.Covers(p) }) {
			return scopes{t.old.Scope, t.next.Scope}
		}
	}
	return scopes{}
}

func (s scopes) below(n tree.Node) scopes { return scopes{s.old.Below(n), s.next.Below(n)} }

// hold is a quick proof that all that was owned whole still is.
func (s scopes) hold() bool { return s.old == nil || s.old == s.next }

// ending returns the entries of the list found that the intents old and next do not share, or in which a scope may end.
func (s scopes) ending(found, old, next tree.Node) tree.Node {
	var ending tree.Finger
	entries := found.Finger()
	add := func(f tree.Node) {
		if f.Exists() {
			ending.Swap(f, f)
		}
	}
	for o := range tree.Pairs(old, next) {
		add(entries.Peer(o))
	}
	if !s.hold() {
		for keys := range s.old.EntriesRevised(s.next) {
			add(found.Entry(keys...))
		}
	}
	return ending.Node()
}

// releasable yields the children or entries of found at which a claim may end. old and next are the intents there.
func (t *transition) releasable(found, old, next tree.Node, owned scopes) iter.Seq[tree.Node] {
	return func(yield func(tree.Node) bool) {
		if found.Kind() == tree.List && !t.d.keepsOrder(found) && old.Exists() && next.Exists() && (owned.hold() || !owned.old.Whole()) {
			for f := range owned.ending(found, old, next).All() {
				if !yield(f) {
					return
				}
			}
			return
		}
		for f := range found.All() {
			kept := next.Peer(f).Exists() && tree.Same(old.Peer(f), next.Peer(f)) && owned.below(f).hold()
			if !kept && !isKey(f) && !yield(f) {
				return
			}
		}
	}
}

// restore puts back the found config that is no longer claimed.
// Nothing is written if live is false: the entry around it is gone.
func (t *transition) restore(p path.Path, found tree.Node, owned scopes, live bool) {
	before, released := t.result.Get(p), false
	for f := range t.releasable(found, t.old.Tree.Get(p), t.next.Tree.Get(p), owned) {
		q, owned := f.Under(p), owned.below(f)
		write := live && t.due(q) && t.old.Claims(q)
		switch released = released || write; {
		case f.IsValue() && t.isSpared(q):
		case f.IsValue() && write:
			t.result.Set(q, f)
		case f.IsValue():
		case !f.Stands() || t.result.Get(q).Exists():
			t.restore(q, f, owned, live)
		case write && !t.start.Get(q).Exists() && t.old.Tree.Get(q).Exists():
			// It was removed by hand, and that stands.
			t.restore(q, f, owned, false)
		case write:
			t.result.Set(q, f.Shell())
			t.restore(q, f, owned, true)
		default:
			t.restore(q, f, owned, false)
		}
	}
	if list := t.result.Get(p); live && t.d.keepsOrder(list) {
		if list = tree.Place(list, before, found); released {
			// The entries that are still claimed keep their order among themselves.
			claimed := tree.Restrict(list, tree.Merge(t.next.Tree.Get(p), t.gone.Tree.Get(p)))
			lineup := tree.Arrange(list, found).Lineup()
			lineup.Place(t.reorder(p, lineup, list, claimed), claimed)
			list = lineup.List()
		}
		t.result.Set(p, list)
	}
}

// forget drops the found config that is no longer claimed.
func (t *transition) forget(p path.Path, found tree.Node) {
	old, next := t.old.Tree.Get(p), t.next.Tree.Get(p)
	for f := range found.All() {
		switch own := next.Peer(f); {
		case isKey(f), own.IsValue():
		case own.Exists() && tree.Same(old.Peer(f), own) && t.old.Scope == nil && t.old == &t.d.applied.Sum:
		case f.Stands() && t.due(f.Under(p)):
			t.found.Delete(f.Under(p))
		case !f.IsValue():
			t.forget(f.Under(p), f)
		}
	}
}

// due reports whether nothing claims p any more.
func (t *transition) due(p path.Path) bool { return !t.next.Claims(p) && !t.gone.Claims(p) }
