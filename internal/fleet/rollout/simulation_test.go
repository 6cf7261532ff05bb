package rollout

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

// A world is a fleet under one revision. It carries out plans, and checks each
// start against the limits in its own terms, before it makes it.
type world struct {
	*testing.T
	rand   *rand.Rand
	facts  Facts
	stored []byte // the State, as it survives a restart
	made   int
	seen   map[string]int

	faulty     bool // whether devices may fail
	failed     bool
	lastChange time.Time // when a Target was last seen to be changing
	starts     []time.Time
}

func newWorld(t *testing.T, seed uint64, seen map[string]int) *world {
	w := &world{T: t, rand: rand.New(rand.NewPCG(seed, 0)), stored: []byte("{}"), seen: seen, faulty: seed%3 == 0}
	w.facts = Facts{Now: time.Date(2026, 3, 27, 12, 0, 0, 0, time.UTC), Salt: fmt.Sprint(seed)}
	w.facts.Policy = Policy{Staged: true, RollBack: seed%2 == 0, Manual: seed%5 == 0}
	if seed%4 == 1 {
		w.facts.Policy.SpreadOver = 100 * time.Second
	} else {
		w.facts.Policy.Steps = []Step{{1 + w.rand.IntN(5), time.Hour}, {10 + w.rand.IntN(40), 2 * time.Hour}, {100, 0}}
	}
	if seed%2 == 1 {
		w.facts.Policy.Windows = []Window{window(t, nil, "22:00", 5*time.Hour, "Europe/Brussels")}
	}
	for range 1000 {
		w.add()
	}
	return w
}

func (w *world) add() {
	t := Target{Name: fmt.Sprint("leaf", w.made), Behind: true}
	if w.made%10 < 8 {
		t.Pair = fmt.Sprint("pair", w.made/2)
	}
	w.made++
	w.facts.Targets = append(w.facts.Targets, t)
}

func (w *world) chance(in int) bool { return w.rand.IntN(in) == 0 }

// pass lets time go by, in which anything may happen unless it is calm.
func (w *world) pass(calm bool, until time.Time) {
	f := &w.facts
	if f.Now = f.Now.Add(time.Second); until.After(f.Now) && w.chance(4) {
		f.Now = until
	} else if w.chance(10) {
		f.Now = f.Now.Add(40 * time.Minute)
	}
	f.Paused, f.GateShut = !calm && w.chance(15), !calm && w.chance(15)
	f.Approved = f.Approved || w.chance(5)
	for i := range f.Targets {
		switch t := &f.Targets[i]; {
		case t.Work == Changing && w.faulty && t.Watched && w.chance(100):
			t.Work, w.failed = Failed, true
		case t.Work == Changing && !w.chance(8):
			t.Work, w.lastChange = Settled, f.Now
		case t.Reach != Up && (calm || w.chance(20)):
			t.Reach = Up
		case !calm && !t.Started && w.chance(1000):
			t.Reach = Down
		}
	}
	for !calm && w.chance(4) {
		i := w.rand.IntN(len(f.Targets))
		f.Targets = slices.Delete(f.Targets, i, i+1)
		w.failed = w.failed && (w.state().Halt != nil || w.count(func(t Target) bool { return t.Work == Failed }) > 0)
		w.seen["gone"]++
	}
	for !calm && w.chance(4) {
		w.add()
	}
}

func (w *world) state() (s State) {
	if err := json.Unmarshal(w.stored, &s); err != nil {
		w.Fatal(err)
	}
	return s
}

func (w *world) count(holds func(Target) bool) (n int) {
	for _, t := range w.facts.Targets {
		if holds(t) {
			n++
		}
	}
	return n
}

func (w *world) target(name string) *Target {
	return &w.facts.Targets[slices.IndexFunc(w.facts.Targets, func(t Target) bool { return t.Name == name })]
}

func (w *world) operate(calm bool) Wait {
	before := w.state()
	plan, after := Next(before, w.facts)
	w.checkStep(before, after)
	w.stored, _ = json.Marshal(after)

	crash := !calm && len(plan.Start) > 0 && w.chance(3)
	done := len(plan.Start)
	if crash {
		done = w.rand.IntN(done)
	}
	for _, name := range plan.Start[:done] {
		w.start(w.target(name), after)
	}
	for _, name := range plan.Return {
		t := w.target(name)
		w.checkPair(t)
		*t = Target{Name: t.Name, Pair: t.Pair, Behind: true, Work: Changing}
		w.seen["returned"]++
	}
	if crash {
		w.facts.Watching = w.facts.Now
		w.rand.Shuffle(len(w.facts.Targets), reflect.Swapper(w.facts.Targets))
		if again, _ := Next(w.state(), w.facts); w.facts.Policy.SpreadOver == 0 && !slices.Equal(again.Start, plan.Start[done:]) {
			w.Fatalf("before the restart %v were still to start, and after it %v", plan.Start[done:], again.Start)
		}
		w.seen["restarted"]++
	}
	w.seen[fmt.Sprint("wait ", plan.Wait.For)]++
	return plan.Wait
}

func (w *world) checkStep(before, after State) {
	if after.Step == before.Step {
		return
	}
	if w.count(func(t Target) bool { return t.Started && t.Work != Settled }) > 0 {
		w.Fatalf("step %d ended with a Target that is not Ready", before.Step)
	}
	if held := w.facts.Now.Sub(w.lastChange); held < w.facts.Policy.Steps[before.Step].Hold || after.Step != before.Step+1 {
		w.Fatalf("step %d gave way to %d after a hold of %v", before.Step, after.Step, held)
	}
}

func (w *world) checkPair(t *Target) {
	if t.Pair != "" && w.count(func(o Target) bool { return o.Pair == t.Pair && o.Name != t.Name && o.Work == Changing }) > 0 {
		w.Fatalf("%s changes together with its partner", t.Name)
	}
}

func (w *world) start(t *Target, s State) {
	f := w.facts
	w.checkPair(t)
	brussels, _ := time.LoadLocation("Europe/Brussels")
	switch hour := f.Now.In(brussels).Hour(); {
	case len(f.Policy.Windows) > 0 && hour >= 3 && hour < 22:
		w.Fatalf("%s starts at %v, outside the window", t.Name, f.Now)
	case f.Paused, f.GateShut, f.Policy.Manual && !f.Approved, t.Reach != Up, w.failed && !s.Complete:
		w.Fatalf("%+v starts, with paused %v, gate shut %v, approved %v and a failure %v", *t, f.Paused, f.GateShut, f.Approved, w.failed)
	}
	t.Behind, t.Started, t.Watched, t.Returnable, t.Work = false, true, true, true, Changing
	if w.starts = append(w.starts, f.Now); f.Policy.SpreadOver > 0 {
		// That is ten a second, and one second may be made up for.
		if n := len(w.starts) - 35; n >= 0 && f.Now.Sub(w.starts[n]) < 2*time.Second {
			w.Fatalf("35 Targets start within %v", f.Now.Sub(w.starts[n]))
		}
		return
	}
	started, percent := w.count(func(t Target) bool { return t.Started }), f.Policy.Steps[s.Step].Percent
	if 100*started > percent*len(f.Targets) && !s.Complete {
		w.Fatalf("%d of %d Targets have started in a step of %d%%", started, len(f.Targets), percent)
	}
}

func TestAThousandTargetsKeepToTheLimits(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWorld(t, seed, seen)
			var wait Wait
			for i := 0; ; i++ {
				calm := i >= 120
				w.pass(calm, wait.Until)
				if wait = w.operate(calm); calm && (wait.For == Nothing || wait.For == Halted || wait.For == RolledBack) {
					break
				}
				if i == 2000 {
					t.Fatalf("it still waits: %+v", wait)
				}
			}
			switch started := w.count(func(t Target) bool { return t.Started }); {
			case wait.For == RolledBack && started > 0:
				t.Errorf("it is rolled back, and %d Targets have the change", started)
			case wait.For == Nothing && w.count(func(t Target) bool { return t.Behind }) > w.count(func(t Target) bool { return t.Work == Failed }):
				t.Errorf("it is complete, with only %d Targets", started)
			case wait.For != Nothing && !w.failed:
				t.Errorf("it has halted with no failure")
			}
		})
	}
	want := []string{"gone", "returned", "restarted"}
	for _, cause := range []Cause{Nothing, Progress, Hold, Spread, Closed, Gate, Approval, Paused, Halted, RollingBack, RolledBack} {
		want = append(want, fmt.Sprint("wait ", cause))
	}
	for _, event := range want {
		if seen[event] == 0 {
			t.Errorf("no seed came to %q", event)
		}
	}
}

func TestEveryTargetGoesFirstAboutEquallyOften(t *testing.T) {
	const targets, revisions = 1000, 1000
	f := Facts{Policy: Policy{Staged: true, Steps: []Step{{5, 0}, {100, 0}}}}
	for i := range targets {
		f.Targets = append(f.Targets, Target{Name: fmt.Sprint("leaf", i), Behind: true})
	}
	early := map[string]float64{}
	for i := range revisions {
		f.Salt = fmt.Sprint(i)
		plan, _ := Next(State{}, f)
		for _, name := range plan.Start {
			early[name]++
		}
	}
	// Each is in the first wave 50 times, give or take 6.9. The sum is then chi-squared: 999, give or take 45.
	mean, variance, sum := revisions*0.05, revisions*0.05*0.95, 0.0
	for _, target := range f.Targets {
		off := early[target.Name] - mean
		if sum += off * off / variance; math.Abs(off) > 5*math.Sqrt(variance) {
			t.Errorf("%s was in the first wave %v times", target.Name, early[target.Name])
		}
	}
	if math.Abs(sum-targets) > 4*45 {
		t.Errorf("chi-squared is %.0f", sum)
	}
}
