package intent

import (
	"iter"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Scope says which subtrees are owned whole, at or below one node. It is
// walked in step with a tree. The nil Scope owns none.
type Scope struct {
	owners []*Intent // of this very node
	count  int       // of the owners at and below it

	// below holds what differs from base, the Scope that this one was revised from.
	below map[path.Hop]*Scope
	base  *Scope
}

// Whole reports whether everything at and below this node is owned.
func (s *Scope) Whole() bool { return s != nil && len(s.owners) > 0 }

// Below returns the scope at n, which is a child or entry of this node.
func (s *Scope) Below(n tree.Node) *Scope {
	if s == nil || s.Whole() {
		return s
	}
	return s.child(n.Hop())
}

func (s *Scope) child(step path.Hop) *Scope {
	for ; s != nil; s = s.base {
		if c, ok := s.below[step]; ok {
			return c
		}
	}
	return nil
}

// EntriesRevised yields the keys of the entries that s has a scope in, and next may have another or none.
// Both are at a list. If next was revised from s, the cost follows that revision.
func (s *Scope) EntriesRevised(next *Scope) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		layer, end := s, (*Scope)(nil)
		if next != nil && next.base == s {
			layer, end = next, s
		}
		for ; layer != end; layer = layer.base {
			for step := range layer.below {
				if !yield(step.Keys()) {
					return
				}
			}
		}
	}
}

// Covers reports whether p, a path from this node, is in a subtree that is owned whole.
func (s *Scope) Covers(p path.Path) bool {
	if s == nil {
		return false
	}
	for step := range p.Hops() {
		if s == nil || s.Whole() {
			break
		}
		s = s.child(step)
	}
	return s.Whole()
}

// owner returns the strongest intent that owns a subtree that p is in, or nil.
func (s *Scope) owner(p path.Path) (strongest *Intent) {
	if s == nil {
		return nil
	}
	for step := range p.Hops() {
		if strongest, s = s.stronger(strongest), s.child(step); s == nil {
			return strongest
		}
	}
	return s.stronger(strongest)
}

// stronger returns the strongest of this node's owners and another, which may be nil.
func (s *Scope) stronger(strongest *Intent) *Intent {
	for _, in := range s.owners {
		if strongest == nil || Compare(in, strongest) < 0 {
			strongest = in
		}
	}
	return strongest
}

// revise returns s without the subtrees of the intents that leave, and with those of the ones that come.
func (s *Scope) revise(leave, come []*Intent) *Scope { return s.editAll(s, leave, come) }

// editAll is revise. It changes s in place, unless that is still base.
func (s *Scope) editAll(base *Scope, leave, come []*Intent) *Scope {
	// Those that come go first, so that no node is emptied and then needed again.
	for _, in := range come {
		for _, p := range in.Replaces {
			s = s.edit(base, slices.Collect(p.Hops()), in, +1)
		}
	}
	for _, in := range leave {
		for _, p := range in.Replaces {
			s = s.edit(base, slices.Collect(p.Hops()), in, -1)
		}
	}
	return s
}

// edit adds an owner below s, or takes one away. It changes s in place, unless that is still base.
func (s *Scope) edit(base *Scope, steps []path.Hop, in *Intent, by int) *Scope {
	if s == base {
		if s = (&Scope{base: base}); base != nil {
			s.owners, s.count = slices.Clone(base.owners), base.count
		}
	}
	switch s.count += by; {
	case s.count == 0:
		return nil
	case len(steps) > 0:
		if s.below == nil {
			s.below = map[path.Hop]*Scope{}
		}
		s.below[steps[0]] = s.child(steps[0]).edit(base.child(steps[0]), steps[1:], in, by)
	case by > 0:
		s.owners = append(s.owners, in)
	default:
		i := slices.Index(s.owners, in)
		s.owners = slices.Delete(s.owners, i, i+1)
	}
	return s
}
