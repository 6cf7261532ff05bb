package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// hopeless returns the units that fail for a cause which neither the others nor
// those that passed remove, and why. all is the attempt of every one, or nil.
//
// It tries each unit once, alone. Left to sift, each of them would be tried with
// all that pass, and would keep apart any two beside it that need each other.
func (d *decision) hopeless(passed, units []*unit, all *attempt) map[*unit]*Problem {
	leaving := map[*intent.Intent]bool{}
	for _, u := range slices.Concat(passed, units) {
		if u.old != nil {
			leaving[u.old.Intent] = true
		}
	}
	var (
		bad     = map[*unit]*Problem{}
		company = slices.Clone(passed)
		invalid []*attempt
	)
	for i, u := range units {
		a, problem := d.work(units[i : i+1])
		if problem != nil && problem.Kind == Conflict && !leaving[d.rival(u)] {
			bad[u] = problem
			continue
		}
		if company = append(company, u); a != nil && len(a.violations) > 0 {
			invalid = append(invalid, a)
		}
	}
	if len(invalid) == 0 {
		return bad
	}
	var crowds []crowd
	for _, a := range d.together(company, all) {
		crowds = append(crowds, newCrowd(a))
	}
	for _, a := range invalid {
		if own := standing(a, crowds); len(own) > 0 {
			bad[a.units[0]] = d.explain(a, own)
		}
	}
	return bad
}

// rival returns the applied intent that the change u is in conflict with.
func (d *decision) rival(u *unit) *intent.Intent {
	var old []*intent.Intent
	if u.old != nil {
		old = append(old, u.old.Intent)
	}
	return d.applied.Revise(old, []*intent.Intent{u.next}).Conflict().Rival
}

// together returns the units validated as one attempt. Two in conflict do not get
// that far: then it returns one attempt that favours the older, and one the others.
func (d *decision) together(units []*unit, all *attempt) []*attempt {
	if all != nil && all.validated {
		return []*attempt{all}
	}
	validates := func(some []*unit) (*attempt, *Problem) {
		a, problem := d.work(some)
		if a == nil || !a.validated {
			return nil, problem
		}
		return a, nil
	}
	first, out := siftUnits(nil, units, validates)
	if first == nil {
		return nil
	}
	if len(out) > 0 {
		if second, _ := siftUnits(nil, slices.Concat(without(units, first.units), first.units), validates); second != nil {
			return []*attempt{first, second}
		}
	}
	return []*attempt{first}
}

// A crowd is an attempt of many units, made quick to ask.
type crowd struct {
	units      map[*unit]bool
	violations map[violationID]bool
}

type violationID struct{ qualified, message string }

func idOf(v *path.Error) violationID { return violationID{v.At.Qualified(), v.Message} }

func newCrowd(a *attempt) crowd {
	c := crowd{make(map[*unit]bool, len(a.units)), make(map[violationID]bool, len(a.violations))}
	for _, u := range a.units {
		c.units[u] = true
	}
	for _, v := range a.violations {
		c.violations[idOf(v)] = true
	}
	return c
}

// standing returns the violations that a unit has alone and in each crowd that it is in, if it is in any.
func standing(alone *attempt, crowds []crowd) (violations []*path.Error) {
	left := slices.Clone(alone.violations)
	for _, c := range crowds {
		if c.units[alone.units[0]] {
			left = slices.DeleteFunc(left, func(v *path.Error) bool { return !c.violations[idOf(v)] })
			violations = left
		}
	}
	return violations
}
