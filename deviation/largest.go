package deviation

import (
	"maps"
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// largest returns the attempt of as many units as pass together, or nil, and why each of the others fails.
func (d *decision) largest(units []*unit, try func([]*unit) (*attempt, *Problem)) (best *attempt, bad map[*unit]*Problem) {
	if len(units) <= 2 || d.plan.Lost {
		return siftUnits(units, try)
	}
	all, problem := try(units)
	if problem == nil {
		return all, nil
	}
	hopeless := d.hopeless(units, all)
	best, bad = siftUnits(slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return hopeless[u] != nil }), try)
	if best == nil && len(hopeless) > 0 && len(units) <= searchLimit {
		// One that fails may have made another look hopeless.
		return siftUnits(units, try)
	}
	maps.Copy(bad, hopeless)
	return best, bad
}

func siftUnits(units []*unit, try func([]*unit) (*attempt, *Problem)) (best *attempt, bad map[*unit]*Problem) {
	_, bad = sift(units, func(some []*unit) *Problem {
		a, problem := try(some)
		if problem == nil {
			best = a
		}
		return problem
	})
	return best, bad
}

// hopeless returns the units that fail for a cause which the others do not
// remove, and why. all is their attempt together, and may be nil.
//
// It tries each unit once, alone. Left to sift, each of them would be tried with
// all that pass, and would keep apart any two beside it that need each other.
func (d *decision) hopeless(units []*unit, all *attempt) map[*unit]*Problem {
	leaving := map[*intent.Intent]bool{}
	for _, u := range units {
		if u.old != nil {
			leaving[u.old.Intent] = true
		}
	}
	var (
		bad       = map[*unit]*Problem{}
		validated []*unit
		invalid   []*attempt
	)
	for i, u := range units {
		switch a, problem := d.work(units[i : i+1]); {
		case a != nil && a.validated:
			if validated = append(validated, u); len(a.violations) > 0 {
				invalid = append(invalid, a)
			}
		case problem.Kind == Conflict && !leaving[d.rival(u)]:
			bad[u] = problem
		}
	}
	if len(invalid) > 0 && (all == nil || !all.validated) {
		all, _ = siftUnits(validated, d.reachValidation)
	}
	if all == nil {
		return bad
	}
	id := func(v *path.Error) [2]string { return [2]string{v.At.Qualified(), v.Message} }
	standing := make(map[[2]string]bool, len(all.violations))
	for _, v := range all.violations {
		standing[id(v)] = true
	}
	for _, a := range invalid {
		if own := slices.DeleteFunc(a.violations, func(v *path.Error) bool { return !standing[id(v)] }); len(own) > 0 {
			bad[a.units[0]] = d.explain(a, own)
		}
	}
	return bad
}

// reachValidation is try for units that need only get as far as their validation, as two in conflict do not.
func (d *decision) reachValidation(units []*unit) (*attempt, *Problem) {
	a, problem := d.work(units)
	if a == nil || !a.validated {
		return nil, problem
	}
	return a, nil
}

// rival returns the applied intent that the change u is in conflict with.
func (d *decision) rival(u *unit) *intent.Intent {
	var old []*intent.Intent
	if u.old != nil {
		old = append(old, u.old.Intent)
	}
	return d.applied.Revise(old, []*intent.Intent{u.next}).Conflict().Rival
}
