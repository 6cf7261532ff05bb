//go:build interop

package engine_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/codec/xmlcodec"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/validate"
	"github.com/plumb-net/plumb/test/interop/ygotdevice"
	"github.com/plumb-net/plumb/test/workload"
)

// The numbers of interfaces that give 1k, 10k and 100k leaves.
const small, medium, large = 20, 200, 2000

// againstFloor measures work against encoding/json.Valid: the cost of merely looking at the same bytes.
func againstFloor(b *testing.B, goal float64, data []byte, work func()) {
	workload.Compare(b, "x-floor", goal, work, func() { json.Valid(data) })
}

// onBothModels runs a benchmark on 100k leaves of OpenConfig, and of SR Linux.
func onBothModels(b *testing.B, run func(b *testing.B, root *schema.Node, data []byte)) {
	b.Run("openconfig", func(b *testing.B) { run(b, openconfig(b), workload.JSON(large)) })
	b.Run("srlinux", func(b *testing.B) { run(b, srlinux(b), srlinuxJSON(large)) })
}

func BenchmarkDecodeRunning(b *testing.B) {
	onBothModels(b, func(b *testing.B, root *schema.Node, data []byte) {
		againstFloor(b, 4, data, func() { decode(b, root, data) })
	})
}

// An intent's values are checked against their types as they are read.
func BenchmarkDecodeIntent(b *testing.B) {
	onBothModels(b, func(b *testing.B, root *schema.Node, data []byte) {
		againstFloor(b, 4, data, func() {
			if _, errs := codec.DecodeIntent(root, nil, data); errs != nil {
				b.Fatal(errs)
			}
		})
	})
}

func BenchmarkDecodeXML(b *testing.B) {
	root := openconfig(b)
	var text bytes.Buffer
	check(b, xmlcodec.Encode(&text, decode(b, root, workload.JSON(large))))
	workload.Compare(b, "x-tokens", 1, func() {
		_, _, err := xmlcodec.DecodeRunning(root, bytes.NewReader(text.Bytes()))
		check(b, err)
	}, func() {
		var err error
		for in := xml.NewDecoder(bytes.NewReader(text.Bytes())); err == nil; {
			_, err = in.RawToken()
		}
		if !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
	})
}

func BenchmarkValidate(b *testing.B) {
	onBothModels(b, func(b *testing.B, root *schema.Node, data []byte) {
		running := decode(b, root, data)
		againstFloor(b, 10, data, func() {
			if errs := validate.Change(tree.Node{}, running); errs != nil {
				b.Fatal(errs)
			}
		})
	})
}

func BenchmarkCompare(b *testing.B) {
	root, data := openconfig(b), workload.JSON(large)
	x, y := decode(b, root, data), decode(b, root, workload.Drifted(large))
	againstFloor(b, 0.5, data, func() {
		if changes := tree.Diff(x, y); len(changes) != 1 {
			b.Fatalf("%d changes, want 1", len(changes))
		}
	})
}

func BenchmarkHeapPerLeaf(b *testing.B) {
	root, data := openconfig(b), workload.JSON(large)
	leaves := decode(b, root, data).Leaves() // expands the schema, which devices share
	var kept float64
	for b.Loop() {
		kept = workload.HeapKept(func() any { return decode(b, root, data) })
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(kept/float64(leaves), "B/leaf")
	b.ReportMetric(64, "B/leaf-goal")
}

// BenchmarkYgot has ygot do the same work, on 10k leaves: on 100k it takes a minute.
func BenchmarkYgot(b *testing.B) {
	measure := ygotdevice.Measurer(b)
	var c ygotdevice.Costs
	for b.Loop() {
		c = measure(workload.JSON(medium))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.Decode/c.Floor, "decode-x-floor")
	b.ReportMetric(c.Validate/c.Floor, "validate-x-floor")
	b.ReportMetric(c.Compare/c.Floor, "compare-x-floor")
	b.ReportMetric(c.Heap/(medium*workload.LeavesPerInterface), "B/leaf")
}
