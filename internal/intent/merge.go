package intent

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// Merged is the Sum of all the intents of a device.
type Merged struct {
	Sum

	// Intents holds the intents from the strongest to the weakest.
	Intents []*Intent

	drafted bool
}

// Merge joins intents by priority.
func Merge(intents []*Intent) *Merged {
	r := new(Merged).Revise(nil, intents)
	return &Merged{Sum: Sum{Tree: r.Tree, Scope: r.Scope, setters: r.come}, Intents: r.come.intents}
}

// Update returns what Merge would for the intents of m without those that leave, and with those that come.
func (m *Merged) Update(leave, come []*Intent) *Merged {
	if len(leave) == len(m.Intents) {
		// Those that come may be of other models.
		return Merge(come)
	}
	r := m.Revise(leave, come)
	intents := slices.AppendSeq(make([]*Intent, 0, len(m.Intents)-len(leave)+len(come)), r.among(m.Intents, r.come.intents))
	if r.Scope != m.Scope {
		// Or else each Scope would keep all those before it.
		r.Scope = (*Scope)(nil).revise(nil, intents)
	}
	return &Merged{Sum: Sum{Tree: r.Tree, Scope: r.Scope, setters: NewIndex(intents)}, Intents: intents}
}

// join merges what intents have at one place, which is given from the strongest to the weakest.
func join(parts []tree.Node) tree.Node {
	// Choices are settled from the strongest down, so that a case that loses
	// removes nothing. Values and orders are then laid on from the weakest up.
	var chosen tree.Node
	for i := range parts {
		if parts[i] = withoutRivals(parts[i], chosen); i < len(parts)-1 && hasCase(parts[i]) {
			chosen = tree.Merge(chosen, parts[i])
		}
	}
	return suitAll(overlay(slices.Clone(parts)), parts)
}

// overlay lays each part on the weaker ones, which come after it. It reorders parts.
func overlay(parts []tree.Node) tree.Node {
	slices.Reverse(parts)
	return tree.OverlayAll(parts)
}

// inCase reports whether the child or entry c is in a case of a choice.
func inCase(c tree.Node) bool { return c.Kind() != tree.Entry && c.Schema().Case != nil }

// hasCase reports whether anything below n is in a case of a choice.
func hasCase(n tree.Node) bool {
	for c := range n.All() {
		if inCase(c) || hasCase(c) {
			return true
		}
	}
	return false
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
