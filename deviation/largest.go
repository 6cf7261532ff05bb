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
		return d.largestOfMany(units, all, try)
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

// largestOfMany is largest for many units, whose attempt all has failed.
func (d *decision) largestOfMany(units []*unit, all *attempt, try tryFunc) (best *attempt, bad map[*unit]*Problem) {
	// These passed on a draft, and failed after all. They may have kept others out.
	unconfirmed := map[*unit]*Problem{}
	for range mostRounds {
		good, rest := d.winnow(units, nil, all)
		a, failed := siftByAge(good, try)
		maps.Copy(unconfirmed, failed)
		if maps.Copy(rest, unconfirmed); best == nil || a != nil && len(a.units) > len(best.units) {
			best, bad = a, rest
		}
		if len(failed) == 0 {
			break
		}
		units, all = slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return failed[u] != nil }), nil
	}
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
