package rollout

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

var noon = time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)

// queued returns the facts of Targets that are all behind, in the order of their queue.
func queued(n int, steps ...Step) Facts {
	f := Facts{Now: noon}
	for i := range n {
		f.Targets = append(f.Targets, Target{Name: fmt.Sprint("leaf", i), Behind: true})
	}
	plan, _ := Next(State{}, f)
	for i, name := range plan.Start {
		f.Targets[i].Name = name
	}
	f.Policy = Policy{Staged: true, Steps: steps}
	return f
}

func (t *Target) had(work Work) {
	t.Behind, t.Started, t.Watched, t.Returnable, t.Work = false, true, true, true, work
}

func TestWhoGoesNext(t *testing.T) {
	halted, undone := State{Halt: &Halt{Failed: []string{"x"}, RollBack: true}}, State{Halt: &Halt{RollBack: true}}
	for _, c := range []struct {
		name        string
		state       State
		arrange     func(f *Facts, t []Target)
		start, back []int
		wait        Cause
	}{
		{"a step above zero holds one Target", State{}, func(*Facts, []Target) {}, []int{0}, nil, Progress},
		{"a step of zero only waits", State{}, func(f *Facts, _ []Target) { f.Policy.Steps[0].Percent = 0 }, nil, nil, Hold},
		{"an unreachable step is not passed", State{}, func(_ *Facts, t []Target) { t[0].Reach = Down }, nil, nil, Unavailable},
		{"nor is a later one", State{Step: 1, Percent: 50}, func(_ *Facts, t []Target) {
			t[0].had(Settled)
			t[1].Reach, t[2].Reach, t[3].Reach = Down, Down, Down
		}, nil, nil, Unavailable},
		{"an unreachable Target is not replaced", State{Step: 1, Percent: 50}, func(_ *Facts, t []Target) { t[0].Reach = Down }, []int{1}, nil, Progress},
		{"one that is not known yet is waited for", State{Step: 1, Percent: 50}, func(_ *Facts, t []Target) { t[0].had(Settled); t[1].Reach = Unsure }, nil, nil, Progress},
		{"a hold that ran out unwatched lasts until there is news", State{HoldSince: noon.Add(-day)}, func(f *Facts, t []Target) {
			t[0].had(Settled)
			f.Watching = noon
		}, nil, nil, Hold},
		{"an edit of the steps skips no hold", State{Step: 2, Percent: 5, HoldSince: noon}, func(_ *Facts, t []Target) { t[0].had(Settled) }, nil, nil, Hold},
		{"nor does it move ahead", State{Step: 1, Percent: 75}, func(f *Facts, t []Target) {
			f.Policy.Steps = []Step{{1, 0}, {50, time.Hour}, {75, 0}, {100, 0}}
			t[0].had(Settled)
			t[1].had(Settled)
			t[2].had(Settled)
		}, nil, nil, Hold},
		{"an amended revision finishes the hold", State{HoldSince: noon}.Amend(Policy{Steps: []Step{{1, time.Hour}}}), func(_ *Facts, t []Target) {
			t[3] = Target{Name: t[3].Name, Watched: true}
		}, nil, nil, Hold},
		{"and stays halted", halted.Amend(Policy{}), func(*Facts, []Target) {}, nil, nil, RolledBack},
		{"force passes approval, windows, steps and the gate", State{}, func(f *Facts, t []Target) {
			f.Policy.Manual, f.GateShut, f.Policy.Windows = true, true, []Window{{starts: []time.Duration{0}, length: time.Hour, zone: time.UTC}}
			t[2].Forced, t[3].Forced = true, true
		}, []int{2, 3}, nil, Approval},
		{"and the hold, if it is for all", State{}, func(f *Facts, t []Target) { f.Targets = t[:1]; t[0].had(Settled); t[0].Forced = true }, nil, nil, Nothing},
		{"but not a partner", State{}, func(_ *Facts, t []Target) {
			t[2].Forced, t[3].Forced, t[2].Pair, t[3].Pair = true, true, "a", "a"
		}, []int{2}, nil, Progress},
		{"nor a pause", State{}, func(f *Facts, t []Target) { f.Paused, t[2].Forced = true, true }, nil, nil, Paused},
		{"a partner that another set changes is waited for", State{}, func(_ *Facts, t []Target) { t[0].Pair, t[3].Pair, t[3].Busy = "a", "a", true }, nil, nil, Partner},
		{"the blocked go last", State{}, func(_ *Facts, t []Target) { t[0].Blocked = true }, []int{1}, nil, Progress},
		{"a release is Ready before the next", State{}, func(_ *Facts, t []Target) { t[0].had(Changing); t[0].Behind = true }, nil, nil, Progress},
		{"and then goes on", State{}, func(_ *Facts, t []Target) { t[0].had(Settled); t[0].Behind = true }, []int{0}, nil, Progress},
		{"a rollback takes the failed one of a pair first", halted, func(_ *Facts, t []Target) {
			t[0].had(Settled)
			t[1].had(Failed)
			t[0].Pair, t[1].Pair = "a", "a"
		}, nil, []int{1}, RollingBack},
		{"and waits for a partner that went away with a change", halted, func(_ *Facts, t []Target) {
			t[0].had(Settled)
			t[0].Pair, t[1].Pair, t[1].Reach, t[1].Work = "a", "a", Down, Changing
		}, nil, nil, RollingBack},
		{"it spares the forced", halted, func(_ *Facts, t []Target) { t[0].had(Settled); t[0].Forced = true }, nil, nil, RolledBack},
		{"an undo does not, even when paused", undone, func(f *Facts, t []Target) { t[0].had(Settled); t[0].Forced, f.Paused = true, true }, nil, []int{0}, RollingBack},
		{"a blind rollout does not complete", State{}, func(f *Facts, t []Target) { f.Blind, f.Targets = true, t[:1]; t[0].had(Settled) }, nil, nil, Sight},
		{"with no rollout none halts another", State{}, func(f *Facts, t []Target) { f.Policy = Policy{}; t[0].had(Failed); t[1].Reach = Down }, []int{1, 2, 3}, nil, Progress},
	} {
		f := queued(4, Step{1, time.Hour}, Step{50, time.Hour}, Step{100, 0})
		all := f.Targets
		c.arrange(&f, all)
		places := func(names []string) (places []int) {
			for _, name := range names {
				places = append(places, slices.IndexFunc(all, func(t Target) bool { return t.Name == name }))
			}
			return places
		}
		plan, _ := Next(c.state, f)
		if start, back := places(plan.Start), places(plan.Return); !slices.Equal(start, c.start) || !slices.Equal(back, c.back) || plan.Wait.For != c.wait {
			t.Errorf("%s: starts %v, returns %v and waits for %d; want %v, %v and %d", c.name, start, back, plan.Wait.For, c.start, c.back, c.wait)
		}
	}
}
