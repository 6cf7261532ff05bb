package intent

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Merged is what all the intents of a device ask together.
type Merged struct {
	// Tree holds the winning value of each leaf, and the winning case of each choice.
	Tree  tree.Node
	Scope *Scope

	// Intents holds the intents from the strongest to the weakest.
	Intents []*Intent

	setters setters
}

// Merge joins intents by priority.
func Merge(intents []*Intent) *Merged {
	m := &Merged{Intents: slices.SortedFunc(slices.Values(intents), Compare)}
	m.setters.intents = m.Intents
	// Choices are settled from the strongest down, so that a case that loses
	// removes nothing. Values and orders are then laid on from the weakest up.
	var chosen tree.Node
	parts := make([]tree.Node, len(m.Intents))
	for i, in := range m.Intents {
		if parts[i] = withoutRivals(in.Tree, chosen); i < len(parts)-1 {
			chosen = tree.Merge(chosen, parts[i])
		}
	}
	for i, in := range slices.Backward(m.Intents) {
		m.Tree = tree.Overlay(m.Tree, parts[i])
		for _, p := range in.Replaces {
			m.Scope = m.Scope.add(scopeSteps(p))
		}
	}
	return m
}

// withoutRivals returns n without the cases that lose to those in chosen.
func withoutRivals(n, chosen tree.Node) tree.Node {
	if !chosen.Exists() {
		return n
	}
	return n.Map(func(c tree.Node) tree.Node {
		if c.Kind() != tree.Entry && len(chosen.Rivals(c.Schema())) > 0 {
			return tree.Node{}
		}
		return withoutRivals(c, chosen.Peer(c))
	})
}

// Claims reports whether the intents have a say at p: they set it, own a
// subtree that it is in, or have chosen a case that leaves it out.
func (m *Merged) Claims(p path.Path) bool {
	if m.Scope.Covers(p) {
		return true
	}
	n := m.Tree
	for i, s := range p {
		if len(n.Rivals(s.Node)) > 0 {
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
func (m *Merged) Owner(p path.Path) *Intent {
	if m.Tree.Get(p).Exists() {
		for in := range m.Setters(p) {
			return in
		}
	}
	if m.Scope.Covers(p) {
		for _, in := range m.Intents {
			if slices.ContainsFunc(in.Replaces, func(r path.Path) bool { return r.Contains(p) }) {
				return in
			}
		}
	}
	return nil
}

// A Share is the part of a merged subtree that one intent sets, with the
// winning values.
type Share struct {
	Owner *Intent
	Tree  tree.Node
}

// Shares splits the subtree at p among the intents that set something in it.
func (m *Merged) Shares(p path.Path) []Share {
	whole := m.Tree.Get(p)
	var shares []Share
	for in, own := range m.Setters(p) {
		if part := tree.Restrict(whole, own); part.Exists() {
			shares = append(shares, Share{in, part})
		}
	}
	return shares
}

// A Shadow is a path at which a stronger intent overrules a weaker one.
type Shadow struct {
	Path path.Path
	By   *Intent
}

// Shadows returns the first limit paths at which in is overruled.
func (m *Merged) Shadows(in *Intent, limit int) []Shadow {
	if len(m.Intents) == 0 || m.Intents[0].Priority >= in.Priority {
		return nil
	}
	var shadows []Shadow
	clash(nil, m.Tree, in.Tree, func(p path.Path) bool {
		at := p
		if rivals := m.Tree.Get(p.Parent()).Rivals(p.Last().Node); len(rivals) > 0 {
			at = rivals[0].Under(p.Parent())
		}
		if by := m.Owner(at); by != nil && by != in {
			shadows = append(shadows, Shadow{p, by})
		}
		return len(shadows) < limit
	})
	return shadows
}
