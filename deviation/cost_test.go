package deviation_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/plumb-net/plumb/deviation"
)

func TestTenTimesTheConfigsCostAtMostTwelveTimesAsMuch(t *testing.T) {
	allocations := func(n int) map[string]float64 {
		w, counts := newWorld(t, io.Discard), map[string]float64{}
		count := func(step string, edits int) {
			facts := w.facts()
			counts[step] = testing.AllocsPerRun(1, func() {
				if plan, _ := deviation.Decide(w.memo, facts); len(plan.Edits) != edits {
					t.Fatalf("%s: %d edits, want %d", step, len(plan.Edits), edits)
				}
			})
			w.settle()
		}
		each := func(do func(id int)) {
			for i := range n {
				do(i + 1)
			}
		}
		each(func(id int) {
			w.do(fmt.Sprintf("config c%d revertive=true", id), []string{fmt.Sprintf("/vlan[id=%d]/name good", id)})
		})
		count("applying all", n)
		w.do("config c1 revertive=true", []string{"/vlan[id=1]/name better"})
		count("changing one", 1)
		each(func(id int) { w.do(fmt.Sprintf("device set /vlan[id=%d]/name bad", id), nil) })
		count("reverting all", n)
		each(func(id int) { w.do(fmt.Sprintf("delete c%d", id), nil) })
		count("deleting all", n)
		return counts
	}
	small := allocations(50)
	for step, large := range allocations(500) {
		if large > 12*small[step] {
			t.Errorf("%s: %v allocations for 500 Configs, and %v for 50", step, large, small[step])
		}
	}
}
