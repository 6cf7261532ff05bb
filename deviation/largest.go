package deviation

import (
	"maps"
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A tryFunc works out some units together, and returns a problem if they do not pass.
type tryFunc func([]*unit) (*attempt, *Problem)

// largest returns the attempt of as many units as pass together, or nil, and why each of the others fails.
//
// Where changes disagree, which of them are tried first decides what is written,
// and one may hide what another offers to a third. So there all are sifted by
// age, and leaving out the hopeless can only add to what passed.
func (d *decision) largest(units []*unit, try tryFunc) (best *attempt, bad map[*unit]*Problem) {
	if len(units) > searchLimit && !d.plan.Lost {
		all, problem := try(units)
		if problem == nil {
			return all, nil
		}
		if agree(units) {
			return d.siftHopeful(nil, units, all, try)
		}
	}
	if best, bad = siftUnits(nil, units, try); best != nil {
		best = seatOlder(units, best, bad, try)
	}
	// Two that need each other are kept apart only by a third that fails.
	if len(bad) <= 2 || d.plan.Lost {
		return best, bad
	}
	var passed []*unit
	if best != nil {
		passed = best.units
	}
	if more, rest := d.siftHopeful(passed, without(units, passed), nil, try); more != nil {
		return more, rest
	}
	return best, bad
}

// siftUnits returns the attempt of those that passed with as many more units as can
// join them, or nil if none can, and why each of the others fails.
func siftUnits(passed, units []*unit, try tryFunc) (best *attempt, bad map[*unit]*Problem) {
	_, bad = sift(units, func(some []*unit) *Problem {
		a, problem := try(slices.Concat(passed, some))
		if problem == nil {
			best = a
		}
		return problem
	})
	return best, bad
}

// siftHopeful is siftUnits without the hopeless. all is the attempt of every unit, or nil.
func (d *decision) siftHopeful(passed, units []*unit, all *attempt, try tryFunc) (best *attempt, bad map[*unit]*Problem) {
	hopeless := d.hopeless(passed, units, all)
	best, bad = siftUnits(passed, without(units, slices.Collect(maps.Keys(hopeless))), try)
	maps.Copy(bad, hopeless)
	return best, bad
}

// agree reports whether no two changes ask for different things at one place, whatever their priorities.
func agree(units []*unit) bool {
	var joined tree.Node
	for _, u := range units {
		if u.next == nil {
			continue
		}
		if _, clashes := intent.Clash(joined, u.next.Tree); clashes {
			return false
		}
		joined = tree.Overlay(joined, u.next.Tree)
	}
	return true
}

func without(units, some []*unit) []*unit {
	drop := make(map[*unit]bool, len(some))
	for _, u := range some {
		drop[u] = true
	}
	return slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return drop[u] })
}
