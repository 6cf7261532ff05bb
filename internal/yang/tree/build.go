package tree

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// The constructors copy the slices that they are given, so that a decoder can
// build a whole tree on one scratch stack. They may reorder those slices.

// NewLeaf returns a leaf with a canonical value.
func NewLeaf(s *schema.Node, value string) Node {
	enlist(s)
	return node(s, Leaf, textSlot(value))
}

// enlist makes the schema bind the leaf s. So a leafref that is in any tree is
// among its target's Referrers, and validation need not search for it.
func enlist(s *schema.Node) { s.Type() }

// NewLeafList returns a leaf-list of canonical values. Unless it is ordered by
// the user it is a set: it is sorted, and repeats are dropped.
func NewLeafList(s *schema.Node, values []string) Node {
	if len(values) == 0 {
		return Node{}
	}
	enlist(s)
	slots := textSlots(make([]slot, 0, len(values)), values)
	if !s.OrderedByUser {
		slices.SortFunc(slots, func(a, b slot) int { return compareText(a.text(), b.text()) })
		slots = slices.CompactFunc(slots, func(a, b slot) bool { return a.text() == b.text() })
	}
	return node(s, LeafList, arraySlot(slots, 0))
}

// NewContainer returns a container, or a root. Absent children are dropped,
// and a child that is given twice is merged.
func NewContainer(s *schema.Node, children []Node) Node {
	return holder(s, childSlots(children))
}

// NewEntry returns an entry of the list s, or nothing if a key is not among
// the children.
func NewEntry(s *schema.Node, children []Node) Node {
	slots := childSlots(children)
	keys := len(s.Keys())
	if keys == 0 || len(slots) < keys || int(slots[keys-1].tag) != keys-1 {
		return Node{}
	}
	return holder(s, slots)
}

// BareEntry returns an entry of the list s with nothing but its keys.
func BareEntry(s *schema.Node, keys []string) Node {
	slots := make([]slot, len(keys))
	for i, k := range keys {
		slots[i] = NewLeaf(s.Keys()[i], k).slot.tagged(i)
	}
	return holder(s, slots)
}

// holder returns the container or entry that has these slots.
func holder(s *schema.Node, slots []slot) Node {
	switch {
	case s.Kind == schema.List:
		return node(s, Entry, arraySlot(slots, 0))
	case len(slots) == 0 && !s.Presence:
		return Node{}
	default:
		return node(s, Container, arraySlot(slots, 0))
	}
}

func childSlots(children []Node) []slot {
	if !inOrder(children) {
		children = slices.DeleteFunc(children, func(c Node) bool { return !c.Exists() })
		slices.SortStableFunc(children, func(a, b Node) int { return a.schema.Index - b.schema.Index })
	}
	slots := make([]slot, 0, len(children))
	for i, c := range children {
		if i > 0 && children[i-1].schema == c.schema {
			last := len(slots) - 1
			c, slots = Merge(child(c.schema, slots[last]), c), slots[:last]
		}
		slots = append(slots, c.slot.tagged(c.schema.Index))
	}
	return slots
}

// inOrder reports whether all the children exist and come in schema order, as they mostly do.
func inOrder(children []Node) bool {
	for i := range children {
		if s := children[i].schema; s == nil || i > 0 && children[i-1].schema.Index > s.Index {
			return false
		}
	}
	return true
}

// NewList returns a list of entries, which are given in the user's order if
// the list has one. Entries with equal keys are merged, and the first such
// entry is returned as twice.
func NewList(s *schema.Node, entries []Node) (list, twice Node) {
	slots := make([]slot, 0, len(entries))
	for i, e := range entries {
		if e.Exists() {
			slots = append(slots, e.slot.tagged(i))
		}
	}
	if len(slots) == 0 {
		return Node{}, Node{}
	}
	keys := len(s.Keys())
	slices.SortFunc(slots, func(a, b slot) int {
		if c := compareKeys(a, b.first(keys)); c != 0 {
			return c
		}
		return int(a.tag) - int(b.tag)
	})
	unique := slots[:1]
	for _, e := range slots[1:] {
		last := &unique[len(unique)-1]
		if compareKeys(*last, e.first(keys)) != 0 {
			unique = append(unique, e)
			continue
		}
		merged := Merge(node(s, Entry, *last), node(s, Entry, e))
		*last = merged.slot.tagged(int(last.tag))
		if !twice.Exists() {
			twice = merged
		}
	}
	return node(s, List, build(unique)), twice
}

// Shell returns n without its content: an entry keeps its keys, a presence
// container stays, and anything else is nothing.
func (n Node) Shell() Node {
	switch n.Kind() {
	case Entry:
		return holder(n.schema, n.keys().spliced(0, 0))
	case Container:
		return holder(n.schema, nil)
	default:
		return Node{}
	}
}

// Map returns the container, entry or list n with each child replaced by what
// f returns for it. An entry keeps its keys, which f does not see.
func (n Node) Map(f func(Node) Node) Node {
	if n.Kind() != List && !n.hasChildren() {
		return n
	}
	var mapped []Node // made at the first change
	i := 0
	for c := range n.All() {
		m := c
		if c.Kind() == Entry || !c.schema.IsKey() {
			m = f(c)
		}
		if mapped == nil && !Same(c, m) {
			mapped = slices.AppendSeq(make([]Node, 0, n.Len()), n.All())
		}
		if mapped != nil {
			mapped[i] = m
		}
		i++
	}
	switch {
	case mapped == nil:
		return n
	case n.Kind() == List:
		list, _ := NewList(n.schema, mapped)
		return list
	default:
		return holder(n.schema, childSlots(mapped))
	}
}
