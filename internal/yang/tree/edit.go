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
// If v is the Same as what is there, nothing changes, even beside another case.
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
	var buf [4]slot
	list := old.Finger()
	entry := list.entry(s, keyArray(&buf, keys))
	if !entry.Exists() {
		entry = BareEntry(s, keys)
	}
	list.Swap(entry, entry.set(p[1:], v))
	return n.withChild(s, list.Node())
}

// withChild returns the container or entry n with c as its child s.
func (n Node) withChild(s *schema.Node, c Node) Node {
	i, found := findChild(n.slot, s)
	drop := 0
	if found {
		drop = 1
	}
	if !c.Exists() {
		return holder(s.Parent, n.slot.spliced(i, drop))
	}
	slots := n.slot.spliced(i, drop, c.slot.tagged(s.Index))
	if s.Case != nil {
		siblings := s.Parent.Children()
		slots = slices.DeleteFunc(slots, func(o slot) bool { return s.Excludes(siblings[o.tag]) })
	}
	return holder(s.Parent, slots)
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
	edited, overlaps := base.Finger(), false
	for c := range over.All() {
		old := edited.Peer(c)
		if c.Kind() != Entry {
			// Another child may have removed it, as a rival.
			old = base.Peer(c)
		}
		overlaps = overlaps || old.Exists()
		if m := merge(old, c, arrange); !Same(old, m) {
			edited.Swap(c, m)
		}
	}
	// Entries that are all new have gone last, in their order.
	if arrange && overlaps {
		return Arrange(Place(edited.Node(), base, over), over)
	}
	return edited.Node()
}

// Restrict returns the part of n that shape has too, whatever its values there.
// In a list, the cost follows the shorter of the two.
func Restrict(n, shape Node) Node {
	switch {
	case !n.Exists() || !shape.Exists():
		return Node{}
	case Same(n, shape):
		return n
	case n.Kind() != List:
		return n.Map(func(c Node) Node { return Restrict(c, shape.Peer(c)) })
	}
	both := common(n, shape)
	entries, same := make([]slot, len(both)), !n.LongerThan(len(both))
	for i, e := range both {
		entries[i] = Restrict(node(n.schema, Entry, e.a), node(n.schema, Entry, e.b)).slot.tagged(int(e.a.tag))
		same = same && entries[i].same(e.a)
	}
	switch {
	case same:
		return n
	case len(entries) == 0:
		return Node{}
	default:
		return node(n.schema, List, build(entries))
	}
}

// A match is the versions that two lists have of one entry.
type match struct{ a, b slot }

// common returns, by key, the entries that are in both lists. The cost follows the shorter.
func common(a, b Node) (both []match) {
	short, long := a, b
	if b.slot.size < a.slot.size {
		short, long = b, a
	}
	keys, finger := len(a.schema.Keys()), long.Finger()
	walk(short.slot, func(e slot) bool {
		if !finger.seek(e.first(keys)) {
			return true
		}
		if both == nil {
			both = make([]match, 0, short.Len())
		}
		if other := finger.here(); short == a {
			both = append(both, match{e, other})
		} else {
			both = append(both, match{other, e})
		}
		return true
	})
	return both
}
