package intent

import (
	"fmt"
	"iter"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// fewEntries is how many entries of a list are quicker to go through than to narrow down.
const fewEntries = 32

// Clash returns the first path at which b cannot be had together with a: for
// another value, another order, or another case of a choice.
// The path leads from a and b or, if they are lists, from what holds them.
// In each list, its cost follows the shorter of the two.
func Clash(a, b tree.Node) (at path.Path, clashes bool) {
	for p := range Clashes(a, b) {
		return p, true
	}
	return nil, false
}

// Clashes is Clash for every such path.
func Clashes(a, b tree.Node) iter.Seq[path.Path] {
	return func(yield func(path.Path) bool) {
		var from path.Path
		if b.Kind() == tree.List {
			from = b.Under(nil)
		}
		clash(from, a, b, yield)
	}
}

func clash(p path.Path, a, b tree.Node, yield func(path.Path) bool) bool {
	switch {
	case !a.Exists() || tree.Same(a, b):
		return true
	case b.IsValue():
		return tree.Equal(a, b) || yield(p)
	case !tree.SameOrder(b, a) && !yield(p):
		return false
	}
	for c := range shared(a, b).All() {
		switch peer := a.Peer(c); {
		case c.IsValue() && tree.Equal(peer, c):
		case peer.Exists():
			if !clash(c.Under(p), peer, c, yield) {
				return false
			}
		case c.Kind() != tree.Entry && len(a.Rivals(c.Schema())) > 0:
			if !yield(c.Under(p)) {
				return false
			}
		}
	}
	return true
}

// shared returns b or, if it is a list far longer than a, just its entries that a has too.
func shared(a, b tree.Node) tree.Node {
	if b.Kind() == tree.List && b.LongerThan(fewEntries) && b.LongerThan(2*a.Len()) {
		return tree.Restrict(b, a).Map(b.Peer)
	}
	return b
}

// A Conflict is a disagreement between two intents of equal priority.
type Conflict struct {
	Path  path.Path
	Rival *Intent
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("%s: Config %s says otherwise, and has the same priority %d; make them agree, or change a priority",
		c.Path, c.Rival.Name, c.Rival.Priority)
}

// FindConflict returns the first conflict that one of the newcomers has with
// a settled intent or an earlier newcomer, or nil. Where settled intents
// disagree over a value, a newcomer need only agree with the last.
func FindConflict(settled, newcomers []*Intent) *Conflict {
	joined := map[int32]*Values{}
	for _, in := range newcomers {
		if joined[in.Priority] == nil {
			joined[in.Priority] = &Values{}
		}
	}
	all := slices.DeleteFunc(slices.Concat(settled, newcomers), func(in *Intent) bool { return joined[in.Priority] == nil })
	first, briefs, coming := len(all)-len(newcomers), slices.Clone(all), NewIndex(newcomers)
	for i, in := range all[:first] {
		if large(in.Tree) {
			briefs[i] = new(*in)
			briefs[i].Tree = coming.near(nil, in.Tree)
		}
	}
	orders := NewDisputes(briefs)
	for i, in := range briefs {
		others := joined[in.Priority]
		if disputed := orders.Add(in); i >= first && (disputed || others.Contradict(in.Tree)) {
			if c := conflictWith(all[:i], in); c != nil {
				return c
			}
		}
		others.Add(in.Tree)
	}
	return nil
}

func conflictWith(others []*Intent, in *Intent) *Conflict {
	for _, rival := range others {
		if rival.Priority != in.Priority {
			continue
		}
		if at, clashes := Clash(rival.Tree, in.Tree); clashes {
			return &Conflict{at, rival}
		}
	}
	return nil
}
