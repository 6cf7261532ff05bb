//go:build interop && linux

package ha

import (
	"errors"
	"slices"
	"syscall"
	"testing"
	"time"
)

// BenchmarkFailover measures, with the default timings, how long it takes from
// a signal to the leader until its successor has reverted drift on every device.
func BenchmarkFailover(b *testing.B) {
	b.Run("kill", func(b *testing.B) { failover(b, syscall.SIGKILL) })
	b.Run("stop", func(b *testing.B) { failover(b, syscall.SIGTERM) })
}

func failover(b *testing.B, signal syscall.Signal) {
	s := newSite(b)
	s.grantRights()
	f := newFleet(s)
	s.start("")
	f.settle()
	f.keepDrifting()
	var (
		old   *replica
		times []time.Duration
	)
	for b.Loop() {
		s.start("")
		// The standby is to have watched the Lease for a while, and the signal to fall anywhere between two renewals.
		time.Sleep(5*time.Second + time.Duration(len(times))*700*time.Millisecond%(2*time.Second))
		old = s.leader("", old)
		start := time.Now()
		s.signal(old, signal)
		<-old.ended
		f.driftAll()
		var took time.Duration
		for _, d := range f.devices {
			s.await("a write to "+d.name, func() error {
				for _, w := range d.writesSince(start) {
					if w.replica != old {
						took = max(took, w.at.Sub(start))
						return nil
					}
				}
				return errors.New("none has come")
			})
		}
		times = append(times, took)
		f.settle()
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[0].Seconds(), "s-min")
	b.ReportMetric(times[len(times)/2].Seconds(), "s-median")
	b.ReportMetric(times[len(times)-1].Seconds(), "s-max")
}
