package intent

import (
	"iter"
	"sync"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// fewSetters is how many intents are quicker to ask in turn than to index.
const fewSetters = 32

// setters holds the intents that have one node, strongest first. Without it,
// finding the owners of a deviation in each of n Configs would take n² look-ups.
type setters struct {
	intents []*Intent

	indexed sync.Once
	below   map[scopeStep]*setters
}

// Setters yields the intents that set p or something in it, from the strongest
// to the weakest, each with its own node at p.
func (m *Merged) Setters(p path.Path) iter.Seq2[*Intent, tree.Node] {
	return func(yield func(*Intent, tree.Node) bool) {
		for _, in := range m.setters.narrow(p) {
			if n := in.Tree.Get(p); n.Exists() && !yield(in, n) {
				return
			}
		}
	}
}

// narrow returns the intents that may have p. s is the root's.
func (s *setters) narrow(p path.Path) []*Intent {
	for i, step := range p {
		if len(s.intents) <= fewSetters {
			break
		}
		s.indexed.Do(func() { s.index(p[:i]) })
		if s = s.below[scopeStep{node: step.Node}]; s != nil && step.Keys != nil && len(s.intents) > fewSetters {
			s.indexed.Do(func() { s.index(p[:i].Child(step.Node)) })
			s = s.below[entryStep(step.Keys)]
		}
		if s == nil {
			return nil
		}
	}
	return s.intents
}

// index sorts the intents by the children or entries that they have at p, which is the place of s.
func (s *setters) index(p path.Path) {
	s.below = map[scopeStep]*setters{}
	for _, in := range s.intents {
		for c := range in.Tree.Get(p).All() {
			step := stepTo(c)
			if s.below[step] == nil {
				s.below[step] = &setters{}
			}
			s.below[step].intents = append(s.below[step].intents, in)
		}
	}
}
