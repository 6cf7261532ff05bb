//go:build interop && linux

package system

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/test/workload"
)

var soakTime = flag.Duration("soak", 20*time.Minute, "how long the soak lasts")

// BenchmarkSoak keeps up drift, rejections and reconnections, and fails unless memory and goroutines stay flat.
func BenchmarkSoak(b *testing.B) {
	const (
		devices, samples = 50, 40
		spacing          = 200 * time.Millisecond
		lenientPort      = interfaces - 1
	)
	s := newSite(b)
	fleet := s.newFleet(devices, managed)
	for _, d := range fleet {
		s.configure(d.name+"-lenient", d, false, item(mtu(lenientPort), intendedMTU))
	}
	o := s.startOperator()
	o.settle(devices)
	o.fillHistories(fleet)

	var heap, goroutines []float64
	step, start, tick := 0, time.Now(), time.Tick(spacing)
	for sample := range samples {
		for ; time.Since(start) < *soakTime*time.Duration(sample+1)/samples; step++ {
			<-tick
			round, d := step/devices, fleet[step%devices]
			// Each device does each of these every tenth round.
			switch (step + round) % 10 {
			case 0:
				d.DropStreams()
			case 5:
				s.driftAndReject(d, d.name+"-lenient", lenientPort)
			}
			s.drift(round%managed, d)
			s.reverted(round%managed, d)
		}
		heap, goroutines = append(heap, o.liveHeap()), append(goroutines, o.gauge("go_goroutines"))
		show(fmt.Sprintf("after %v and %d reverts", time.Since(start).Round(time.Second), step), heap[sample], fmt.Sprintf("MiB, %.0f goroutines", goroutines[sample]))
	}
	o.wantOneTerm()
	s.wantFlat("live heap", heap, 5)
	s.wantFlat("goroutines", goroutines, 2)
}

// fillHistories has more paths reverted than the operator keeps audit records of, so that those grow no more.
func (o *operator) fillHistories(fleet []*device) {
	const last = "/interfaces/interface[name=eth0]/config/description"
	drifted := strings.ReplaceAll(string(workload.JSON(managed)), `"description":"`, `"description":"old `)
	for range 3 {
		for _, d := range fleet {
			o.must(d.Merge("/", drifted))
			o.awaitValue(d, last, `"port 0"`)
		}
	}
	o.settle(len(fleet))
}

func (s *site) driftAndReject(d *device, config string, port int) {
	s.drift(port, d)
	s.await("a Deviation", 50*time.Millisecond, func() bool {
		seen := &v1alpha1.Deviation{ObjectMeta: named(config)}
		s.must(client.IgnoreNotFound(s.api.Get(s.Context(), client.ObjectKeyFromObject(seen), seen)))
		return len(seen.Spec.Deviations) > 0
	})
	s.reject(config, mtu(port))
	s.reverted(port, d)
}

// wantFlat compares the median of the last quarter with that of the second. In the first, caches fill.
func (s *site) wantFlat(what string, samples []float64, percent float64) {
	quarter := len(samples) / 4
	median := func(from int) float64 { return slices.Sorted(slices.Values(samples[from : from+quarter]))[quarter/2] }
	growth := 100 * (median(3*quarter)/median(quarter) - 1)
	if judge("growth of "+what, growth, "%", percent); growth > percent {
		s.Errorf("%s grew by %.1f%%", what, growth)
	}
}
