package tree

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// Set returns the root n with v in place of whatever is at p.
//
// It acts as a device does: entries and containers on the way are created,
// other cases of a choice are removed, and a new entry of a user-ordered list
// goes last. If v is nothing, Set deletes and creates nothing. A key cannot
// change: setting one makes sure of its entry, and deleting one removes it.
func (n Node) Set(p path.Path, v Node) Node {
	if len(p) == 0 {
		return v
	}
	if p.Last().Node.IsKey() {
		p = p.Parent()
		if v.Exists() && n.Get(p).Exists() {
			return n
		}
		if v.Exists() {
			v = BareEntry(p.Last().Node, p.Last().Keys)
		}
	}
	if Same(n.Get(p), v) {
		return n
	}
	return n.set(p, v)
}

// Delete returns the root n without what is at p.
func (n Node) Delete(p path.Path) Node { return n.Set(p, Node{}) }

func (n Node) set(p path.Path, v Node) Node {
	if len(p) == 0 {
		return v
	}
	s, keys := p[0].Node, p[0].Keys
	old := n.Child(s)
	if keys == nil {
		return n.withChild(s, old.set(p[1:], v))
	}
	entry := old.Entry(keys...)
	if !entry.Exists() {
		entry = BareEntry(s, keys)
	}
	return n.withChild(s, old.withEntry(s, entry.keySlots(), entry.set(p[1:], v)))
}

// Swap returns the container, entry or list n with c in place of its own version
// of like, which is a child or entry of another version of n. c may be nothing.
func (n Node) Swap(like, c Node) Node {
	switch {
	case Same(n.Peer(like), c):
		return n
	case like.Kind() == Entry:
		return n.withEntry(like.schema, like.keySlots(), c)
	default:
		return n.withChild(like.schema, c)
	}
}

// withChild returns the container or entry n with c as its child s.
func (n Node) withChild(s *schema.Node, c Node) Node {
	old := n.slot.slots()
	i, found := findChild(old, s)
	end := i
	if found {
		end++
	}
	if !c.Exists() {
		return holder(s.Parent, slices.Concat(old[:i], old[end:]))
	}
	slots := slices.Concat(old[:i], []slot{c.slot.tagged(s.Index)}, old[end:])
	if s.Case != nil {
		siblings := s.Parent.Children()
		slots = slices.DeleteFunc(slots, func(o slot) bool { return s.Excludes(siblings[o.tag]) })
	}
	return holder(s.Parent, slots)
}

// withEntry returns the list n, whose schema node is s, with e as the entry
// that has these keys.
func (n Node) withEntry(s *schema.Node, keys []slot, e Node) Node {
	rank := 0
	if s.OrderedByUser && e.Exists() {
		if old, ok := lookup(n.slot, keys); ok {
			rank = int(old.tag)
		} else {
			rank = lastRank(n.slot.slots()) + 1
		}
	}
	list := store(n.slot, keys, e.slot.tagged(rank))
	if list.data == nil {
		return Node{}
	}
	return node(s, List, list)
}

// Merge returns base with over written into it, as a device takes an update.
// A leaf-list is one value. The cost follows the size of over.
func Merge(base, over Node) Node { return merge(base, over, false) }

// Overlay is Merge, but user-ordered lists take the order of over, as by Arrange.
func Overlay(base, over Node) Node { return merge(base, over, true) }

func merge(base, over Node, arrange bool) Node {
	switch {
	case !over.Exists():
		return base
	case !base.Exists(), Same(base, over):
		return over
	case over.Kind() == Leaf, over.Kind() == LeafList:
		if Equal(base, over) {
			return base
		}
		return over
	}
	result, overlaps := base, false
	for c := range over.All() {
		old := base.Peer(c)
		overlaps = overlaps || old.Exists()
		switch m := merge(old, c, arrange); {
		case Same(old, m):
		case c.Kind() == Entry:
			result = result.withEntry(c.schema, c.keySlots(), m)
		default:
			result = result.withChild(c.schema, m)
		}
	}
	// Entries that are all new have gone last, in their order.
	if arrange && overlaps {
		return Arrange(Place(result, base, over), over)
	}
	return result
}

// Restrict returns the part of n that shape has too, whatever its values there.
func Restrict(n, shape Node) Node {
	switch {
	case !n.Exists() || !shape.Exists():
		return Node{}
	case Same(n, shape):
		return n
	default:
		return n.Map(func(c Node) Node { return Restrict(c, shape.Peer(c)) })
	}
}
