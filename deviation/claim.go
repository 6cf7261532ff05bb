package deviation

import (
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// claim writes what next has and old lacks or has otherwise, noting what it finds.
func (t *transition) claim(p path.Path, old, next tree.Node) *Problem {
	var before, found tree.Node
	if next.Ordered() {
		// To read above a list has an Editor store the page that it is in, so only an order is worth it.
		before, found = t.result.Get(p), t.found.Get(p)
	}
	for o, n := range tree.Pairs(old, next) {
		if !n.Exists() || isKey(n) || n.IsValue() && tree.Equal(o, n) {
			continue
		}
		if problem := t.claimChild(p, o, n); problem != nil {
			return problem
		}
	}
	if next.Ordered() && t.d.keepsOrder(t.result.Get(p)) {
		t.noteOrder(p, found, t.start.Get(p))
		t.order(p, before)
	}
	return nil
}

func (t *transition) claimChild(parent path.Path, old, next tree.Node) *Problem {
	p := next.Under(parent)
	var have tree.Node
	if next.Stands() {
		have = t.result.Get(p)
	}
	if !old.Exists() && next.Kind() != tree.Entry {
		for _, rival := range t.result.Get(parent).Rivals(next.Schema()) {
			t.note(rival.Under(parent), rival)
		}
	}
	switch {
	case isSealed(next):
		t.claimSecret(p, next)
		return nil
	case accompanies(t.next.Tree.Get(parent), next.Schema()):
		// It is written with its secret, and only then.
		return nil
	case next.IsValue():
		t.note(p, have)
		t.result.Set(p, next)
		return nil
	case !next.Stands():
	case old.Exists() && !have.Exists():
		return t.needs(p, old, next)
	case !have.Exists():
		// Found holds an entry that a Replace removed, which is not plumb's own.
		if t.note(p, have); !t.found.Get(p).Exists() {
			if straightforward(next) {
				t.result.Set(p, next)
				t.created.setAll(p, next, true)
				return nil
			}
			t.created.set(p, true)
		}
		t.result.Set(p, next.Shell())
	case t.found.Get(p).Exists():
	case !old.Exists() && t.old.Claims(p) && len(unmanaged(nil, p, view{want: next, have: have})) == 0:
		// It was made by hand where nothing was found, and the Config takes all of it over.
		t.created.set(p, true)
	default:
		t.note(p, have.Shell())
	}
	return t.claim(p, old, next)
}

// straightforward reports whether writing n whole, where there is nothing, is as
// good as claiming each part: it has no secret, no order and no two cases of a choice.
func straightforward(n tree.Node) bool {
	if isSealed(n) || n.Ordered() {
		return false
	}
	for c := range n.All() {
		if !straightforward(c) || c.Kind() != tree.Entry && len(n.Rivals(c.Schema())) > 0 {
			return false
		}
	}
	return true
}

// note remembers what the device has at p, unless it was claimed already:
// then what it has is plumb's own value, or drift.
func (t *transition) note(p path.Path, have tree.Node) {
	if !t.old.Claims(p) && !t.gone.Claims(p) {
		t.found.Set(p, withoutSecrets(have))
	}
}

// needs returns a problem if a Config asks for something new inside an entry
// that the device lacks. Writing it would undo the accepted removal.
func (t *transition) needs(p path.Path, old, next tree.Node) *Problem {
	for c := range tree.Changes(old, next) {
		if !c.To.Exists() {
			continue
		}
		at := slices.Concat(p, c.Path)
		for u, own := range t.ownChanges().setting(at) {
			if u.old == nil || !tree.Equal(own, u.old.Tree.Get(at)) {
				t.d.lacking = append(t.d.lacking, p)
				return &Problem{Blocked, fmt.Sprintf("%s needs %s, which was removed on the device; reject that deviation first", at, p)}
			}
		}
	}
	return nil
}

// order gives the user-ordered list at p the order of each changed Config.
// An order that drifted stays, unless the Config changes it too.
func (t *transition) order(p path.Path, before tree.Node) {
	list, old, next := t.result.Get(p).Lineup(), t.old.Tree.Get(p), t.next.Tree.Get(p)
	placed := before.Finger()
	var last []tree.Node // entries with no neighbour on the device, which are moved all at once
	placeLast := func() {
		like, _ := tree.NewList(p.Last().Node, last)
		list.Place(tree.Node{}, like)
		last = nil
	}
	for u, own := range t.ownChanges().setting(p) {
		like := tree.Arrange(own, next)
		fresh := slices.DeleteFunc(slices.Collect(like.All()), func(e tree.Node) bool { return placed.Peer(e).Exists() })
		switch {
		case len(fresh) == like.Len():
			last = append(last, fresh...)
		case like.Len() > 1:
			placeLast()
			var was tree.Node
			if u.old != nil {
				was = tree.Arrange(u.old.Tree.Get(p), old)
			}
			if before = placed.Node(); tree.SameOrder(was, before) || !tree.SameOrder(was, like) {
				before = t.reorder(p, list, before, tree.Restrict(like, before))
			}
			list.Place(before, like)
			placed, fresh = before.Finger(), slices.Collect(like.All())
		}
		for _, e := range fresh {
			if !placed.Peer(e).Exists() {
				placed.Swap(e, e)
			}
		}
	}
	placeLast()
	t.result.Set(p, list.List())
}

// reorder gives entries of list the order of like. Those that were on the device
// before plumb change places only among themselves, so that a release can change
// them back. It returns placed, but without plumb's own if that is not enough: they are to be placed anew.
func (t *transition) reorder(p path.Path, list *tree.Lineup, placed, like tree.Node) tree.Node {
	found := like.Map(func(e tree.Node) tree.Node {
		if t.created.has(e.Under(p)) {
			return tree.Node{}
		}
		return e
	})
	if !found.Exists() {
		list.Arrange(like)
		return placed
	}
	if list.Arrange(found); list.SameOrder(like) {
		return placed
	}
	rest := placed.Finger()
	for e := range like.All() {
		if !found.Peer(e).Exists() {
			rest.Swap(e, tree.Node{})
		}
	}
	return rest.Node()
}

// newScopes returns the subtrees that are newly owned whole.
func (t *transition) newScopes() (scopes []path.Path) {
	for _, u := range t.changes {
		if u.next != nil {
			scopes = append(scopes, u.next.Replaces...)
		}
	}
	return slices.DeleteFunc(scopes, t.old.Scope.Covers)
}

// noteAll remembers all that the device has below p and nothing has claimed.
func (t *transition) noteAll(p path.Path, have tree.Node) {
	if have.IsValue() {
		t.note(p, have)
	}
	found := t.found.Get(p)
	for c := range have.All() {
		switch q := c.Under(p); {
		case isKey(c), t.old.Scope.Covers(q), isSealed(t.next.Tree.Get(q)), accompanies(t.next.Tree.Get(p), c.Schema()):
		case c.Stands() && !t.old.Tree.Get(q).Exists() && !t.next.Tree.Get(q).Exists():
			t.note(q, c)
		case c.Stands() && !c.IsValue() && !t.found.Get(q).Exists():
			t.note(q, c.Shell())
			t.noteAll(q, c)
		default:
			t.noteAll(q, c)
		}
	}
	t.noteOrder(p, found, have)
}

// noteOrder puts what has been noted at p since found in the order that the
// device would have, had plumb not reordered what it found before.
func (t *transition) noteOrder(p path.Path, found, have tree.Node) {
	t.found.Set(p, tree.Place(t.found.Get(p), found, tree.Arrange(have, found)))
}

// clear removes what is extra below p.
func (t *transition) clear(p path.Path, want, have tree.Node) {
	if have.IsValue() && !want.Exists() && !have.IsDefault() {
		t.result.Delete(p)
	}
	for w, h := range tree.Pairs(want, have) {
		if !h.Exists() || w.IsValue() || h.IsDefault() || isKey(h) || accompanies(want, h.Schema()) {
			continue
		}
		switch q := h.Under(p); {
		case t.old.Scope.Covers(q):
		case w.Exists() || !h.Stands():
			t.clear(q, w, h)
		default:
			t.result.Delete(q)
		}
	}
}
