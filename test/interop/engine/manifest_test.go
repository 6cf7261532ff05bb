//go:build interop

package engine_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/test/workload"
)

const configHead = "---\napiVersion: plumb.dev/v1alpha1\nkind: Config\nmetadata: {name: c}\nspec:\n  config:\n  - path: /\n    value:\n"

func readManifest(b *testing.B, text []byte) func() {
	return func() {
		_, err := manifest.Read([]string{"-"}, false, bytes.NewReader(text))
		check(b, err)
	}
}

// BenchmarkManifest reads a file of YAML, as the offline commands do.
func BenchmarkManifest(b *testing.B) {
	b.Run("workload", func(b *testing.B) {
		at := func(n int) func() {
			value, err := yaml.JSONToYAML(workload.JSON(n))
			check(b, err)
			return readManifest(b, []byte(configHead+strings.ReplaceAll("\n"+string(value), "\n", "\n      ")))
		}
		workload.Tenfold(b, at)
		b.ReportMetric(peakMiB(at(large)), "MiB-peak")
	})
	// A map for each line, in as many lines and bytes as a file may have.
	b.Run("limit", func(b *testing.B) {
		var value strings.Builder
		for i := range 39_000 {
			fmt.Fprintf(&value, "      k%d:\n", i)
			for depth := range 9 {
				fmt.Fprintf(&value, "%*s%s:\n", 7+depth, "", "twenty-letters-of-it")
			}
		}
		read := readManifest(b, bytes.Repeat([]byte(configHead+value.String()), 5))
		start := workload.CPUTime()
		for b.Loop() {
			b.ReportMetric(peakMiB(read), "MiB-peak")
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64((workload.CPUTime()-start).Milliseconds())/float64(b.N), "cpu-ms")
	})
}
