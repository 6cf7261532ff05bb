// Package tree holds config as immutable trees that share structure.
//
// A change returns a new tree and copies only the way down to what changed.
// So a snapshot is free, any number of goroutines may read one, and comparing
// two versions costs what differs between them and not what they hold.
//
// The zero Node is "nothing there", and is also the empty tree. Every method
// works on it. A plain container or a list with nothing in it is nothing too;
// a presence container, an empty leaf and an entry with only keys are something.
// Values are canonical text, as package schema makes it.
package tree

import (
	"iter"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// Kind is the shape of a node. Unlike a schema's, it tells a list from its entries.
type Kind uint8

// The kinds of node. Anydata is a Leaf whose value is JSON text.
const (
	Absent Kind = iota
	Container
	List
	Entry
	Leaf
	LeafList
)

// A Node is a tree or a part of one. It is small, and passed by value.
type Node struct {
	schema *schema.Node
	slot   slot // its tag holds the Kind
}

func node(s *schema.Node, kind Kind, body slot) Node {
	return Node{s, body.tagged(int(kind))}
}

// child returns the node stored in a slot of a container or entry.
func child(s *schema.Node, body slot) Node {
	switch s.Kind {
	case schema.Container:
		return node(s, Container, body)
	case schema.List:
		return node(s, List, body)
	case schema.LeafList:
		return node(s, LeafList, body)
	default:
		return node(s, Leaf, body)
	}
}

// element returns what is in the slot e of n, which has these children in the schema.
// A page is taken for a list, and an item of a leaf-list for a leaf.
func (n Node) element(children []*schema.Node, e slot) Node {
	switch {
	case n.hasChildren():
		return child(children[e.tag], e)
	case n.Kind() == LeafList:
		return node(n.schema, Leaf, e)
	case n.slot.height() > 0:
		return node(n.schema, List, e)
	default:
		return node(n.schema, Entry, e)
	}
}

// Exists reports whether there is anything here.
func (n Node) Exists() bool { return n.schema != nil }

// Schema returns the node's schema node. An entry has that of its list.
func (n Node) Schema() *schema.Node { return n.schema }

// Kind returns the node's shape.
func (n Node) Kind() Kind { return Kind(n.slot.tag) }

// Stands reports whether n is something in its own right, and not just a
// holder of other nodes as a plain container or a list is.
func (n Node) Stands() bool {
	return n.Exists() && n.Kind() != List && (n.Kind() != Container || n.schema.Presence)
}

// Value returns a leaf's canonical text.
func (n Node) Value() string {
	if n.Kind() != Leaf {
		return ""
	}
	return n.slot.text()
}

// Values returns a leaf-list's items, or a leaf's one value.
func (n Node) Values() []string {
	switch n.Kind() {
	case Leaf:
		return []string{n.Value()}
	case LeafList:
		return texts(n.slot)
	default:
		return nil
	}
}

// Keys returns an entry's keys in schema order.
func (n Node) Keys() []string {
	if n.Kind() != Entry {
		return nil
	}
	return texts(n.keys())
}

// keys returns an array of an entry's keys, which are a list's first children.
func (n Node) keys() slot { return n.slot.first(len(n.schema.Keys())) }

func texts(array slot) []string {
	out := make([]string, array.len())
	for i := range out {
		out[i] = array.at(i).text()
	}
	return out
}

// Len returns the number of children, entries or items.
func (n Node) Len() int {
	switch n.Kind() {
	case Absent, Leaf:
		return 0
	case List:
		return count(n.slot)
	default:
		return n.slot.len()
	}
}

// LongerThan reports whether Len is over most. It counts no further than that.
func (n Node) LongerThan(most int) bool {
	if n.Kind() == List {
		return countTo(n.slot, most) > most
	}
	return n.Len() > most
}

// Bare reports whether n is an entry with nothing but its keys.
func (n Node) Bare() bool { return n.Kind() == Entry && n.Len() == len(n.schema.Keys()) }

func (n Node) hasChildren() bool { return n.Kind() == Container || n.Kind() == Entry }

// Child returns the child of a container or entry that has the schema node s.
func (n Node) Child(s *schema.Node) Node {
	if !n.hasChildren() {
		return Node{}
	}
	if i, ok := findChild(n.slot, s); ok {
		return child(s, n.slot.at(i))
	}
	return Node{}
}

func findChild(children slot, s *schema.Node) (int, bool) {
	// Every look-up comes here, and slices.BinarySearchFunc makes a call for each step.
	lo, hi := 0, children.len()
	for lo < hi {
		mid := (lo + hi) >> 1
		switch tag := int(children.at(mid).tag); {
		case tag == s.Index:
			return mid, true
		case tag < s.Index:
			lo = mid + 1
		default:
			hi = mid
		}
	}
	return lo, false
}

// Entry returns the entry of a list that has these keys.
func (n Node) Entry(keys ...string) Node {
	var buf [4]slot
	return n.entry(keyArray(&buf, keys))
}

// keyArray returns an array of keys, which is in buf if they fit.
func keyArray(buf *[4]slot, keys []string) slot { return arraySlot(textSlots(buf[:0], keys), 0) }

func textSlots(slots []slot, texts []string) []slot {
	for _, t := range texts {
		slots = append(slots, textSlot(t))
	}
	return slots
}

func (n Node) entry(keys slot) Node {
	if n.Kind() != List {
		return Node{}
	}
	if e, ok := lookup(n.slot, keys); ok {
		return node(n.schema, Entry, e)
	}
	return Node{}
}

// Peer returns n's own version of c, which is a child or entry of another
// version of n.
func (n Node) Peer(c Node) Node {
	switch c.Kind() {
	case Absent:
		return Node{}
	case Entry:
		return n.entry(c.keys())
	default:
		return n.Child(c.schema)
	}
}

// Get returns the node at p, below the root n.
func (n Node) Get(p path.Path) Node {
	for _, s := range p {
		if n = n.Child(s.Node); s.Keys != nil {
			n = n.Entry(s.Keys...)
		}
	}
	return n
}

// Under returns the path of n, given that of its container, entry or list.
func (n Node) Under(parent path.Path) path.Path {
	if n.Kind() == Entry {
		return parent.Entry(n.Keys())
	}
	return parent.Child(n.schema)
}

// Hop returns what leads to n from its container, entry or list.
func (n Node) Hop() path.Hop {
	if n.Kind() != Entry {
		return path.Hop{Node: n.schema}
	}
	keys := make([]string, 0, 4)
	for i := range n.keys().len() {
		keys = append(keys, n.slot.at(i).text())
	}
	return path.EntryHop(keys)
}

// All yields the children of a container or entry in schema order, keys first.
// For a list it yields the entries: in the user's order if it has one, and
// otherwise by key.
func (n Node) All() iter.Seq[Node] {
	return func(yield func(Node) bool) { n.each(yield) }
}

func (n Node) each(yield func(Node) bool) {
	switch {
	case n.hasChildren():
		children := n.schema.Children()
		for i := range n.slot.len() {
			if s := n.slot.at(i); !yield(child(children[s.tag], s)) {
				return
			}
		}
	case n.Kind() == List && n.schema.OrderedByUser:
		for _, e := range ranked(n.slot, 0) {
			if !yield(node(n.schema, Entry, e)) {
				return
			}
		}
	case n.Kind() == List:
		walk(n.slot, func(e slot) bool { return yield(node(n.schema, Entry, e)) })
	}
}

// Size counts the nodes in n, itself included. It may stop once it is past most.
func (n Node) Size(most int) int {
	if !n.Exists() {
		return 0
	}
	size := 1
	add := func(c Node) bool {
		size += c.Size(most - size)
		return size <= most
	}
	if n.Kind() == List {
		// All would sort a user-ordered list first.
		walk(n.slot, func(e slot) bool { return add(node(n.schema, Entry, e)) })
	} else {
		n.each(add)
	}
	return size
}

// Leaves counts the leaves and leaf-lists in n, keys included.
func (n Node) Leaves() int {
	if n.Kind() == Leaf || n.Kind() == LeafList {
		return 1
	}
	total := 0
	for c := range n.All() {
		total += c.Leaves()
	}
	return total
}
