package controllers

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/plumb-net/plumb/test/simulation/device"
	"github.com/plumb-net/plumb/test/simulation/history"
)

var (
	seedCount    = flag.Uint64("seeds", 500, "how many histories to simulate")
	firstSeed    = flag.Uint64("first-seed", 1, "the seed of the first history")
	onlySeed     = flag.Uint64("seed", 0, "simulate the history of this seed alone")
	mostFailures = flag.Int("failures", 1, "stop the simulation after this many histories fail")
)

// seedsForAll is how many histories it takes for every step and fault to fire.
const seedsForAll = 500

// onceFailed holds the seeds whose histories have shown a fault, in plumb or in the model.
var onceFailed = []uint64{
	2300, 3056, 3731, 3954, 3983, 4412, 4494, 5005, 5017, 5229, 5345, 5438, 5638, 5774, 5916, 5980, 6972, 10878, 12447, 12653,
	12865, 13228, 13948, 14806, 14808, 14820, 14943, 15181, 16403, 18139, 18859, 19084, 20055, 20779, 25121, 27145, 29346, 33746,
	34412, 36271, 36318, 36984, 38973, 39185, 40212, 40801, 43707, 46191, 47271, 48846, 50171, 50214, 59644, 63238,
	69774, 74151, 75870, 77563, 78286, 79295, 83888, 86442, 704617, 710264, 716826, 724442, 732791, 757305,
}

// TestSimulation runs the controllers, the data server and a device through
// seeded histories, and checks them against the reference model.
func TestSimulation(t *testing.T) {
	// The live heap is small, so the collector would otherwise take a fifth of the time.
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	// The goroutines take turns, so a second thread would only spin.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	first, count := *firstSeed, *seedCount
	if *onlySeed != 0 {
		first, count = *onlySeed, 1
	}
	fired, failures := map[string]int{}, 0
	for seed := first; seed < first+count && failures < *mostFailures; seed++ {
		if !passes(t, seed, fired) {
			failures++
		}
	}
	if failures > 0 || count < seedsForAll {
		return
	}
	for _, name := range mustFire() {
		if fired[name] == 0 {
			t.Errorf("%q never fired", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fired)) {
		t.Logf("%7d %s", fired[name], name)
	}
}

func TestSimulationOfSeedsThatOnceFailed(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, seed := range onceFailed {
		passes(t, seed, map[string]int{})
	}
}

// passes simulates the history of a seed, and fails the test with its story if it breaks a rule.
func passes(t *testing.T, seed uint64, fired map[string]int) bool {
	h := history.Generate(seed)
	w := simulate(t, h, fired)
	if w.failure != nil {
		t.Errorf("seed %d fails; to run it alone: go test ./controllers -run 'TestSimulation$' -seed %[1]d\n%s", seed, shrunk(t, h, w))
	}
	return w.failure == nil
}

func mustFire() []string {
	names := []string{
		device.Dropped, device.Delayed, device.Repeated, device.Polled, device.LostReply, device.LostWrite, device.Refused,
		firedStalePass, firedOlderConfig, firedOutage, firedLostAPIReply, firedConflict, firedRejectWhileDown, firedConfigLost, firedRoundTrip,
		firedDelete + "Delete", firedDelete + "Orphan", firedDelete + "KeepDeviations",
		firedListed + "Changed", firedListed + "Missing", firedListed + "Extra", firedListed + "Unmanaged",
	}
	for _, kind := range history.Kinds() {
		names = append(names, firedStep+string(kind))
	}
	for _, write := range history.Writes {
		names = append(names, "crash before "+write, "crash after "+write)
	}
	for _, cause := range eventReasons {
		names = append(names, firedEvent+cause.reason)
	}
	return names
}

// simulate plays a history in fake time, and counts in fired what takes effect.
func simulate(t *testing.T, h history.History, fired map[string]int) (w *world) {
	synctest.Test(t, func(*testing.T) {
		w = newWorld(h, fired)
		defer w.stop()
		w.play(h)
	})
	return w
}

// shrunk tells the shortest story that it finds in a history that fails.
func shrunk(t *testing.T, h history.History, failed *world) string {
	h = history.Shrink(h, func(h history.History) bool {
		w := simulate(t, h, map[string]int{})
		if w.failure != nil {
			failed = w
		}
		return w.failure != nil
	})
	return fmt.Sprintf("%v\n%s\nFAILURE: %v", h, strings.Join(failed.story, "\n"), failed.failure)
}
