package intent

import (
	"iter"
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
	intents []*Intent // those that have one node: the root, or one below it

	opened sync.Once
	below  map[scopeStep]*Index
	value  tree.Node // that of the first, if the node is a value
	split  bool      // whether another may have a different one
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
		if x = x.open(p[:i])[scopeStep{node: step.Node}]; step.Keys != nil && len(x.all()) > fewSetters {
			x = x.open(p[:i].Child(step.Node))[entryStep(step.Keys)]
		}
	}
	return x.all()
}

// open returns the intents by the children or entries that they have at p, which is the place of x.
func (x *Index) open(p path.Path) map[scopeStep]*Index {
	if len(x.all()) == 0 {
		return nil
	}
	x.opened.Do(func() {
		x.below, x.value = map[scopeStep]*Index{}, x.intents[0].Tree.Get(p)
		if x.value.Kind() == tree.List {
			x.below = make(map[scopeStep]*Index, len(x.intents))
		}
		for _, in := range x.intents {
			n := in.Tree.Get(p)
			x.split = x.split || n.IsValue() && !tree.Equal(n, x.value)
			for c := range n.All() {
				step := stepTo(c)
				if sub := x.below[step]; sub != nil {
					sub.intents = append(sub.intents, in)
				} else {
					x.below[step] = NewIndex([]*Intent{in})
				}
			}
		}
	})
	return x.below
}

// agrees reports whether all the intents have this value at p, which is the place of x.
func (x *Index) agrees(p path.Path, value tree.Node) bool {
	x.open(p)
	return len(x.all()) == 0 || !x.split && tree.Equal(x.value, value)
}

// add puts in an intent, whose node here is n. The Index must be sorted by Compare, and not be shared.
func (x *Index) add(in *Intent, n tree.Node) {
	i, _ := slices.BinarySearchFunc(x.intents, in, Compare)
	if x.intents = slices.Insert(x.intents, i, in); x.below == nil {
		return
	}
	x.split = x.split || n.IsValue() && !tree.Equal(n, x.value)
	for c := range n.All() {
		step := stepTo(c)
		if x.below[step] == nil {
			x.below[step] = &Index{}
		}
		x.below[step].add(in, c)
	}
}

// remove undoes add.
func (x *Index) remove(in *Intent, n tree.Node) {
	i, _ := slices.BinarySearchFunc(x.intents, in, Compare)
	if x.intents = slices.Delete(x.intents, i, i+1); x.below == nil {
		return
	}
	for c := range n.All() {
		step := stepTo(c)
		if x.below[step].remove(in, c); len(x.below[step].intents) == 0 {
			delete(x.below, step)
		}
	}
}
