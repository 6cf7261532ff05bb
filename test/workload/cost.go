package workload

import (
	"runtime"
	"syscall"
	"time"
)

// CPUTime returns the CPU time that the process has used, the collector's included.
// Unlike the time on the clock, it hardly depends on what else the machine does.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err) // It fails only for a bad argument.
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// HeapKept returns how many bytes of heap the result of load keeps alive.
func HeapKept(load func() any) float64 {
	before := liveHeap()
	result := load()
	defer runtime.KeepAlive(result)
	defer runtime.KeepAlive(load)
	return liveHeap() - before
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
