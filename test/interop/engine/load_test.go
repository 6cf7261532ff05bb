//go:build interop

package engine_test

import (
	"testing"

	"github.com/openconfig/goyang/pkg/yang"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/validate"
	"github.com/plumb-net/plumb/test/interop/vendors"
	"github.com/plumb-net/plumb/test/workload"
)

// BenchmarkLoad compiles a vendor's models and validates a leaf switch's config,
// against only parsing the same files.
func BenchmarkLoad(b *testing.B) {
	for _, set := range []vendors.Set{vendors.OpenConfig, vendors.SRLinux, vendors.Junos} {
		b.Run(set.Name, func(b *testing.B) {
			files := set.Files(b)
			load := func() any {
				models, err := schema.Compile(files)
				check(b, err)
				if errs := validate.Change(tree.Node{}, set.Config(b, models.Root())); errs != nil {
					b.Fatal(errs)
				}
				return models
			}
			parse := func() {
				parsed := make([][]*yang.Statement, len(files))
				for i, f := range files {
					var err error
					parsed[i], err = yang.Parse(string(f.Data), f.Name)
					check(b, err)
				}
			}
			junos := set.Name == vendors.Junos.Name
			workload.Compare(b, "x-parse", map[bool]float64{true: 2}[junos], func() { load() }, parse)
			var kept float64
			b.ReportMetric(peakMiB(func() { kept = workload.HeapKept(load) }), "MiB-peak")
			if b.ReportMetric(kept/(1<<20), "MiB-kept"); junos {
				b.ReportMetric(400, "MiB-peak-goal")
			}
		})
	}
}
