//go:build interop

package engine_test

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/plumb-net/plumb/test/workload"
)

// turn is the least CPU time that work runs for at a stretch. It is long enough
// for the collector's share to fall on the work that made the garbage.
const turn = 200 * time.Millisecond

// A cost is what some runs of one piece of work took together.
type cost struct {
	runs  int
	cpu   time.Duration
	bytes uint64 // allocated
}

func (c *cost) takeTurn(work func()) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := workload.CPUTime()
	// The batches grow, so that short work does not measure the clock.
	for batch := 1; workload.CPUTime()-start < turn; batch += 1 + batch/4 {
		for range batch {
			work()
		}
		c.runs += batch
	}
	c.cpu += workload.CPUTime() - start
	runtime.ReadMemStats(&after)
	c.bytes += after.TotalAlloc - before.TotalAlloc
}

func (c cost) timeEach() float64  { return float64(c.cpu) / float64(c.runs) }
func (c cost) bytesEach() float64 { return float64(c.bytes) / float64(c.runs) }

// compare runs work and reference in turns, and reports the CPU time of work,
// its ratio to the reference's under the name unit, and the goal, if there is one.
func compare(b *testing.B, unit string, goal float64, work, reference func()) (ofWork, ofReference cost) {
	work() // Models unfold, and their expressions compile, at first use.
	runtime.GC()
	for b.Loop() {
		ofWork.takeTurn(work)
		ofReference.takeTurn(reference)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ofWork.timeEach()/float64(time.Millisecond), "cpu-ms")
	b.ReportMetric(ofWork.timeEach()/ofReference.timeEach(), unit)
	if goal > 0 {
		b.ReportMetric(goal, unit+"-goal")
	}
	return ofWork, ofReference
}

// tenfold reports how the cost of what prepare returns grows from the medium size to the large.
func tenfold(b *testing.B, prepare func(n int) func()) {
	more, less := compare(b, "x-time", 12, prepare(large), prepare(medium))
	b.ReportMetric(more.bytesEach()/less.bytesEach(), "x-bytes")
}

// peakMiB returns the most memory that the process has from the system while work runs.
func peakMiB(work func()) float64 {
	debug.FreeOSMemory()
	var (
		peak    uint64
		sampler sync.WaitGroup
	)
	done := make(chan struct{})
	sampler.Go(func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for running := true; running; {
			select {
			case <-done:
				running = false
			case <-time.After(5 * time.Millisecond):
			}
			metrics.Read(samples)
			peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
		}
	})
	work()
	close(done)
	sampler.Wait()
	return float64(peak) / (1 << 20)
}
