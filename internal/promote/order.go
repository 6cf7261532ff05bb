package promote

import (
	"cmp"
	"iter"
	"slices"

	"github.com/plumb-net/plumb/internal/yamledit"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// neighbours returns, for each entry of have that known lacks, the last before it that known has, or else the first.
func neighbours(have, known tree.Node) map[path.Hop]tree.Node {
	var last tree.Node
	for e := range tree.Restrict(have, known).All() {
		last = e
		break
	}
	found := map[path.Hop]tree.Node{}
	for e := range have.All() {
		if known.Peer(e).Exists() {
			last = e
		} else {
			found[e.Hop()] = last
		}
	}
	return found
}

// insert is set for a new entry of a user-ordered list. It goes in the value that has its neighbour, if one does.
func (s *spec) insert(p path.Path, entry, neighbour tree.Node) {
	if list := p.Entry(nil); neighbour.Exists() {
		for n := range s.valuesAt(neighbour.Under(list)) {
			if n.parent.kind == '[' {
				s.filePart(s.place(list), s.add(n.parent, "", codec.EncodePlain(entry)))
				return
			}
		}
	}
	s.set(p, entry)
}

// arrange puts the entries of the list at p in the order of want: in each value that
// holds the list, and in the lineup of the items, among those that are each for one entry.
func (s *spec) arrange(p path.Path, want tree.Node, items lineup) {
	ranks := make(map[path.Hop]int, want.Len())
	for e := range want.All() {
		ranks[e.Hop()] = len(ranks) + 1
	}
	rankOf := func(n *node) int {
		if keys := n.at[len(p)-1].Keys; keys != nil {
			return ranks[path.EntryHop(keys)]
		}
		return 0
	}
	s.open(s.place(p), true)
	for list := range s.valuesAt(p) {
		s.sort(list, rankOf)
	}
	items.sort(s.itemsIn(p), rankOf)
}

// reorder puts the items of a list in the order of a lineup.
func (s *spec) reorder(list *node, l lineup) {
	for to, n := range l.nodes {
		if list.children[to] != n {
			from := to + slices.Index(list.children[to:], n)
			copy(list.children[to+1:], list.children[to:from])
			list.children[to] = n
			s.patch = append(s.patch, yamledit.Op{Op: "move", From: list.pointerTo(from), Path: list.pointerTo(to)})
		}
	}
}

// sort orders the items of a list that have a rank.
func (s *spec) sort(list *node, rank func(*node) int) {
	l := newLineup(list)
	l.sort(slices.Values(list.children), rank)
	s.reorder(list, l)
}

// A lineup is the order that the items of a list are to get.
type lineup struct {
	nodes    []*node
	position map[*node]int
}

func newLineup(list *node) lineup {
	l := lineup{slices.Clone(list.children), make(map[*node]int, len(list.children))}
	for i, n := range l.nodes {
		l.position[n] = i
	}
	return l
}

// sort orders some of the items, but for those of rank 0. They trade places, and no other moves.
func (l lineup) sort(some iter.Seq[*node], rank func(*node) int) {
	type ranked struct {
		*node
		rank, position int
	}
	var (
		all       []ranked
		positions []int
	)
	for n := range some {
		if r := rank(n); r != 0 {
			all, positions = append(all, ranked{n, r, l.position[n]}), append(positions, l.position[n])
		}
	}
	slices.Sort(positions)
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(a.rank-b.rank, a.position-b.position) })
	for i, r := range all {
		l.nodes[positions[i]], l.position[r.node] = r.node, positions[i]
	}
}
