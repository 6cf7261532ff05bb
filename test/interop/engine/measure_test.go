//go:build interop

package engine_test

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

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
