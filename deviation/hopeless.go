package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
)

// takeHopeful takes units that have failed alone, and are valid in each other's company.
// It first sets aside the hopeless, which would keep apart any two that need each other.
func (w *winnower) takeHopeful(units []*unit) {
	units = slices.DeleteFunc(units, func(u *unit) bool {
		f := w.failures[u]
		return f.problem.Kind == Conflict && (f.hinderer == nil || w.taken[f.hinderer])
	})
	if w.d.plan.Lost {
		return
	}
	// One that needs a hopeless one is seen to be so too, in the next round.
	for round := 0; len(units) > 1 && round < searchLimit; round++ {
		crowds := w.crowds(units)
		if len(crowds) == 0 || len(crowds[0].violations) == 0 && w.offer(crowds[0].units) == nil {
			return
		}
		count := len(units)
		if units = slices.DeleteFunc(units, func(u *unit) bool { return w.hopeless(u, crowds) }); len(units) == count {
			break
		}
	}
	w.takeHalves(units)
}

// takeHalves takes the units, or else what it can of each half of them.
func (w *winnower) takeHalves(units []*unit) {
	switch {
	case len(units) < 2:
	case len(units) <= searchLimit:
		w.takeFew(units)
	case w.offer(units) != nil:
		w.takeHalves(units[:len(units)/2])
		w.takeHalves(units[len(units)/2:])
	}
}

// A crowd is many units that were validated together.
type crowd struct {
	units      []*unit
	has        map[*unit]bool
	violations map[violationID]bool
}

type violationID struct{ qualified, message string }

func idOf(v *path.Error) violationID { return violationID{v.At.Qualified(), v.Message} }

func newCrowd(units []*unit, violations []*path.Error) crowd {
	c := crowd{slices.Clone(units), make(map[*unit]bool, len(units)), make(map[violationID]bool, len(violations))}
	for _, u := range units {
		c.has[u] = true
	}
	for _, v := range violations {
		c.violations[idOf(v)] = true
	}
	return c
}

// crowds returns the units as one crowd. Two in conflict do not get that far: then it returns
// one crowd that favours the older, and one the others. It returns none if no unit does.
func (w *winnower) crowds(units []*unit) []crowd {
	a := w.all
	if a == nil || w.version > 0 || len(a.units) != len(units) {
		a, _ = w.try(units)
	}
	if a.validated {
		return []crowd{newCrowd(units, a.violations)}
	}
	first := w.gather(units)
	if len(first.units) == 0 {
		return nil
	}
	return []crowd{first, w.gather(slices.Concat(without(units, first.units), first.units))}
}

// gather returns the crowd of as many of the units as get as far as validation.
func (w *winnower) gather(units []*unit) crowd {
	fork := newWinnower(w.fork(), units)
	fork.lenient = true
	fork.takeSingles(units)
	fork.takeSingles(fork.left(units))
	fork.takeKnots(fork.left(units))
	return newCrowd(without(units, fork.left(units)), w.d.violations(w.running, fork.running))
}

// hopeless reports whether a unit has a violation that stands in each crowd that it
// is in, and it is in one. Its problem then leaves out the others.
func (w *winnower) hopeless(u *unit, crowds []crowd) bool {
	f := w.failures[u]
	standing, met := slices.Clone(f.violations), false
	for _, c := range crowds {
		if c.has[u] {
			standing, met = slices.DeleteFunc(standing, func(v *path.Error) bool { return !c.violations[idOf(v)] }), true
		}
	}
	if !met || len(standing) == 0 {
		return false
	}
	if len(standing) < len(f.violations) {
		if a, _ := w.try([]*unit{u}); len(a.violations) == len(f.violations) {
			f.problem = w.d.explain(a, standing)
		}
	}
	return true
}
