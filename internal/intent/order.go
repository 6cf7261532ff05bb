package intent

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Suit returns a user-ordered list in an order that agrees with each of the orders, which are
// lists too. One that cannot be had with those before it is passed over. An entry moves
// only if it must: to right before the first that is to follow it.
func Suit(list tree.Node, orders []tree.Node) tree.Node {
	var kept []tree.Node
	for _, order := range orders {
		if order.Len() < 2 {
			continue
		}
		if tree.SameOrder(order, list) {
			kept = append(kept, order)
		} else if sorted, possible := sortBy(list, append(kept, order)); possible {
			list, kept = sorted, append(kept, order)
		}
	}
	return list
}

// sortBy is a stable topological sort. It returns false if the orders go round in a circle.
func sortBy(list tree.Node, orders []tree.Node) (tree.Node, bool) {
	ahead := map[scopeStep][]tree.Node{}
	for _, order := range orders {
		var previous tree.Node
		for e := range order.All() {
			if e = list.Peer(e); e.Exists() && previous.Exists() {
				ahead[stepTo(e)] = append(ahead[stepTo(e)], previous)
			}
			previous = tree.Either(e, previous)
		}
	}
	var (
		sorted []tree.Node
		done   = make(map[scopeStep]bool, list.Len()) // false while an entry waits for those ahead of it
		fails  func(tree.Node) bool
	)
	fails = func(e tree.Node) bool {
		step := stepTo(e)
		if finished, begun := done[step]; begun {
			return !finished
		}
		if done[step] = false; slices.ContainsFunc(ahead[step], fails) {
			return true
		}
		sorted, done[step] = append(sorted, e), true
		return false
	}
	for e := range list.All() {
		if fails(e) {
			return list, false
		}
	}
	like, _ := tree.NewList(list.Schema(), sorted)
	return tree.Arrange(list, like), true
}

// suitAll returns joined with each user-ordered list suited to the parts, from the strongest to the weakest.
// To lay one order on another breaks it only where the two disagree, but may break a third.
func suitAll(joined tree.Node, parts []tree.Node) tree.Node {
	if len(parts) < 3 || !slices.ContainsFunc(parts, func(part tree.Node) bool { return disordered(joined, part) }) {
		return joined
	}
	below := map[scopeStep][]tree.Node{}
	for _, part := range parts {
		for c := range part.All() {
			below[stepTo(c)] = append(below[stepTo(c)], c)
		}
	}
	joined = joined.Map(func(c tree.Node) tree.Node { return suitAll(c, below[stepTo(c)]) })
	if !joined.Ordered() {
		return joined
	}
	return Suit(joined, parts)
}

// disordered reports whether joined has any list of a part in another order.
func disordered(joined, part tree.Node) bool {
	if !joined.Exists() || part.IsValue() || tree.Same(joined, part) {
		return false
	}
	for c := range part.All() {
		if disordered(joined.Peer(c), c) {
			return true
		}
	}
	return !tree.SameOrder(part, joined)
}
