//go:build interop && linux

package system

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// BenchmarkRevert times drift until its revert reaches the device, with plumb and a bare client taking turns.
func BenchmarkRevert(b *testing.B) {
	const ports = interfaces - managed
	s := newSite(b)
	d, twin := s.newTarget("leaf", interfaces), s.newDevice(interfaces)
	items := []v1alpha1.ConfigItem{firstPorts(managed)}
	for port := range ports {
		items = append(items, item(mtu(managed+port), intendedMTU))
	}
	s.configure(d.name, d, true, items...)
	s.startBare(twin)
	o := s.startOperator()
	o.settle(1)

	once := func(d *device, port int) time.Duration {
		// At this pace, a port's turn comes when its last revert is over a minute old.
		time.Sleep(200 * time.Millisecond)
		start := time.Now()
		s.drift(port, d)
		return s.reverted(port, d).Sub(start)
	}
	compare := func(what string, plumb, bare []time.Duration, p int) {
		show(fmt.Sprintf("%s, p%d", what, p), percentile(plumb, p), fmt.Sprintf("ms; bare client %.2f ms", percentile(bare, p)))
		judge("  against the bare client", percentile(plumb, p)/percentile(bare, p), "x", 3)
	}
	var first, again, bare []time.Duration
	c := o.phase("revert", 1, func() {
		for i := range 2 * ports {
			first, bare = append(first, once(d, managed+i%ports)), append(bare, once(twin, 0))
		}
		// A notification about what plumb has just written may be an old one, so plumb reads before it reverts.
		for i := range ports / 4 {
			again, bare = append(again, once(d, interfaces-1-i)), append(bare, once(twin, 0))
		}
	})
	compare("drift to reverted", first, bare, 50)
	compare("drift to reverted", first, bare, 99)
	compare("the same leaf again within a minute", again, bare, 50)
	c.show(fmt.Sprint(len(first)+len(again), " reverts"))
}

// BenchmarkDeviation times drift until a watch shows its Deviation, and a
// rejection until its revert reaches the device. In turn with these, it times a
// write of a Deviation that plumb does not serve, until the same watch shows that.
func BenchmarkDeviation(b *testing.B) {
	const (
		samples  = 50
		batching = 100 // ms
	)
	s := newSite(b)
	d := s.newTarget("leaf", interfaces)
	s.configure(d.name, d, false, firstPorts(managed))
	other := &v1alpha1.Deviation{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "other"},
		Spec:       v1alpha1.DeviationSpec{TargetName: "other", Deviations: map[string]v1alpha1.DeviationEntry{mtu(0): {Reason: v1alpha1.DeviationUnmanaged}}},
	}
	s.create(other)
	o := s.startOperator()
	o.settle(1)
	w, err := s.api.Watch(s.Context(), &v1alpha1.DeviationList{})
	s.must(err)
	defer w.Stop()

	var visible, rejected, write []time.Duration
	c := o.phase("deviation", 1, func() {
		for i := range samples {
			port, start := i%managed, time.Now()
			s.patch(other, `{"metadata": {"labels": {"sample": "%d"}}}`, i)
			s.awaitEvent(w, func(_ watch.EventType, seen *v1alpha1.Deviation) bool {
				return seen.ResourceVersion == other.ResourceVersion
			})
			write, start = append(write, time.Since(start)), time.Now()

			s.drift(port, d)
			s.awaitEvent(w, func(_ watch.EventType, seen *v1alpha1.Deviation) bool {
				return seen.Spec.Deviations[mtu(port)].Value != nil
			})
			visible = append(visible, time.Since(start))

			time.Sleep(200 * time.Millisecond)
			start = time.Now()
			s.reject(d.name, mtu(port))
			rejected = append(rejected, s.reverted(port, d).Sub(start))
			s.awaitEvent(w, func(what watch.EventType, _ *v1alpha1.Deviation) bool { return what == watch.Deleted })
			time.Sleep(200 * time.Millisecond)
		}
	})
	for _, p := range []int{50, 99} {
		goal := batching + 5*percentile(write, p)
		show(fmt.Sprintf("an API write and its watch event, p%d", p), percentile(write, p), "ms")
		judge("  drift to a visible Deviation", percentile(visible, p), "ms", goal)
		judge("  rejection to reverted", percentile(rejected, p), "ms", goal)
	}
	c.show(fmt.Sprint(samples, " of each"))
}

func (s *site) reject(config, path string) {
	s.Helper()
	s.patch(&v1alpha1.Deviation{ObjectMeta: named(config)}, `{"spec": {"deviations": {%q: null}}}`, path)
}

func (s *site) awaitEvent(w watch.Interface, wanted func(watch.EventType, *v1alpha1.Deviation) bool) {
	s.Helper()
	for deadline := time.After(patience); ; {
		select {
		case e := <-w.ResultChan():
			seen, ok := e.Object.(*v1alpha1.Deviation)
			if !ok {
				s.Fatalf("the watch has ended: %v", e.Object)
			}
			if wanted(e.Type, seen) {
				return
			}
		case <-deadline:
			s.Fatal("waited in vain for a Deviation")
		}
	}
}
