package intent

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Untangle finds a way for a user-ordered list to agree with each of the orders, which are lists
// too. One that cannot be had with those before it is passed over. It returns the knots
// that are not right yet, each in the order to give it. A knot is the entries of the orders that are linked by shared ones.
func Untangle(list tree.Node, orders []tree.Node) (knots []tree.Node) {
	if !slices.ContainsFunc(orders, func(order tree.Node) bool { return !tree.SameOrder(order, list) }) {
		return nil
	}
	for _, linked := range link(list, orders) {
		var entries []tree.Node
		for _, order := range linked {
			entries = slices.AppendSeq(entries, order.All())
		}
		knot, _ := tree.NewList(list.Schema(), entries)
		knot = tree.Arrange(knot, list)
		if sorted := suitKnot(knot, linked); !tree.SameOrder(knot, sorted) {
			knots = append(knots, sorted)
		}
	}
	return knots
}

// Suit returns list untangled. The entries of a knot trade places, and no other moves.
func Suit(list tree.Node, orders []tree.Node) tree.Node {
	for _, knot := range Untangle(list, orders) {
		list = tree.Arrange(list, knot)
	}
	return list
}

// link groups the orders by knot, cut down to the keys of the entries that list has.
func link(list tree.Node, orders []tree.Node) (groups [][]tree.Node) {
	var cut []tree.Node
	holders := map[path.Hop][]int{}
	for _, order := range orders {
		order = order.Map(func(e tree.Node) tree.Node {
			if !list.Peer(e).Exists() {
				return tree.Node{}
			}
			return e.Shell()
		})
		if order.Len() < 2 {
			continue
		}
		for e := range order.All() {
			holders[e.Hop()] = append(holders[e.Hop()], len(cut))
		}
		cut = append(cut, order)
	}
	group := make([]int, len(cut)) // from 1
	for first := range cut {
		if group[first] == 0 {
			groups = append(groups, nil)
			for todo := []int{first}; len(todo) > 0; todo = todo[1:] {
				if i := todo[0]; group[i] == 0 {
					group[i] = len(groups)
					for e := range cut[i].All() {
						todo = append(todo, holders[e.Hop()]...)
						delete(holders, e.Hop())
					}
				}
			}
		}
		groups[group[first]-1] = append(groups[group[first]-1], cut[first])
	}
	return groups
}

// suitKnot returns the knot in an order that agrees with each of the orders that can be had with those before it.
func suitKnot(knot tree.Node, orders []tree.Node) tree.Node {
	entries := slices.AppendSeq(make([]tree.Node, 0, knot.Len()), knot.All())
	numbers := make(map[path.Hop]int, len(entries))
	for i, e := range entries {
		numbers[e.Hop()] = i
	}
	sequences := make([][]int, len(orders))
	for i, order := range orders {
		for e := range order.All() {
			sequences[i] = append(sequences[i], numbers[e.Hop()])
		}
	}
	sorted := make([]tree.Node, len(entries))
	for i, number := range sortBy(len(entries), sequences) {
		sorted[i] = entries[number]
	}
	knot, _ = tree.NewList(knot.Schema(), sorted)
	return knot
}

// suitAll returns joined with each user-ordered list suited to the parts, from the strongest to the weakest.
// To lay one order on another breaks it only where the two disagree, but may break a third.
func suitAll(joined tree.Node, parts []tree.Node) tree.Node {
	if len(parts) < 3 || !slices.ContainsFunc(parts, func(part tree.Node) bool { return disordered(joined, part) }) {
		return joined
	}
	below := map[path.Hop][]tree.Node{}
	for _, part := range parts {
		for c := range part.All() {
			below[c.Hop()] = append(below[c.Hop()], c)
		}
	}
	joined = joined.Map(func(c tree.Node) tree.Node { return suitAll(c, below[c.Hop()]) })
	if !joined.Ordered() {
		return joined
	}
	// What a loser is left with must not hang on parts that state no order.
	stated := overlay(slices.DeleteFunc(slices.Clone(parts), func(part tree.Node) bool { return part.Len() < 2 }))
	return tree.Arrange(joined, Suit(stated, parts))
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
