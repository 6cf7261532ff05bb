package intent

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// fewSetters is how many intents are quicker to ask in turn than to index.
const fewSetters = 32

// An Index finds the intents that set a path. Without it, finding the owners of
// a deviation in each of n Configs would take n² look-ups. It is built as far as
// it is asked, and is safe for concurrent use. The nil Index has no intents.
type Index struct {
	intents []*Intent  // those that have one node: the root, or one below it
	room    [1]*Intent // for them, since most nodes have just one

	opened sync.Once
	below  map[path.Hop]*Index
	value  tree.Node // that of the first
	split  bool      // whether it is a value, and another may have a different one

	dissent *dissent // set at a user-ordered list, once it is opened
}

// NewIndex returns an Index of intents, and keeps the slice.
func NewIndex(intents []*Intent) *Index { return &Index{intents: intents} }

// Setters yields the intents that set p or something in it, in the order that
// they were given, each with its own node at p.
func (x *Index) Setters(p path.Path) iter.Seq2[*Intent, tree.Node] {
	return func(yield func(*Intent, tree.Node) bool) {
		for _, in := range x.narrow(p) {
			if n := in.Tree.Get(p); n.Exists() && !yield(in, n) {
				return
			}
		}
	}
}

// Sets reports whether any of the intents sets p or something in it.
func (x *Index) Sets(p path.Path) bool {
	return slices.ContainsFunc(x.narrow(p), func(in *Intent) bool { return in.Tree.Get(p).Exists() })
}

func (x *Index) all() []*Intent {
	if x == nil {
		return nil
	}
	return x.intents
}

// narrow returns the intents that may have p. x is the root's.
func (x *Index) narrow(p path.Path) []*Intent {
	for i, step := range p {
		if len(x.all()) <= fewSetters {
			break
		}
		if x = x.open(p[:i])[path.Hop{Node: step.Node}]; step.Keys != nil && len(x.all()) > fewSetters {
			x = x.open(p[:i].Child(step.Node))[path.EntryHop(step.Keys)]
		}
	}
	return x.all()
}

// open returns the intents by the children or entries that they have at p, which is the place of x.
func (x *Index) open(p path.Path) map[path.Hop]*Index {
	if len(x.all()) == 0 {
		return nil
	}
	x.opened.Do(func() {
		x.below, x.value = map[path.Hop]*Index{}, x.intents[0].Tree.Get(p)
		if x.value.Kind() == tree.List {
			x.below = make(map[path.Hop]*Index, max(len(x.intents), x.value.Len()))
		}
		if x.value.Ordered() {
			x.dissent = &dissent{}
		}
		for _, in := range x.intents {
			n := in.Tree.Get(p)
			x.split = x.split || n.IsValue() && !tree.Equal(n, x.value)
			for c := range n.All() {
				step := c.Hop()
				sub := x.below[step]
				if sub == nil {
					sub = &Index{value: c}
					sub.intents, x.below[step] = sub.room[:0], sub
				}
				sub.intents = append(sub.intents, in)
			}
		}
	})
	return x.below
}

// having returns the intents that have the child or entry c at p, which is the place of x.
func (x *Index) having(p path.Path, c tree.Node) *Index {
	if len(x.all()) == 0 || len(x.all()) > fewSetters {
		return x.open(p)[c.Hop()]
	}
	return NewIndex(slices.DeleteFunc(slices.Clone(x.intents), func(in *Intent) bool { return !in.Tree.Get(p).Peer(c).Exists() }))
}

// size counts the nodes that the intents have at p.
func (x *Index) size(p path.Path) (nodes int) {
	for _, in := range x.all() {
		nodes += in.Tree.Get(p).Size(math.MaxInt)
	}
	return nodes
}

// Add adds an intent to an Index that is sorted by Compare, and is not shared.
func (x *Index) Add(in *Intent) { x.change(nil, in, tree.Node{}, in.Tree) }

// Rivals returns at least the intents that in has a Clash with, sorted by Compare.
func (x *Index) Rivals(in *Intent) []*Intent {
	rivals := x.appendRivals(nil, nil, in.Tree)
	slices.SortFunc(rivals, Compare)
	return slices.Compact(rivals)
}

// appendRivals is Rivals for the node n at p, which is the place of x.
func (x *Index) appendRivals(rivals []*Intent, p path.Path, n tree.Node) []*Intent {
	if len(x.all()) <= fewSetters || n.IsValue() && !x.agrees(p, n) {
		return append(rivals, x.all()...)
	}
	if n.Ordered() {
		found := x.dissenters(p, n)
		rivals = append(append(rivals, found[0]...), found[1]...)
	}
	below := x.open(p)
	for c := range n.All() {
		rivals = below[c.Hop()].appendRivals(rivals, c.Under(p), c)
		if !inCase(c) {
			continue
		}
		for step, other := range below {
			if c.Schema().Excludes(step.Node) {
				rivals = append(rivals, other.all()...)
			}
		}
	}
	return rivals
}

// agrees reports whether all the intents have this value at p, which is the place of x.
func (x *Index) agrees(p path.Path, value tree.Node) bool {
	x.open(p)
	return len(x.all()) == 0 || !x.split && tree.Equal(x.value, value)
}

// change puts next in place of old, which Compare holds equal. was and now are their nodes here; if
// one is nil, the other just comes or goes. The Index must be sorted by Compare, and not be shared.
func (x *Index) change(old, next *Intent, was, now tree.Node) {
	switch i, _ := slices.BinarySearchFunc(x.intents, cmp.Or(old, next), Compare); {
	case old == nil:
		x.intents = slices.Insert(x.intents, i, next)
	case next != nil:
		x.intents[i] = next
	case i < len(x.intents)/2:
		// Most go by age, so from the front.
		copy(x.intents[1:], x.intents[:i])
		x.intents = x.intents[1:]
	default:
		x.intents = slices.Delete(x.intents, i, i+1)
	}
	if x.below == nil {
		return
	}
	x.dissent.change(old, next, now)
	x.split = x.split || now.IsValue() && !tree.Equal(now, x.value)
	for c := range now.All() {
		step := c.Hop()
		if x.below[step] == nil {
			x.below[step] = &Index{}
		}
		if peer := was.Peer(c); peer.Exists() {
			x.below[step].change(old, next, peer, c)
		} else {
			x.below[step].change(nil, next, peer, c)
		}
	}
	for c := range was.All() {
		if now.Peer(c).Exists() {
			continue
		}
		step := c.Hop()
		if x.below[step].change(old, nil, c, tree.Node{}); len(x.below[step].intents) == 0 {
			delete(x.below, step)
		}
	}
}
