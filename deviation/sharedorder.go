package deviation

import (
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// To give one Config its order moves entries that another may have too. This file puts
// right what that does to the other, so that plumb's own write is never an order's drift.

// suitSharedOrders does so in each list that a change has a part in with other Configs.
func (t *transition) suitSharedOrders() {
	done := map[string]bool{}
	var walk func(p path.Path, was, now, old, next tree.Node)
	walk = func(p path.Path, was, now, old, next tree.Node) {
		if !next.Exists() || tree.Same(was, old) && tree.Same(now, next) {
			return
		}
		if next.Ordered() && !done[p.Qualified()] {
			done[p.Qualified()] = true
			t.suitOrder(p, old, next)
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

// suitOrder gives each Config its order in the list at p, unless that had drifted
// and is still the same. old and next are what the intents have there.
func (t *transition) suitOrder(p path.Path, old, next tree.Node) {
	list, before := t.result.Get(p), t.start.Get(p)
	if !t.d.keepsOrder(list) || !t.d.keepsOrder(next) || tree.SameOrder(next, list) {
		return
	}
	had := map[string]tree.Node{}
	for in, own := range t.old.Setters(p) {
		if own.Len() > 1 {
			had[in.Name] = tree.Restrict(old, own)
		}
	}
	var orders []tree.Node
	for in, own := range t.next.Setters(p) {
		if own.Len() < 2 {
			continue
		}
		if was, now := had[in.Name], tree.Restrict(next, own); tree.SameOrder(was, before) || !tree.SameOrder(was, now) {
			orders = append(orders, now)
		}
	}
	t.result.Set(p, intent.Suit(list, orders))
}

// suitReverted does so in the lists in which the fixes have put back an entry or an order. before is running without them.
func (d *decision) suitReverted(running *tree.Editor, before tree.Node, applied *intent.Sum, fixes []*fix) {
	var lists []path.Path
	asked := map[string][]tree.Node{}
	for _, f := range fixes {
		if !f.to.Exists() || !f.to.Schema().OrderedByUser || f.to.IsValue() {
			continue
		}
		p := listOf(f.Path)
		orders, known := asked[p.Qualified()]
		if !known {
			lists = append(lists, p)
		}
		if f.to.Ordered() {
			orders = append(orders, f.to)
		}
		asked[p.Qualified()] = orders
	}
	for _, p := range lists {
		list, had, want := running.Get(p), before.Get(p), applied.Tree.Get(p)
		if !d.keepsOrder(list) || !d.keepsOrder(want) || tree.SameOrder(want, list) {
			continue
		}
		orders := asked[p.Qualified()]
		for _, share := range applied.Shares(p) {
			if tree.SameOrder(share.Tree, had) {
				orders = append(orders, share.Tree)
			}
		}
		running.Set(p, intent.Suit(list, orders))
	}
}
