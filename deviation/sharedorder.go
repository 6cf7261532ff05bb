package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// To give one Config its order moves entries that another may have too. This file puts
// right what that does to the other, so that plumb's own write is never an order's drift.

// suitSharedOrders untangles each list that a change has a part in with other Configs.
func (t *transition) suitSharedOrders() {
	done, spared := map[string]bool{}, map[string][]tree.Node{}
	for _, dr := range t.spared {
		if dr.Reason == Changed && dr.value.Ordered() {
			spared[dr.qualified] = append(spared[dr.qualified], dr.value)
		}
	}
	var walk func(p path.Path, was, now, old, next tree.Node)
	walk = func(p path.Path, was, now, old, next tree.Node) {
		if !next.Exists() || tree.Same(was, old) && tree.Same(now, next) {
			return
		}
		if next.Ordered() && !done[p.Qualified()] {
			done[p.Qualified()] = true
			t.suitOrder(p, old, next, spared[p.Qualified()])
		}
		for w, n := range tree.Pairs(was, now) {
			if c := tree.Either(w, n); !c.IsValue() {
				walk(c.Under(p), w, n, old.Peer(c), next.Peer(c))
			}
		}
	}
	for _, u := range t.changes {
		was, now := u.contents()
		if u.old != nil && u.next != nil && u.old.Priority != u.next.Priority {
			// It may win or lose anywhere.
			walk(nil, was.Tree, tree.Node{}, t.old.Tree, t.next.Tree)
			was.Tree = tree.Node{}
		}
		walk(nil, was.Tree, now.Tree, t.old.Tree, t.next.Tree)
	}
}

// A tangle holds the orders that matter in one list after a write, from the first to be met to the last.
// The first two kinds come from one sum and so fit together, which is why reverts come to an end.
type tangle struct {
	before tree.Node // the list as the device has it

	asked   []tree.Node // what the write is for
	held    []tree.Node // of the other Configs that have their order
	drifted []tree.Node // how the device has the entries of those that do not
	wished  []tree.Node // what is intended, but is no reason to undo drift
}

// leave notes a Config whose order the write is not for.
func (g *tangle) leave(order tree.Node) {
	have := tree.Restrict(g.before, order)
	if !tree.SameOrder(order, have) {
		g.drifted = append(g.drifted, have)
		return
	}
	if g.held = append(g.held, have); have.Len() < order.Len() {
		g.wished = append(g.wished, order)
	}
}

func (g *tangle) knots(list tree.Node) []tree.Node {
	return intent.Untangle(list, slices.Concat(g.asked, g.held, g.drifted, g.wished))
}

// suitOrder untangles the list at p. old and next are what the intents have there.
// An order that has drifted stays so, unless its own Config changes it. So do the spared ones, of Configs that go.
func (t *transition) suitOrder(p path.Path, old, next tree.Node, spared []tree.Node) {
	list, g := t.result.Get(p), tangle{before: t.start.Get(p), drifted: spared}
	if !t.d.keepsOrder(list) || !t.d.keepsOrder(next) || tree.SameOrder(next, list) && tree.SameOrder(old, g.before) {
		return
	}
	had, changed := map[string]tree.Node{}, map[string]bool{}
	for in, own := range t.old.Setters(p) {
		if own.Len() > 1 {
			had[in.Name] = tree.Restrict(old, own)
		}
	}
	for u := range t.ownChanges().setting(p) {
		changed[u.next.Name] = true
	}
	for in, own := range t.next.Setters(p) {
		if own.Len() < 2 {
			continue
		}
		was, now := had[in.Name], tree.Restrict(next, own)
		switch held, moved := tree.SameOrder(was, g.before), !tree.SameOrder(was, now); {
		case changed[in.Name] && (held || moved):
			g.asked = append(g.asked, now)
		case held && moved:
			// Another Config has come to overrule it, or has ceased to.
			g.wished = append(g.wished, now)
		default:
			g.leave(now)
		}
	}
	lineup := list.Lineup()
	for _, knot := range g.knots(list) {
		lineup.Place(t.reorder(p, lineup, tree.Restrict(g.before, knot), tree.Restrict(knot, g.before)), knot)
	}
	t.result.Set(p, lineup.List())
}

// suitReverted untangles the lists in which the fixes have put back an entry or an order. before is running without them.
func (d *decision) suitReverted(running *tree.Editor, before tree.Node, applied *intent.Sum, fixes []*fix) {
	type place struct{ config, list string }
	var lists []path.Path
	tangles, reordered := map[string]*tangle{}, map[place]bool{}
	for _, f := range fixes {
		if !f.to.Exists() || !f.to.Schema().OrderedByUser || f.to.IsValue() {
			continue
		}
		p := listOf(f.Path)
		id := p.Qualified()
		if tangles[id] == nil {
			lists, tangles[id] = append(lists, p), &tangle{before: before.Get(p)}
		}
		if f.to.Ordered() {
			tangles[id].asked, reordered[place{f.Config, id}] = append(tangles[id].asked, f.to), true
		}
	}
	for _, p := range lists {
		id := p.Qualified()
		list, want, g := running.Get(p), applied.Tree.Get(p), tangles[id]
		if !d.keepsOrder(list) || !d.keepsOrder(want) || g.asked == nil && tree.SameOrder(want, list) {
			continue
		}
		for in, own := range applied.Setters(p) {
			if own.Len() > 1 && !reordered[place{in.Name, id}] {
				g.leave(tree.Restrict(want, own))
			}
		}
		lineup := list.Lineup()
		for _, knot := range g.knots(list) {
			lineup.Arrange(tree.Restrict(knot, g.before))
			lineup.Place(g.before, knot)
		}
		running.Set(p, lineup.List())
	}
}
