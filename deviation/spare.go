package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// keepSpared puts back the accepted drift of a deleted Config, and undoes those of
// its releases that the drift cannot do without.
func (t *transition) keepSpared() {
	if len(t.spared) == 0 {
		return
	}
	for _, dr := range t.spared {
		t.putBack(dr)
	}
	if len(t.d.violations(t.start, t.result.Root())) == 0 {
		return
	}
	var (
		required []tree.Change
		optional []*tree.Change
	)
	sparing := intent.NewIndex(t.sparing)
	for c := range tree.Changes(t.start, t.result.Root()) {
		if sparing.Sets(c.Path) && t.old.Tree.Get(c.Path).Exists() && !t.next.Tree.Get(c.Path).Exists() {
			optional = append(optional, &c)
		} else {
			required = append(required, c)
		}
	}
	t.result = t.d.applyValid(t.start, t.start.Apply(required), optional).Edit()
}

func (t *transition) isSpared(p path.Path) bool {
	spared, _ := path.Lookup(t.sparedAt, p)
	return spared
}

// applyValid returns result with as many of the changes as add no violation to those of start.
func (d *decision) applyValid(start, result tree.Node, changes []*tree.Change) tree.Node {
	with := func(some []*tree.Change) tree.Node {
		all := make([]tree.Change, len(some))
		for i, c := range some {
			all[i] = *c
		}
		return result.Apply(all)
	}
	// Many are taken one after another, since to sift them would try each with all before it.
	for round := 0; len(changes) > searchLimit; round++ {
		taken := map[*tree.Change]bool{}
		gallop(withoutNeeded(changes, d.violations(result, with(changes))), func(some []*tree.Change) bool {
			next := with(some)
			if len(d.violations(result, next)) > 0 {
				return false
			}
			for _, c := range some {
				taken[c] = true
			}
			result = next
			return true
		})
		if changes = slices.DeleteFunc(changes, func(c *tree.Change) bool { return taken[c] }); len(changes) > searchLimit && (len(taken) == 0 || round == mostRounds) {
			return result
		}
	}
	possible, _ := sift(changes, func(some []*tree.Change) *Problem {
		if len(d.violations(start, with(some))) > 0 {
			return &Problem{}
		}
		return nil
	})
	return with(possible)
}

// withoutNeeded returns the changes but for those that remove what the violations find missing.
func withoutNeeded(changes []*tree.Change, violations []*path.Error) []*tree.Change {
	needed := make(map[string]bool, len(violations))
	for _, v := range violations {
		if v.Rule == path.RuleMandatory {
			needed[v.At.Qualified()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c *tree.Change) bool { return !c.To.Exists() && needed[c.Path.Qualified()] })
}

// putBack undoes what the transition has done to one accepted deviation.
func (t *transition) putBack(dr *Drift) {
	if dr.value.Exists() {
		t.putBackCases(dr.Path)
	}
	switch {
	case dr.value.IsValue():
		for _, p := range append(companions(dr.Path), dr.Path) {
			t.result.Set(p, t.start.Get(p))
		}
	case dr.value.Exists():
		dr.overwrite(&t.result, dr.value)
	case t.start.Get(dr.Path).Exists():
		// Another Config is having its own part of the missing entry put back.
	default:
		t.result.Delete(dr.Path)
		// What is missing may have made way for another case of its choice, which
		// stays unless a Config has just been given something else of the first.
		parent := dr.Path.Parent()
		for _, rival := range t.start.Get(parent).Rivals(dr.Path.Last().Node) {
			p := rival.Under(parent)
			gone := slices.ContainsFunc(parent, path.Step.Stands) && !t.result.Get(parent).Exists()
			outdone := len(tree.Restrict(t.result.Get(parent), t.next.Tree.Get(parent)).Rivals(rival.Schema())) > 0
			if !t.cleared(p) && !gone && !outdone && !t.result.Get(p).Exists() {
				t.result.Set(p, rival)
			}
		}
	}
}

// putBackCases gives back what shared a case with p, where the transition has chosen another.
func (t *transition) putBackCases(p path.Path) {
	for i, step := range p {
		if step.Node.Case == nil {
			continue
		}
		parent := p[:i:i]
		for _, rival := range t.result.Get(parent).Rivals(step.Node) {
			for _, displaced := range t.released.Get(parent).Rivals(rival.Schema()) {
				if q := displaced.Under(parent); !t.cleared(q) {
					t.result.Set(q, displaced)
				}
			}
		}
	}
}

// cleared reports whether p is in a subtree that is newly owned whole.
func (t *transition) cleared(p path.Path) bool {
	return t.next.Scope.Covers(p) && !t.old.Scope.Covers(p)
}
