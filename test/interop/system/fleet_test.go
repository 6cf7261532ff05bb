//go:build interop && linux

package system

import (
	"flag"
	"fmt"
	"strconv"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/test/workload"
)

var (
	fleetSize   = flag.Int("devices", 1000, "the size of the fleet; a tenth of it is measured too")
	fleetLeaves = flag.Int("managed", managed*workload.LeavesPerInterface, "how many leaves of each device in the fleet are managed, from 200 to 5000")
	idleTime    = flag.Duration("idle", 5*time.Minute, "how long the fleet idles; each device is read in full once in 5m")
)

// A figure is one that should grow no faster than the work.
type figure struct {
	name  string
	value float64
}

// tenfold measures at a tenth of a size and at all of it, and compares the figures.
func tenfold(b *testing.B, of string, size int, measure func(s *site, n int) []figure) {
	var runs [][]figure
	for _, n := range []int{size / 10, size} {
		b.Run(fmt.Sprint(of, "=", n), func(b *testing.B) { runs = append(runs, measure(newSite(b), n)) })
	}
	if len(runs) == 2 {
		for i, small := range runs[0] {
			judge(fmt.Sprintf("ten times the %s: %s", of, small.name), runs[1][i].value/small.value, "x", 12)
		}
	}
}

// BenchmarkFleet takes a fleet through its first contact, a restart, idleness, drift, reconnection and a rollout.
func BenchmarkFleet(b *testing.B) { tenfold(b, "devices", *fleetSize, measureFleet) }

func measureFleet(s *site, n int) []figure {
	if *fleetLeaves < 200 || *fleetLeaves > 5000 {
		s.Fatalf("-managed %d is not from 200 to 5000", *fleetLeaves)
	}
	fleet := s.newFleet(n, *fleetLeaves/workload.LeavesPerInterface)
	o := s.startOperator()
	first := o.phase("first", n, func() {})
	first.show("first contact")
	firstPeak := o.peakRSS()
	show("  peak RSS", firstPeak, "MiB")
	o.stop()

	s.drift(0, fleet...)
	start := time.Now()
	o = s.startOperator()
	restart := o.phase("restart", n, func() {
		show("a restart, until all drift is reverted", s.reverted(0, fleet...).Sub(start).Seconds(), "s")
	})
	restart.show("  until settled")
	heap := o.liveHeap()
	show("live heap", heap, fmt.Sprintf("MiB, %.0f goroutines; peak RSS %.0f MiB", o.gauge("go_goroutines"), o.peakRSS()))

	if n == *fleetSize && *idleTime > 0 {
		idle := o.phase("idle", n, func() { time.Sleep(*idleTime) })
		judge(fmt.Sprintf("idle for %v: of one core", *idleTime), 100*idle.cpu/idle.seconds, "%", 5)
		judge("  API writes", idle.apiWrites, "", 0)
	}
	drift := o.driftAtOnce(fleet)
	reconnect := o.phase("reconnect", n, func() {
		start := time.Now()
		for _, d := range fleet {
			d.DropStreams()
			s.drift(0, d)
		}
		show("all reconnect, until all drift is reverted", s.reverted(0, fleet...).Sub(start).Seconds(), "s")
	})
	reconnect.show("  until settled")
	rollout := o.phase("rollout", n, func() { s.rollOut(fleet) })
	rollout.show("a ConfigSet's rollout")

	peak := max(firstPeak, o.peakRSS())
	judge("peak RSS", peak, "MiB", 2048)
	return []figure{
		{"live heap", heap}, {"peak RSS", peak}, {"CPU of first contact", first.cpu}, {"CPU of a restart", restart.cpu},
		{"CPU of drift", drift.cpu}, {"CPU of reconnecting", reconnect.cpu}, {"CPU of a rollout", rollout.cpu},
	}
}

// driftAtOnce has plumb's fleet and a bare client's drift in turns.
func (o *operator) driftAtOnce(fleet []*device) cost {
	const rounds = 3
	// What else a device holds costs the bare client nothing.
	twins := make([]*device, len(fleet))
	for i := range twins {
		twins[i] = o.newDevice(1)
	}
	o.startBare(twins...)
	once := func(devices []*device, port int) time.Duration {
		for _, d := range devices {
			d.HoldNotifications()
		}
		o.drift(port, devices...)
		start := time.Now()
		for _, d := range devices {
			d.ReleaseNotifications()
		}
		return o.reverted(port, devices...).Sub(start)
	}
	var plumb, bare []time.Duration
	c := o.phase("drift", len(fleet), func() {
		for round := range rounds {
			bare, plumb = append(bare, once(twins, 0)), append(plumb, once(fleet, 1+round))
			o.settle(len(fleet))
		}
	})
	show("all drift at once, until reverted", percentile(plumb, 50), fmt.Sprintf("ms; bare client %.2f ms", percentile(bare, 50)))
	judge("  against the bare client", percentile(plumb, 50)/percentile(bare, 50), "x", 3)
	c.show(fmt.Sprint("  ", rounds, " rounds, until settled"))
	return c
}

// rollOut gives each device a leaf of its own, in three steps.
func (s *site) rollOut(fleet []*device) {
	const at = "/interfaces/interface[name=eth100]/config/description"
	set := &v1alpha1.ConfigSet{ObjectMeta: named("uplink")}
	s.must(yaml.UnmarshalStrict(fmt.Appendf(nil, `{
		targetSelector: {matchLabels: {role: leaf}},
		rollout: {steps: [{percent: 5}, {percent: 25}, {percent: 100}]},
		template: {spec: {config: [{path: %q, value: "$(target.name)"}]}}}`, at), &set.Spec))
	s.create(set)
	s.await("the rollout", time.Second, func() bool {
		s.must(s.api.Get(s.Context(), client.ObjectKeyFromObject(set), set))
		return meta.IsStatusConditionTrue(set.Status.Conditions, v1alpha1.ConditionReady)
	})
	for _, d := range fleet {
		s.awaitValue(d, at, strconv.Quote(d.name))
	}
}

// BenchmarkConfigs gives one device of 100,000 leaves a Config for each interface.
func BenchmarkConfigs(b *testing.B) {
	const most, drifts = 2000, 50
	tenfold(b, "configs", most, func(s *site, n int) []figure {
		d := s.newTarget("leaf", most)
		for port := range n {
			at := fmt.Sprintf("/interfaces/interface[name=eth%d]/config", port)
			s.configure(fmt.Sprint("eth", port), d, true, item(at, `{"description": "managed", "mtu": `+intendedMTU+`}`))
		}
		o := s.startOperator()
		apply := o.phase("apply", 1, func() {})
		apply.show("applying all")
		drift := o.phase("drift", 1, func() {
			for port := range drifts {
				s.drift(port, d)
				s.reverted(port, d)
				time.Sleep(300 * time.Millisecond)
			}
		})
		show("CPU for one revert, with its status and Event", 1000*drift.cpu/drifts, "ms")
		heap := o.liveHeap()
		show("live heap", heap, "MiB")
		return []figure{{"live heap", heap}, {"CPU of applying", apply.cpu}, {"CPU of a revert", drift.cpu}}
	})
}
