package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// mostRounds bounds each search that goes on while it gains. One that is cut
// short has found something to write, and so the next decision takes it up.
const mostRounds = 4

// A winnower finds, among many units, those that pass together. It tries them on
// a draft, a bounded number of times each, so its cost follows their number.
type winnower struct {
	*draft
	place    map[*unit]int            // in the order of preference
	byIntent map[*intent.Intent]*unit // both the old and the new
	failures map[*unit]*failure

	// all is the attempt of every unit on the device as it is, or nil.
	all *attempt

	// lenient lets in what does not validate.
	lenient bool
}

// A failure is how a unit last fared alone.
type failure struct {
	problem  *Problem
	version  int   // of the draft then
	hinderer *unit // whose intent, old or new, was in the way

	// violations are its own or, if it got that far only in a knot, some of the knot.
	violations []*path.Error
}

func newWinnower(f *draft, units []*unit) *winnower {
	w := &winnower{draft: f, place: make(map[*unit]int, len(units)), byIntent: make(map[*intent.Intent]*unit, 2*len(units)), failures: map[*unit]*failure{}}
	for i, u := range units {
		if w.place[u] = i; u.old != nil {
			w.byIntent[u.old.Intent] = u
		}
		if u.next != nil {
			w.byIntent[u.next] = u
		}
	}
	return w
}

// winnow returns as many units as pass, one after another, and why each of the others
// fails. passed is some that are known to, and all is the attempt of every one, or nil.
func (d *decision) winnow(units, passed []*unit, all *attempt) (good []*unit, bad map[*unit]*Problem) {
	w := newWinnower(d.newDraft(), units)
	if w.all = all; len(passed) > 0 {
		w.offer(passed)
	}
	// A younger rival comes in only once the older has had the help of all the others.
	if mayHaveRivals := all == nil || all.hinderer != nil; mayHaveRivals {
		if seniors := unrivalled(units); len(seniors) < len(units) {
			w.settle(w.left(seniors))
		}
	}
	w.settle(w.left(units))
	w.seatSeniors(w.left(units))
	bad = map[*unit]*Problem{}
	for _, u := range units {
		if w.taken[u] {
			good = append(good, u)
		} else {
			bad[u] = w.failures[u].problem
		}
	}
	return good, bad
}

// left returns the units that have not been taken.
func (w *winnower) left(units []*unit) []*unit {
	return slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return w.taken[u] })
}

// settle takes what it can of the units.
func (w *winnower) settle(units []*unit) {
	for range mostRounds {
		w.takeSingles(units)
		version := w.version
		w.takeSingles(w.left(units)) // One may have lacked what a later one brought.
		w.takeKnots(w.left(units))
		w.takeHopeful(w.left(units))
		if units = w.left(units); w.version == version {
			return
		}
	}
}

// offer takes the units if they pass together, and returns nil. Otherwise it returns how they failed.
func (w *winnower) offer(units []*unit) *failure {
	a, problem := w.try(units)
	if problem == nil || w.lenient && a.validated {
		w.accept(a)
		return nil
	}
	return &failure{problem, w.version, w.byIntent[a.hinderer], a.violations}
}

// takeSingles takes, in their order, the units that need no later one.
func (w *winnower) takeSingles(units []*unit) {
	gallop(units, func(some []*unit) bool {
		if f := w.failures[some[0]]; f != nil && f.version == w.version {
			return false
		}
		f := w.offer(some)
		if f != nil && len(some) == 1 {
			w.failures[some[0]] = f
		}
		return f == nil
	})
}

// takeFew takes as many as it can of a few units, by trying them in each other's company.
func (w *winnower) takeFew(units []*unit) {
	best, _ := siftByAge(units, func(some []*unit) (*attempt, *Problem) {
		a, problem := w.try(some)
		if w.lenient && a.validated {
			problem = nil
		}
		return a, problem
	})
	if best != nil {
		w.accept(best)
	}
}
