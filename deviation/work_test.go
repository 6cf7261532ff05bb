package deviation_test

import (
	"fmt"
	"io"
	"runtime"
	"testing"

	"github.com/plumb-net/plumb/deviation"
)

// work is what one decision allocates.
type work struct{ objects, bytes float64 }

// tenfoldOf reports whether w is within the goal for ten times the size of small.
// A longer list has one more level of pages to copy, so bytes get more room.
func (w work) tenfoldOf(small work) bool {
	return w.objects <= 12*small.objects && w.bytes <= 14*small.bytes
}

// work decides without acting, and has check look at the plan.
func (w *world) work(check func(*deviation.Plan) bool) work {
	w.t.Helper()
	facts := w.facts()
	facts.Author = nil              // The world's prints each path.
	deviation.Decide(w.memo, facts) // Indexes are built at first use.
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	plan, _ := deviation.Decide(w.memo, facts)
	runtime.ReadMemStats(&after)
	if !check(&plan) {
		w.t.Fatalf("the plan is\n%.1000s", describe(&plan))
	}
	return work{float64(after.Mallocs - before.Mallocs), float64(after.TotalAlloc - before.TotalAlloc)}
}

func edits(n int) func(*deviation.Plan) bool {
	return func(plan *deviation.Plan) bool { return len(plan.Edits) == n }
}

// ports returns a device on which each of n Configs has taken over a port, and made a VLAN.
func ports(t *testing.T, n int, options, operation string) *world {
	w := newWorld(t, io.Discard)
	for i := range n {
		w.do(fmt.Sprintf("device set /interface[name=eth%d]/description found", i), nil)
		w.do(fmt.Sprintf("config c%d %s", i, options), portItems(i, operation, "description: good"))
	}
	w.settle()
	return w
}

func portItems(i int, operation, leaves string) []string {
	return []string{fmt.Sprintf("%s/interface[name=eth%d] {%s}", operation, i, leaves), fmt.Sprintf("/vlan[id=%d] {}", i+1)}
}

func TestConfigsThatFailAreNotTriedAgainstTheOthers(t *testing.T) {
	for _, c := range []struct {
		name, operation, leaves string
		every                   int // how many Configs there are for each that fails
		want                    deviation.ProblemKind
	}{
		{"all invalid", "", "acl-in: none", 1, deviation.Invalid},
		{"all invalid, with Replace", "replace ", "acl-in: none", 1, deviation.Invalid},
		{"half invalid", "", "acl-in: none", 2, deviation.Invalid},
		{"a tenth invalid", "", "acl-in: none", 10, deviation.Invalid},
		{"half in conflict", "", "mtu: 1600", 2, deviation.Conflict},
	} {
		refuse := func(n int, options string) work {
			w := ports(t, n, "", c.operation)
			var jumbo []string
			for i := range n {
				jumbo = append(jumbo, fmt.Sprintf("/interface[name=eth%d]/mtu 9000", i))
			}
			if c.want == deviation.Conflict {
				w.run("config jumbo", jumbo...)
			}
			for i := range n {
				leaves := "description: better"
				if i%c.every == 0 {
					leaves = c.leaves
				}
				w.do(fmt.Sprintf("config c%d %s", i, options), portItems(i, c.operation, leaves))
			}
			return w.work(func(plan *deviation.Plan) bool {
				if plan.Acts() {
					return len(plan.Edits) == n-n/c.every
				}
				return plan.Outcomes[0].Problem.Kind == c.want && (c.every == 1 || len(plan.Outcomes[1].Preview) == 1)
			})
		}
		for _, options := range []string{"", "suspend=true"} {
			if small, large := refuse(50, options), refuse(500, options); !large.tenfoldOf(small) {
				t.Errorf("%s %s: %+v for 500 Configs, and %+v for 50", c.name, options, large, small)
			}
		}
	}
}

func TestSecretsAreGatheredOnceForAllProblems(t *testing.T) {
	refuse := func(n int) work {
		w := newWorld(t, io.Discard)
		for i := range n {
			w.do(fmt.Sprintf("config c%d", i), []string{
				fmt.Sprintf("/interface[name=eth%d]/acl-in none", i),
				fmt.Sprintf("/interface[name=eth%d]/description secret:hush-%[1]d-%[1]d-%[1]d", i),
			})
		}
		return w.work(func(plan *deviation.Plan) bool {
			return !plan.Acts() && plan.Outcomes[n-1].Problem.Kind == deviation.Invalid
		})
	}
	if small, large := refuse(50), refuse(500); !large.tenfoldOf(small) {
		t.Errorf("%+v for 500 Configs, and %+v for 50", large, small)
	}
}

func TestARefusedTransactionIsHalvedInOneTry(t *testing.T) {
	halve := func(n int) work {
		w := newWorld(t, io.Discard)
		w.run("config a", "/vlan "+vlans(n, "good"))
		w.do("device set /vlan "+vlans(n, "bad"), nil)
		w.history.Refused(w.decide(), "no", w.now)
		return w.work(edits(n / 2))
	}
	if small, large := halve(200), halve(2000); !large.tenfoldOf(small) {
		t.Errorf("%+v for 2,000 reverts, and %+v for 200", large, small)
	}
}

func TestOneChangeAllocatesNothingForEachOtherConfig(t *testing.T) {
	measure := func(n int) map[string]work {
		w, all := ports(t, n, "revertive=false", ""), map[string]work{}
		w.do("config c1", portItems(1, "", "description: better"))
		all["changing one"] = w.work(edits(1))
		w.carryOut(w.decide())
		all["the decision after that"] = w.work(edits(0))
		for i := range n {
			w.do(fmt.Sprintf("device set /interface[name=eth%d]/description drifted", i), nil)
		}
		w.run("config c2 revertive=true")
		w.do("device set /interface[name=eth2]/description drifted", nil)
		// Each Outcome has a slice of what is accepted.
		all["reverting one"] = work{objects: w.work(edits(1)).objects - float64(n)}
		return all
	}
	small := measure(100)
	for step, large := range measure(1000) {
		if large.objects > 1.5*small[step].objects {
			t.Errorf("%s: %v allocations among 1,000 Configs, and %v among 100", step, large.objects, small[step].objects)
		}
	}
}

func TestChangeThatMakesNoEntryCopiesNoTable(t *testing.T) {
	change := func(n int) work {
		w := newWorld(t, io.Discard)
		w.run("config a", "/vlan "+vlans(n, "good"))
		w.run("config b", "/system/hostname old")
		w.do("config b", []string{"/system/hostname new"})
		return w.work(edits(1))
	}
	if small, large := change(40), change(4000); large.bytes > 1.2*small.bytes {
		t.Errorf("%+v beside 4,000 entries, and %+v beside 40", large, small)
	}
}

func TestOneMoreDeviationAllocatesNothingForEachOther(t *testing.T) {
	accept := func(n int) work {
		w := newWorld(t, io.Discard)
		w.run("config a revertive=false", "/vlan "+vlans(n, "good"))
		w.run("device set /vlan " + vlans(n-1, "bad"))
		w.do(fmt.Sprintf("device set /vlan[id=%d]/name bad", n), nil)
		return w.work(func(plan *deviation.Plan) bool { return len(plan.Outcomes[0].Accepted) == n })
	}
	// The plan lists them all, which takes some 200 bytes for each.
	if small, large := accept(40), accept(4000); large.objects > 1.5*small.objects || large.bytes > 300*4000 {
		t.Errorf("%+v beside 4,000 deviations, and %+v beside 40", large, small)
	}
}

func TestNewEntryIsWrittenWhole(t *testing.T) {
	apply := func(leaves string) work {
		w := newWorld(t, io.Discard)
		var items []string
		for i := range 200 {
			items = append(items, fmt.Sprintf("/interface[name=eth%d] {%s}", i, leaves))
		}
		w.do("config a", items)
		return w.work(edits(200))
	}
	if one, four := apply("mtu: 9000"), apply("mtu: 9000, description: x, enabled: false, speed: speed-1g"); four.bytes > 1.2*one.bytes {
		t.Errorf("%+v for entries of four leaves, and %+v for entries of one", four, one)
	}
}
