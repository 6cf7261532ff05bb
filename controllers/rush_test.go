package controllers

import (
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/plumb-net/plumb/dataserver"
)

func TestReportsWaitOnlyWhileManyDevicesAreReverted(t *testing.T) {
	for name, c := range map[string]struct {
		devices, reverts int
		spacing          time.Duration
		least, most      time.Duration // of the longest wait
	}{
		"one device, again and again": {1, 1000, time.Millisecond, 0, 0},
		"a trickle over the fleet":    {1000, 1000, 30 * time.Millisecond, 0, 0},
		"a burst":                     {1000, 1000, time.Millisecond, 900 * time.Millisecond, time.Second + 2*rushWindow},
		"a burst that does not end":   {1000, 20_000, time.Millisecond, time.Second, longestRush + rushWindow},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var r rush
				var reports atomic.Int64
				waits := make([]time.Duration, c.reverts)
				for i := range waits {
					start := time.Now()
					r.reverted(dataserver.ID{Name: strconv.Itoa(i % c.devices)})
					r.after(func() { waits[i] = time.Since(start); reports.Add(1) })
					time.Sleep(c.spacing)
				}
				time.Sleep(time.Minute)
				if got := int(reports.Load()); got != c.reverts {
					t.Fatalf("%d reverts gave %d reports", c.reverts, got)
				}
				var longest time.Duration
				for _, wait := range waits {
					longest = max(longest, wait)
				}
				if longest < c.least || longest > c.most {
					t.Errorf("a report waited %v, want %v to %v", longest, c.least, c.most)
				}
			})
		})
	}
}
