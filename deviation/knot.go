package deviation

import "slices"

// A knot is units that are in each other's way, as when a leaf moves from one
// Config to another, or several that share it get a new value. None passes alone.

// knots is a partition of some units: each leads to another of its knot, and the last to itself.
type knots map[*unit]*unit

func (k knots) end(u *unit) *unit {
	for k[u] != u {
		k[u] = k[k[u]]
		u = k[u]
	}
	return u
}

// tie joins the knots of two units, and reports whether they were apart. The second may be of none.
func (k knots) tie(u, v *unit) bool {
	if k[v] == nil || k.end(u) == k.end(v) {
		return false
	}
	k[k.end(u)] = k.end(v)
	return true
}

// among returns the knots of more than one unit. They and their units are in the order given.
func (k knots) among(units []*unit) (all [][]*unit) {
	places := map[*unit]int{}
	for _, u := range units {
		i, known := places[k.end(u)]
		if !known {
			i, all = len(all), append(all, nil)
			places[k.end(u)] = i
		}
		all[i] = append(all[i], u)
	}
	return slices.DeleteFunc(all, func(knot []*unit) bool { return len(knot) == 1 })
}

// takeKnots takes the knots among units that have failed alone: whole, or else as much as passes of a small one.
func (w *winnower) takeKnots(units []*unit) {
	k, grown := make(knots, len(units)), false
	for _, u := range units {
		k[u] = u
	}
	for _, u := range units {
		grown = k.tie(u, w.failures[u].hinderer) || grown
	}
	if !grown {
		return
	}
	// A failure names only the first that is in the way.
	for round := 0; grown && round < mostRounds; round++ {
		grown = false
		for _, knot := range k.among(w.left(units)) {
			f := w.offer(knot)
			if f == nil {
				continue
			}
			grown = k.tie(knot[0], f.hinderer) || grown
			for _, u := range knot {
				if own := w.failures[u]; own.violations == nil {
					own.violations = f.violations[:min(len(f.violations), searchLimit)]
				}
			}
		}
	}
	for _, knot := range k.among(w.left(units)) {
		if len(knot) > 2 && len(knot) <= searchLimit {
			w.takeFew(knot)
		}
	}
}
