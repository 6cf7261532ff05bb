package rollout

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"slices"
)

// Next returns what may be done now. The State must be stored before the Plan is carried out.
func Next(s State, f Facts) (Plan, State) {
	p := newPlanner(s, f)
	for p.Step > 0 && (p.Step >= len(f.Policy.Steps) || f.Policy.Steps[p.Step].Percent > p.Percent) {
		p.Step--
	}
	p.noteFailures()
	if f.Paused && !p.Halt.Undone() {
		p.plan.Wait = Wait{For: Paused}
		return p.plan, p.State
	}
	if !f.Paused {
		p.startOutOfTurn()
	}
	switch {
	case p.Halt != nil && p.Halt.RollBack:
		p.plan.Wait = p.rollBack()
	case p.Halt != nil:
		p.plan.Wait = Wait{For: Halted, Targets: p.Halt.Failed}
	case f.Blind:
		p.plan.Wait = Wait{For: Sight}
	default:
		p.plan.Wait = p.advance()
	}
	return p.plan, p.State
}

type planner struct {
	State
	Facts
	plan Plan

	// all holds the Targets in the order of the queue. They are changed to
	// match the plan, as it is made.
	all []*Target

	// unsettled holds, by Pair, those of them that may be in a partner's way.
	unsettled map[string][]*Target
}

func newPlanner(s State, f Facts) *planner {
	p := &planner{State: s, Facts: f, unsettled: map[string][]*Target{}}
	type place struct {
		*Target
		hash [sha256.Size]byte
	}
	places := make([]place, len(f.Targets))
	for i, t := range f.Targets {
		places[i] = place{&t, sha256.Sum256([]byte(f.Salt + "/" + t.Name))}
	}
	slices.SortFunc(places, func(a, b place) int {
		// The blocked go last, so that two sets that wait for each other both get on.
		return cmp.Or(falseFirst(a.Blocked, b.Blocked), bytes.Compare(a.hash[:], b.hash[:]))
	})
	for _, t := range places {
		p.all = append(p.all, t.Target)
		p.noteWork(t.Target, t.Work)
	}
	return p
}

func (p *planner) noteWork(t *Target, work Work) {
	if t.Work = work; t.Pair != "" && (work != Settled || t.Busy) {
		p.unsettled[t.Pair] = append(p.unsettled[t.Pair], t)
	}
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

func only(targets []*Target, keep func(*Target) bool) (kept []*Target) {
	for _, t := range targets {
		if keep(t) {
			kept = append(kept, t)
		}
	}
	return kept
}

func waitFor(cause Cause, targets []*Target) Wait {
	w := Wait{For: cause}
	for _, t := range targets {
		w.Targets = append(w.Targets, t.Name)
	}
	slices.Sort(w.Targets)
	w.Targets = slices.Compact(w.Targets)
	return w
}

func (p *planner) noteFailures() {
	if !p.Policy.Staged || p.Complete || p.Halt != nil {
		return
	}
	if failed := only(p.all, func(t *Target) bool { return t.Watched && t.Work == Failed }); len(failed) > 0 {
		first := slices.MinFunc(failed, func(a, b *Target) int { return cmp.Compare(a.Name, b.Name) })
		p.Halt = &Halt{Failed: waitFor(Halted, failed).Targets, Why: first.Why, RollBack: p.Policy.RollBack}
	}
}

// obstacle returns a Target that keeps t from changing, or nil. A partner that
// has failed does, unless t is only going back, or the partner's cure is yet to come.
func (p *planner) obstacle(t *Target, returning bool) *Target {
	for _, other := range p.unsettled[t.Pair] {
		broken := other.Work == Failed && !returning && (other.Started || !other.Behind)
		if other != t && (other.Work == Changing || other.Busy || broken) {
			return other
		}
	}
	return nil
}

// able reports whether t itself can take a change now. One that is away would
// take it whenever it came back, which only a set without steps or windows allows.
func (p *planner) able(t *Target) bool {
	anyTime := !p.Policy.Staged && len(p.Policy.Windows) == 0
	return !t.Blocked && (t.Reach == Up || anyTime && t.Reach == Down) && (!t.Started || t.Work == Settled)
}

func (p *planner) mayStart(t *Target) bool {
	return t.Behind && p.able(t) && p.obstacle(t, false) == nil
}

func (p *planner) start(t *Target) {
	p.plan.Start = append(p.plan.Start, t.Name)
	t.Behind, t.Started, t.Watched = false, true, true
	p.noteWork(t, Changing)
}

// startOutOfTurn starts the Targets that wait for nothing but their partners.
func (p *planner) startOutOfTurn() {
	for _, t := range p.all {
		switch {
		case t.Joining && p.able(t) && p.obstacle(t, false) == nil:
			p.plan.Join = append(p.plan.Join, t.Name)
			p.noteWork(t, Changing)
		case t.Forced && !p.Halt.Undone() && p.mayStart(t):
			p.start(t)
		}
	}
}

// rollBack leaves the forced Targets as they are, unless a user has undone the revision.
func (p *planner) rollBack() Wait {
	due := only(p.all, func(t *Target) bool { return t.Returnable && (!t.Forced || p.Halt.Undone()) })
	slices.SortStableFunc(due, func(a, b *Target) int { return falseFirst(a.Work == Settled, b.Work == Settled) })
	for _, t := range due {
		if p.obstacle(t, true) == nil {
			p.plan.Return = append(p.plan.Return, t.Name)
			p.noteWork(t, Changing)
		}
	}
	if left := slices.Concat(due, only(p.all, isChanging)); len(left) > 0 {
		return waitFor(RollingBack, left)
	}
	return Wait{For: RolledBack, Targets: p.Halt.Failed}
}
