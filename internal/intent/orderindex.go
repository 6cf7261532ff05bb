package intent

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// An orderIndex finds the intents whose orders could disagree, without a look at each pair.
type orderIndex struct {
	intents []*Intent
	holders map[string][]int // by the path of an entry, the positions of those that order it
}

func newOrderIndex(intents []*Intent) *orderIndex {
	x := &orderIndex{intents, map[string][]int{}}
	for i, in := range intents {
		for _, entries := range appendOrders(nil, nil, in.Tree) {
			for _, e := range entries {
				x.holders[e] = append(x.holders[e], i)
			}
		}
	}
	return x
}

// disputes reports whether the intent at position i disagrees over an order with an earlier one of its priority.
func (x *orderIndex) disputes(i int) bool {
	in, seen := x.intents[i], map[int]bool{}
	for _, entries := range appendOrders(nil, nil, in.Tree) {
		// It takes two entries to disagree, so the most widely held can be left out.
		slices.SortFunc(entries, func(a, b string) int { return len(x.holders[b]) - len(x.holders[a]) })
		for _, e := range entries[1:] {
			for _, j := range x.holders[e] {
				if j < i && !seen[j] && conflictWith(x.intents[j:j+1], in) != nil {
					return true
				}
				seen[j] = true
			}
		}
	}
	return false
}

// appendOrders appends the paths of the entries of each user-ordered list in n that has two or more.
func appendOrders(orders [][]string, p path.Path, n tree.Node) [][]string {
	var entries []string
	for c := range n.All() {
		if c.IsValue() {
			continue
		}
		q := c.Under(p)
		if orders = appendOrders(orders, q, c); n.Ordered() && n.Len() > 1 {
			entries = append(entries, q.Qualified())
		}
	}
	if entries != nil {
		orders = append(orders, entries)
	}
	return orders
}
