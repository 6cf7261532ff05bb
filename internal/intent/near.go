package intent

import (
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// fewNodes is how many nodes are quicker to go through than to narrow down.
const fewNodes = 64

func large(n tree.Node) bool { return n.Size(fewNodes) > fewNodes }

// near returns at least as much of n as the intents could have a Clash with, at a cost
// that follows their size. n is at p, which is the place of x.
func (x *Index) near(p path.Path, n tree.Node) tree.Node {
	var cut tree.Node
	switch {
	case x == nil:
	case !large(n):
		return n
	case n.Kind() == tree.List:
		cut = x.nearEntries(p, n)
	default:
		cut = n.Map(func(c tree.Node) tree.Node { return x.open(p)[c.Hop()].near(c.Under(p), c) })
	}
	if cut.Exists() || !inCase(n) {
		return cut
	}
	// It rules out the other cases of its choice, whatever it holds.
	return n
}

func (x *Index) nearEntries(p path.Path, list tree.Node) tree.Node {
	below := x.open(p)
	if !list.LongerThan(len(below)) {
		return list.Map(func(e tree.Node) tree.Node { return below[e.Hop()].near(e.Under(p), e) })
	}
	var entries []tree.Node
	for _, holders := range below {
		if e := list.Peer(holders.value); e.Exists() {
			entries = append(entries, holders.near(e.Under(p), e))
		}
	}
	cut, _ := tree.NewList(list.Schema(), entries)
	return tree.Arrange(cut, list)
}
