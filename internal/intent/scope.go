package intent

import (
	"strings"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Scope says which subtrees are owned whole, at or below one node. It is
// walked in step with a tree. The nil Scope owns none.
type Scope struct {
	whole bool
	below map[scopeStep]*Scope
}

// A scopeStep is a child, or with a nil node an entry.
type scopeStep struct {
	node *schema.Node
	keys string
}

func entryStep(keys []string) scopeStep { return scopeStep{keys: strings.Join(keys, "\x00")} }

func stepTo(n tree.Node) scopeStep {
	if n.Kind() == tree.Entry {
		return entryStep(n.Keys())
	}
	return scopeStep{node: n.Schema()}
}

// Whole reports whether everything at and below this node is owned.
func (s *Scope) Whole() bool { return s != nil && s.whole }

// Below returns the scope at n, which is a child or entry of this node.
func (s *Scope) Below(n tree.Node) *Scope {
	if s == nil || s.whole {
		return s
	}
	return s.below[stepTo(n)]
}

// Covers reports whether p, a path from this node, is in a subtree that is owned whole.
func (s *Scope) Covers(p path.Path) bool {
	if s == nil {
		return false
	}
	for _, step := range scopeSteps(p) {
		if s == nil || s.whole {
			break
		}
		s = s.below[step]
	}
	return s.Whole()
}

func scopeSteps(p path.Path) []scopeStep {
	steps := make([]scopeStep, 0, 2*len(p))
	for _, s := range p {
		if steps = append(steps, scopeStep{node: s.Node}); s.Keys != nil {
			steps = append(steps, entryStep(s.Keys))
		}
	}
	return steps
}

func (s *Scope) add(steps []scopeStep) *Scope {
	switch {
	case s.Whole():
		return s
	case len(steps) == 0:
		return &Scope{whole: true}
	case s == nil:
		s = &Scope{below: map[scopeStep]*Scope{}}
	}
	s.below[steps[0]] = s.below[steps[0]].add(steps[1:])
	return s
}
