package deviation

import (
	"maps"
	"slices"
)

// A tryFunc works out some units together, and returns a problem if they do not pass.
type tryFunc func([]*unit) (*attempt, *Problem)

// largest returns the attempt of as many units as pass together, or nil, and why each of the others fails.
func (d *decision) largest(units []*unit, try tryFunc) (best *attempt, bad map[*unit]*Problem) {
	if len(units) > searchLimit {
		all, problem := try(units)
		if problem == nil {
			return all, nil
		}
		good, bad := d.winnow(units, nil, all)
		return confirm(good, bad, try)
	}
	// Two that need each other are kept apart only by a third that fails.
	if best, bad = siftByAge(units, try); len(bad) <= 2 || d.plan.Lost {
		return best, bad
	}
	var passed []*unit
	if best != nil {
		passed = best.units
	}
	if good, rest := d.winnow(units, passed, nil); len(good) > len(passed) {
		if more, problem := try(good); problem == nil {
			return more, rest
		}
	}
	return best, bad
}

// confirm returns the attempt of the units that passed on a draft, and bad with those that fail after all.
func confirm(good []*unit, bad map[*unit]*Problem, try tryFunc) (*attempt, map[*unit]*Problem) {
	best, failed := siftByAge(good, try)
	maps.Copy(bad, failed)
	return best, bad
}

// siftByAge returns the attempt of as many units as pass together, or nil, and why each of the
// others fails. Each try has all that passed before it, so this is for few units, or few that fail.
func siftByAge(units []*unit, try tryFunc) (best *attempt, bad map[*unit]*Problem) {
	_, bad = sift(units, func(some []*unit) *Problem {
		a, problem := try(some)
		if problem == nil {
			best = a
		}
		return problem
	})
	if best != nil {
		best = seatOlder(units, best, bad, try)
	}
	return best, bad
}

func without(units, some []*unit) []*unit {
	drop := make(map[*unit]bool, len(some))
	for _, u := range some {
		drop[u] = true
	}
	return slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return drop[u] })
}
