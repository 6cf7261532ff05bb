package intent

import (
	"iter"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Sum is what some intents ask together.
type Sum struct {
	// Tree holds the winning value of each leaf, and the winning case of each choice.
	Tree  tree.Node
	Scope *Scope

	// The intents are those in setters that have not left, and those in come.
	// Both have the strongest first.
	setters, come *Index
	left          map[*Intent]bool
}

// Setters yields the intents that set p or something in it, from the strongest
// to the weakest, each with its own node at p.
func (s *Sum) Setters(p path.Path) iter.Seq2[*Intent, tree.Node] {
	return func(yield func(*Intent, tree.Node) bool) {
		for in := range s.among(s.setters.narrow(p), s.come.narrow(p)) {
			if n := in.Tree.Get(p); n.Exists() && !yield(in, n) {
				return
			}
		}
	}
}

// Sole returns the one intent that can set p, if it is plain that there is no other. p must be in the Tree.
func (s *Sum) Sole(p path.Path) *Intent {
	switch was, come := s.setters.narrow(p), s.come.narrow(p); {
	case len(come) == 0 && len(was) == 1:
		return was[0]
	case len(come) == 1 && (len(was) == 0 || len(was) == 1 && s.left[was[0]]):
		return come[0]
	default:
		return nil
	}
}

// among yields, strongest first, those of was that have not left, and those of come.
func (s *Sum) among(was, come []*Intent) iter.Seq[*Intent] {
	return func(yield func(*Intent) bool) {
		for len(was)+len(come) > 0 {
			var in *Intent
			if len(was) == 0 || len(come) > 0 && Compare(come[0], was[0]) < 0 {
				in, come = come[0], come[1:]
			} else if in, was = was[0], was[1:]; s.left[in] {
				continue
			}
			if !yield(in) {
				return
			}
		}
	}
}

// Claims reports whether the intents have a say at p: they set it, own a
// subtree that it is in, or have chosen a case that leaves it out.
func (s *Sum) Claims(p path.Path) bool {
	if s.Scope.Covers(p) {
		return true
	}
	n := s.Tree
	for i, step := range p {
		if len(n.Rivals(step.Node)) > 0 {
			return true
		}
		if n = n.Get(p[i : i+1]); !n.Exists() {
			return false
		}
	}
	return true
}

// Owner returns the strongest intent that sets p or, if none does, the
// strongest that owns a subtree that p is in. It returns nil if p is unmanaged.
func (s *Sum) Owner(p path.Path) *Intent {
	if s.Tree.Get(p).Exists() {
		for in := range s.Setters(p) {
			return in
		}
	}
	return s.Scope.owner(p)
}

// A Share is the part of a merged subtree that one intent sets, with the
// winning values.
type Share struct {
	Owner *Intent
	Tree  tree.Node
}

// Shares splits whole, the Tree's node at p, among the intents that set something in it.
func (s *Sum) Shares(p path.Path, whole tree.Node) []Share {
	if in := s.Sole(p); in != nil {
		return []Share{{in, whole}}
	}
	var shares []Share
	for in, own := range s.Setters(p) {
		if part := tree.Restrict(whole, own); part.Exists() {
			shares = append(shares, Share{in, part})
		}
	}
	return shares
}
