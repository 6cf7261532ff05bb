package workload

import (
	"runtime"
	"testing"
	"time"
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
	start := CPUTime()
	// The batches grow, so that short work does not measure the clock.
	for batch := 1; CPUTime()-start < turn; batch += 1 + batch/4 {
		for range batch {
			work()
		}
		c.runs += batch
	}
	c.cpu += CPUTime() - start
	runtime.ReadMemStats(&after)
	c.bytes += after.TotalAlloc - before.TotalAlloc
}

func (c cost) timeEach() float64  { return float64(c.cpu) / float64(c.runs) }
func (c cost) bytesEach() float64 { return float64(c.bytes) / float64(c.runs) }

// Compare runs work and reference in turns, and reports the CPU time of work,
// its ratio to the reference's under the name unit, and the goal, if there is one.
func Compare(b *testing.B, unit string, goal float64, work, reference func()) {
	compare(b, unit, goal, work, reference)
}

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

// Tenfold reports how the cost of what prepare returns grows from 200 of something to 2,000.
func Tenfold(b *testing.B, prepare func(n int) func()) {
	more, less := compare(b, "x-time", 12, prepare(2000), prepare(200))
	b.ReportMetric(more.bytesEach()/less.bytesEach(), "x-bytes")
}
