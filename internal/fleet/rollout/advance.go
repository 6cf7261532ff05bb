package rollout

import (
	"slices"
	"time"
)

const (
	// catchUp is how far a spread may fall behind and still make up for it. After
	// a longer wait it keeps its pace and ends later, so that no burst follows.
	catchUp = time.Second

	// freshNews is how long plumb may need to learn that a device has gone away.
	// A hold that ran out unwatched lasts this much longer.
	freshNews = 30 * time.Second
)

// advance takes a rollout that is not halted as far as it can go.
func (p *planner) advance() Wait {
	queue := only(p.all, func(t *Target) bool { return t.Behind || t.Started })
	if p.Policy.Manual && !p.Approved && slices.ContainsFunc(queue, func(t *Target) bool { return t.Behind && !t.Forced }) {
		return Wait{For: Approval}
	}
	if len(queue) > 0 && !p.Complete && !slices.ContainsFunc(queue, func(t *Target) bool { return !t.Forced }) {
		if w := p.work(queue, false); w.For != Nothing {
			return w
		}
		return p.complete(queue)
	}
	if p.Owed != nil {
		if w := p.payHold(); w.For != Nothing {
			return w
		}
	}
	switch {
	case p.Complete:
		return p.work(queue, p.Policy.SpreadOver > 0)
	case p.Policy.SpreadOver > 0:
		if w := p.work(queue, true); w.For != Nothing {
			return w
		}
		return p.complete(queue)
	}
	for {
		if w := p.work(p.members(queue), false); w.For != Nothing {
			return w
		}
		quota := p.Policy.quota(p.Step, len(queue))
		last := quota == len(queue) || !slices.ContainsFunc(queue, func(t *Target) bool { return t.Behind })
		wave := queue[p.Policy.quota(p.Step-1, len(queue)):quota]
		if !last && len(wave) > 0 && !slices.ContainsFunc(wave, func(t *Target) bool { return t.Started || t.Reach != Down }) {
			return waitFor(Unavailable, wave)
		}
		if last && !slices.ContainsFunc(queue, isStarted) {
			return p.complete(queue)
		}
		if w := p.hold(p.Policy.step(p.Step).Hold); w.For != Nothing {
			return w
		}
		if last || p.Step >= len(p.Policy.Steps)-1 {
			return p.complete(queue)
		}
		p.Step++
		p.Percent = p.Policy.step(p.Step).Percent
	}
}

func isStarted(t *Target) bool { return t.Started }

// complete ends a rollout, unless none of its Targets could be tried.
func (p *planner) complete(queue []*Target) Wait {
	if len(queue) > 0 && !slices.ContainsFunc(queue, isStarted) {
		return waitFor(Unavailable, queue)
	}
	p.Complete, p.Owed = true, nil
	return Wait{}
}

// members returns the Targets of the steps so far. Those that have started
// count first, so the step holds however the queue shifts around them.
func (p *planner) members(queue []*Target) []*Target {
	room := p.Policy.quota(p.Step, len(queue)) - len(only(queue, isStarted))
	return only(queue, func(t *Target) bool {
		if !t.Started {
			room--
		}
		return t.Started || room >= 0
	})
}

func (p *planner) payHold() Wait {
	watched := only(p.all, func(t *Target) bool { return t.Watched })
	if changing := only(watched, isChanging); len(changing) > 0 {
		p.HoldSince = time.Time{}
		return waitFor(Progress, changing)
	}
	if len(watched) > 0 {
		if w := p.hold(*p.Owed); w.For != Nothing {
			return w
		}
	}
	p.Owed, p.HoldSince = nil, time.Time{}
	return Wait{}
}

func isChanging(t *Target) bool { return t.Work == Changing }

func (p *planner) hold(d time.Duration) Wait {
	if p.HoldSince.IsZero() {
		p.HoldSince = p.Now
	}
	if until := later(p.HoldSince.Add(d), p.Watching.Add(min(d, freshNews))); p.Now.Before(until) {
		return Wait{For: Hold, Until: until}
	}
	p.HoldSince = time.Time{}
	return Wait{}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// work starts those of the Targets that can start, and returns what keeps the rest from being done.
func (p *planner) work(targets []*Target, paced bool) Wait {
	stop := p.startInTurn(targets, paced)
	// Only a step waits for a device that has gone away with its change.
	strict := p.Policy.Staged && !p.Complete
	changing := only(targets, func(t *Target) bool { return t.Started && t.Work == Changing && (strict || t.Reach != Down) })
	if len(changing) > 0 {
		p.HoldSince = time.Time{}
	}
	left := only(targets, func(t *Target) bool { return t.Behind && t.Reach != Down && (!t.Started || t.Work != Failed) })
	var unsure, blocked, partners []*Target
	for _, t := range left {
		switch other := p.obstacle(t, false); {
		case t.Blocked:
			blocked = append(blocked, t)
		case other != nil:
			partners = append(partners, other)
		default:
			unsure = append(unsure, t)
		}
	}
	switch {
	case stop.For != Nothing:
		return stop
	case len(changing)+len(unsure) > 0:
		return waitFor(Progress, append(changing, unsure...))
	case len(partners) > 0:
		return waitFor(Partner, partners)
	case len(blocked) > 0:
		return waitFor(OtherSet, blocked)
	default:
		return Wait{}
	}
}

func (p *planner) startInTurn(targets []*Target, paced bool) Wait {
	opens := NextOpen(p.Policy.Windows, p.Now)
	for _, t := range targets {
		if !p.mayStart(t) {
			continue
		}
		first := paced && !t.Started
		switch {
		case opens.After(p.Now):
			return Wait{For: Closed, Until: opens}
		case first && p.Now.Before(p.NextStart):
			continue
		case p.GateShut:
			return Wait{For: Gate}
		case first && p.NextStart.IsZero():
			p.NextStart = p.Now
		}
		if first {
			p.NextStart = later(p.NextStart, p.Now.Add(-catchUp)).Add(p.Policy.SpreadOver / time.Duration(len(targets)))
		}
		p.start(t)
	}
	if paced && slices.ContainsFunc(targets, p.mayStart) {
		return Wait{For: Spread, Until: p.NextStart}
	}
	return Wait{}
}
