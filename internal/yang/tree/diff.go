package tree

import (
	"iter"
	"math"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
)

// Same reports, at no cost, whether a and b are one and the same node.
// Nodes that are not the same may still be equal.
func Same(a, b Node) bool { return a == b }

// Equal reports whether a and b hold the same config.
func Equal(a, b Node) bool {
	switch {
	case Same(a, b):
		return true
	case a.schema != b.schema || a.Kind() != b.Kind():
		return false
	case a.Kind() == Leaf:
		return a.slot.text() == b.slot.text()
	case a.Kind() == List && a.slot.height()+b.slot.height() > 0:
		return equalPages(a, b) && SameOrder(a, b)
	case a.slot.len() != b.slot.len():
		return false
	}
	// Most lists are one page, and need no cursors.
	children, named := a.schema.Children(), a.hasChildren()
	for i := range a.slot.len() {
		x, y := a.slot.at(i), b.slot.at(i)
		switch c := a.element(children, x); {
		case named && x.tag != y.tag:
			return false
		case c.Kind() == Leaf:
			if x.text() != y.text() {
				return false
			}
		case !Equal(c, node(c.schema, c.Kind(), y)):
			return false
		}
	}
	return named || SameOrder(a, b)
}

func equalPages(a, b Node) bool {
	equal := true
	pairs(a, b, func(x, y Node) bool {
		equal = Equal(x, y)
		return equal
	})
	return equal
}

// Pairs yields the children or entries of a and b side by side, but for those
// that are the Same in both. Either of a pair may be absent. Entries come by
// key, and shared runs of them are skipped without a look.
func Pairs(a, b Node) iter.Seq2[Node, Node] {
	return func(yield func(x, y Node) bool) { pairs(a, b, yield) }
}

func pairs(a, b Node, yield func(x, y Node) bool) {
	switch n := Either(a, b); {
	case Same(a, b):
	case n.hasChildren():
		pairChildren(a, b, yield)
	case n.Kind() == List:
		entry := func(s slot) Node {
			if s.data == nil {
				return Node{}
			}
			return node(n.schema, Entry, s)
		}
		pairEntries(a.slot, b.slot, len(n.schema.Keys()), false, func(x, y slot) bool { return yield(entry(x), entry(y)) })
	}
}

func pairChildren(a, b Node, yield func(x, y Node) bool) {
	children := Either(a, b).schema.Children()
	for i, j := 0, 0; i < a.slot.len() || j < b.slot.len(); {
		left, right := slot{tag: math.MaxUint32}, slot{tag: math.MaxUint32}
		if i < a.slot.len() {
			left = a.slot.at(i)
		}
		if j < b.slot.len() {
			right = b.slot.at(j)
		}
		var x, y Node
		if left.tag <= right.tag {
			x, i = child(children[left.tag], left), i+1
		}
		if right.tag <= left.tag {
			y, j = child(children[right.tag], right), j+1
		}
		if !Same(x, y) && !yield(x, y) {
			return
		}
	}
}

// Either returns a if it exists, and otherwise b.
func Either(a, b Node) Node {
	if a.Exists() {
		return a
	}
	return b
}

// A Change is one difference between two trees. It creates a node if From is
// absent, and deletes one if To is. Otherwise it gives a leaf or leaf-list a
// new value or, if the nodes are lists, puts the entries in the order of To.
type Change struct {
	Path     path.Path
	From, To Node
}

// Reorders reports whether c is a change of a user-ordered list's order.
func (c Change) Reorders() bool { return c.To.Kind() == List }

// Diff returns the changes that turn the root a into b.
//
// An entry or presence container that comes or goes is one change. A plain
// container or a list never comes or goes whole, since a device may keep
// things in it that the schema lacks. New entries of a user-ordered list come
// in their order, and if adding them at the end does not give the order of b,
// a change that reorders the list follows.
func Diff(a, b Node) []Change {
	// To append alone would copy a long slice many times.
	var full [][]Change
	var last []Change
	for c := range Changes(a, b) {
		if len(last) == runLength {
			full, last = append(full, last), make([]Change, 0, runLength)
		}
		last = append(last, c)
	}
	if full == nil {
		return last
	}
	return slices.Concat(append(full, last)...)
}

// runLength is how many changes Diff gathers in one piece.
const runLength = 32

// Changes yields what Diff returns.
func Changes(a, b Node) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		if !Same(a, b) {
			var way [16]Node
			differ(yield).compare(way[:0], a, b)
		}
	}
}

// A differ makes paths only for the nodes that changed. Its methods take the way
// from below the root to the node being compared, and report whether to go on.
type differ func(Change) bool

func (d differ) add(way []Node, from, to Node) bool {
	steps := 0
	for _, n := range way {
		if n.Kind() != Entry {
			steps++
		}
	}
	p := make(path.Path, 0, steps)
	for _, n := range way {
		if n.Kind() == Entry {
			p[len(p)-1].Keys = n.Keys()
		} else {
			p = append(p, path.Step{Node: n.schema})
		}
	}
	return d(Change{p, from, to})
}

func (d differ) descend(way []Node, a, b Node) bool {
	return d.compare(append(way, Either(a, b)), a, b)
}

func (d differ) compare(way []Node, a, b Node) bool {
	n := Either(a, b)
	switch {
	case n.IsValue():
		return Equal(a, b) || d.add(way, a, b)
	case n.Stands() && a.Exists() != b.Exists():
		return d.add(way, a, b)
	case n.Ordered():
		return d.compareOrdered(way, a, b)
	}
	for x, y := range Pairs(a, b) {
		// Most entries are equal, and Equal is the quickest way through them.
		if (n.Kind() != List || !Equal(x, y)) && !d.descend(way, x, y) {
			return false
		}
	}
	return true
}

func (d differ) compareOrdered(way []Node, a, b Node) bool {
	firstNew, finger := math.MaxInt, b.Finger()
	for x, y := range Pairs(a, b) {
		if !x.Exists() {
			finger.seek(y.keys())
			firstNew = min(firstNew, int(finger.here().tag))
		} else if !Equal(x, y) && !d.descend(way, x, y) {
			return false
		}
	}
	reorder := !SameOrder(a, b)
	for _, s := range ranked(b.slot, firstNew) {
		if e := node(b.schema, Entry, s); a.Peer(e).Exists() {
			reorder = true
		} else if !d.descend(way, Node{}, e) {
			return false
		}
	}
	return !reorder || d.add(way, a, b)
}

// Apply returns the root n with the changes made.
func (n Node) Apply(changes []Change) Node {
	e := n.Edit()
	for _, c := range changes {
		if c.Reorders() {
			e.Set(c.Path, Arrange(e.Get(c.Path), c.To))
		} else {
			e.Set(c.Path, c.To)
		}
	}
	return e.Root()
}
