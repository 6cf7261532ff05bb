//go:build interop

package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/test/workload"
)

// BenchmarkOneLeaf decides, validates and writes the revert of one leaf, at 100k leaves against 1k.
func BenchmarkOneLeaf(b *testing.B) {
	revert := func(d device, p string) func() {
		d = d.drifted("1600", p)
		return func() { d.settle(1) }
	}
	b.Run("openconfig", func(b *testing.B) {
		at := func(n int) func() { return revert(oneConfig(b, n, deviation.Revert).applied(n), workload.DriftPath(n)) }
		workload.Compare(b, "x-1k", 2, at(large), at(small))
	})
	b.Run("srlinux", func(b *testing.B) {
		root := srlinux(b)
		at := func(n int) func() {
			return revert(newDevice(b, root, deviation.Revert, whole(srlinuxJSON(n))).applied(n+1), "/interface[name=ethernet-1/10]/mtu")
		}
		workload.Compare(b, "x-1k", 2, at(large), at(small))
	})
}

// oneConfig returns an empty device with one Config for n interfaces.
func oneConfig(b *testing.B, n int, action deviation.Action) device {
	return newDevice(b, openconfig(b), action, whole(workload.JSON(n)))
}

// manyConfigs returns an empty device with a Config for each of n interfaces.
func manyConfigs(b *testing.B, n int, action deviation.Action) device {
	root := openconfig(b)
	return newDevice(b, root, action, entries(decode(b, root, workload.JSON(n)), parse(b, root, "/interfaces/interface"))...)
}

func everyMTU(n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprintf("/interfaces/interface[name=eth%d]/config/mtu", i))
	}
	return paths
}

// withoutType makes Config i invalid, by dropping a mandatory leaf of the interface i.
func withoutType(d device, i int) device {
	p := parse(d.b, d.Root, fmt.Sprintf("/interfaces/interface[name=eth%d]/config/type", i))
	return d.edited(i, func(t tree.Node) tree.Node { return t.Delete(p) })
}

// withOtherMTU changes one leaf of Config i.
func withOtherMTU(d device, i int) device {
	p := parse(d.b, d.Root, fmt.Sprintf("/interfaces/interface[name=eth%d]/config/mtu", i))
	return d.edited(i, func(t tree.Node) tree.Node { return t.Set(p, tree.NewLeaf(p.Last().Node, "1600")) })
}

// A scenario prepares work on n interfaces, which start gives to an empty device.
type scenario struct {
	name    string
	prepare func(b *testing.B, n int, start func(deviation.Action) device) func()
}

var scenarios = []scenario{
	{"apply", func(_ *testing.B, n int, start func(deviation.Action) device) func() {
		d := start(deviation.Revert)
		return func() { d.settle(n) }
	}},
	{"edit-one", func(_ *testing.B, n int, start func(deviation.Action) device) func() {
		d := withOtherMTU(start(deviation.Revert).applied(n), 0)
		return func() { d.settle(1) }
	}},
	{"refuse-one", func(_ *testing.B, n int, start func(deviation.Action) device) func() {
		d := withoutType(start(deviation.Revert).applied(n), 0)
		return func() { d.settle(0) }
	}},
	{"revert-one", func(_ *testing.B, n int, start func(deviation.Action) device) func() {
		d := start(deviation.Revert).applied(n).drifted("1600", workload.DriftPath(n))
		return func() { d.settle(1) }
	}},
	{"revert-all", func(_ *testing.B, n int, start func(deviation.Action) device) func() {
		d := start(deviation.Revert).applied(n).drifted("1600", everyMTU(n)...)
		return func() { d.settle(n) }
	}},
	{"accept-all", func(_ *testing.B, n int, start func(deviation.Action) device) func() {
		d := start(deviation.Accept).applied(n).drifted("1600", everyMTU(n)...)
		return func() {
			_, plan := d.settle(0)
			d.record(plan, n)
		}
	}},
	{"accept-one-more", func(_ *testing.B, n int, start func(deviation.Action) device) func() {
		d, _ := start(deviation.Accept).applied(n).drifted("1600", everyMTU(n)...).settle(0)
		d = d.drifted("1700", workload.DriftPath(n))
		return func() { d.settle(0) }
	}},
	{"restart", func(_ *testing.B, n int, start func(deviation.Action) device) func() {
		d := start(deviation.Revert).applied(n)
		return func() { d.restart().settle(0) }
	}},
	{"delete", func(_ *testing.B, n int, start func(deviation.Action) device) func() {
		d := start(deviation.Revert).applied(n)
		d.Configs = slices.Clone(d.Configs)
		for i := range d.Configs {
			d.Configs[i].Deleting = true
		}
		return func() { d.settle(n) }
	}},
}

// BenchmarkTenfold goes from 200 interfaces to 2,000: from 10k leaves to 100k, in one
// Config or in one for each. Where all drift, it goes from 200 deviations to 2,000 too.
func BenchmarkTenfold(b *testing.B) {
	run := func(name string, configs func(*testing.B, int, deviation.Action) device) {
		for _, s := range scenarios {
			b.Run(name+"/"+s.name, func(b *testing.B) {
				workload.Tenfold(b, func(n int) func() {
					return s.prepare(b, n, func(action deviation.Action) device { return configs(b, n, action) })
				})
			})
		}
	}
	run("leaves", oneConfig)
	run("configs", manyConfigs)
	b.Run("leaves/revert-extra", func(b *testing.B) {
		workload.Tenfold(b, func(n int) func() {
			d := newDevice(b, openconfig(b), deviation.Revert, intent.Item{Path: "/interfaces", Value: []byte("{}"), Replace: true}).applied(0)
			d.Running = decode(b, d.Root, workload.JSON(n))
			return func() { d.settle(n) }
		})
	})
	b.Run("configs/refuse-all", func(b *testing.B) {
		workload.Tenfold(b, func(n int) func() {
			d := manyConfigs(b, n, deviation.Revert).applied(n)
			for i := range n {
				d = withoutType(d, i)
			}
			return func() { d.settle(0) }
		})
	})
	b.Run("configs/refuse-half", func(b *testing.B) {
		workload.Tenfold(b, func(n int) func() {
			d := manyConfigs(b, n, deviation.Revert).applied(n)
			for i := 0; i < n; i += 2 {
				d = withoutType(withOtherMTU(d, i), i+1)
			}
			return func() { d.settle(n / 2) }
		})
	})
}
