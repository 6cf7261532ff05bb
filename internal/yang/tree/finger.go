package tree

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A Finger reads and replaces the children or entries of one node. In a list it
// keeps its place, so that going through many entries in the order of their keys
// takes no search for each, and copies each page once.
// It is for one goroutine, and must not be copied once it is used.
type Finger struct {
	n      Node         // lacks the edits in page
	schema *schema.Node // of the list, which n lacks while it is empty

	page        slot           // the one that the finger is in
	own         []slot         // its entries, once they are edited
	way         [maxHeight]int // from the list's root to that page
	from, until slot           // the first entries of that page and the next, where there is one before or after
	at          int            // the place in page of the last look-up
	steps       int            // from one entry of page to the next; at denseRun, the page is warm
	last        int            // the highest rank, in a user-ordered list

	open, edited bool
}

// Finger returns a Finger in the container, entry or list n, which may be nothing.
func (n Node) Finger() Finger { return Finger{n: n} }

// Peer is Node.Peer.
func (f *Finger) Peer(c Node) Node {
	if c.Kind() != Entry {
		return f.n.Peer(c)
	}
	return f.entry(c.schema, c.keys())
}

// Swap puts c in place of the node's own version of like, which is a child or
// entry of another version of it. c may be nothing.
func (f *Finger) Swap(like, c Node) {
	if like.Kind() == Entry {
		f.put(like.schema, like.keys(), c)
	} else if !Same(f.n.Peer(like), c) {
		f.n = f.n.withChild(like.schema, c)
	}
}

// Node returns the node as it is now.
func (f *Finger) Node() Node {
	if !f.edited {
		return f.n
	}
	if cap(f.own) > len(f.own)+len(f.own)/4 {
		f.own = slices.Clone(f.own)
	}
	list := store(f.n.slot, f.way[:], f.own)
	if f.n, f.open, f.edited = (Node{}), false, false; list.data != nil {
		f.n = node(f.schema, List, list)
	}
	return f.n
}

func (f *Finger) entry(s *schema.Node, keys slot) Node {
	if !f.seek(keys) {
		return Node{}
	}
	return node(s, Entry, f.here())
}

// here returns the entry that seek has just found.
func (f *Finger) here() slot { return f.page.at(f.at) }

// seek goes to the entry with these keys, or to where it would be, and reports whether it is there.
func (f *Finger) seek(keys slot) (found bool) {
	for i := f.at; f.open && i < min(f.at+2, f.page.len()); i++ {
		if compareKeys(f.page.at(i), keys) == 0 {
			if f.steps += i - f.at; i > f.at && f.steps == denseRun && f.n.slot.height() > 0 {
				warm(f.page, i)
			}
			f.at = i
			return true
		}
	}
	if !f.open || f.from.data != nil && compareKeys(f.from, keys) > 0 || f.until.data != nil && compareKeys(f.until, keys) <= 0 {
		// A run through one page is likely to go on through the next.
		run := f.steps >= denseRun && f.until.data != nil && compareKeys(f.until, keys) == 0
		if f.descend(keys); run {
			warm(f.page, 0)
			f.at, f.steps = 0, denseRun
			if compareKeys(f.page.at(0), keys) == 0 {
				return true
			}
		}
	}
	f.at, found = search(f.page, keys)
	return found
}

func (f *Finger) descend(keys slot) {
	list := f.Node()
	if f.last = -1; list.Ordered() {
		f.last = lastRank(list.slot)
	}
	page := list.slot
	f.from, f.until = slot{}, slot{}
	for depth := 0; page.height() > 0; depth++ {
		i, _ := search(page, keys)
		if i > 0 {
			f.from = firstEntry(page.at(i))
		}
		if i+1 < page.len() {
			f.until = firstEntry(page.at(i + 1))
		}
		f.way[depth], page = i, page.at(i)
	}
	f.page, f.steps, f.open = page, 0, true
}

// put makes e, which may be nothing, the entry of the list s that has these keys.
func (f *Finger) put(s *schema.Node, keys slot, e Node) {
	switch found := f.seek(keys); {
	case found && !e.Exists():
		f.splice(s, 1)
	case found && !f.here().same(e.slot):
		f.splice(s, 1, e.slot.tagged(int(f.here().tag)))
	case !found && e.Exists() && s.OrderedByUser:
		f.splice(s, 0, e.slot.tagged(f.last+1))
	case !found && e.Exists():
		f.splice(s, 0, e.slot.tagged(0))
	}
}

// rank puts an entry in the user-ordered list s with a rank of the caller's choice.
func (f *Finger) rank(s *schema.Node, e slot, rank int) {
	switch found := f.seek(e.first(len(s.Keys()))); {
	case !found:
		f.splice(s, 0, e.tagged(rank))
	case int(f.here().tag) != rank:
		f.splice(s, 1, e.tagged(rank))
	}
}

// splice puts entries in place of so many at the finger.
func (f *Finger) splice(s *schema.Node, drop int, entries ...slot) {
	if f.edited {
		f.own = slices.Replace(f.own, f.at, f.at+drop, entries...)
	} else {
		f.own = f.page.spliced(f.at, drop, entries...)
	}
	f.page = arraySlot(f.own, 0)
	f.schema, f.edited, f.last = s, true, max(f.last, lastRank(arraySlot(entries, 0)))
	if len(f.own) >= 2*pageSize {
		f.Node()
	}
}
