package workload_test

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/codec/xmlcodec"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/validate"
	"github.com/plumb-net/plumb/test/workload"
)

// The public models are not always at hand. This one has their kinds of constraint.
const portModel = `module ports {
  yang-version 1.1; namespace "urn:ports"; prefix p;
  list port {
    key name;
    leaf name { type string { pattern 'p[0-9]+'; } }
    leaf mtu { type uint16 { range 68..9216; } }
    leaf tagged { type boolean; default true; }
    list unit {
      key id;
      leaf id { type uint8; }
      leaf size { type uint16; must ". <= ../../mtu and starts-with(../../name, 'p')"; }
      container vlan { when "../../tagged = 'true'"; leaf id { type uint16; mandatory true; } }
      container ipv4 { leaf address { type string { pattern '[0-9]+(\.[0-9]+){3}'; } } }
    }
  }
}`

// ports returns the models and a config of n ports with ten leaves each.
func ports(t *testing.T, n int) (*schema.Node, []byte) {
	models, err := schema.Compile([]schema.File{{Name: "ports.yang", Data: []byte(portModel), Implement: true}})
	if err != nil {
		t.Fatal(err)
	}
	entries := make([]string, n)
	for i := range entries {
		const unit = `{"id":%d,"size":1500,"vlan":{"id":10%[1]d},"ipv4":{"address":"10.%[1]d.%d.%d"}}`
		entries[i] = fmt.Sprintf(`{"name":"p%d","mtu":9000,"unit":[%s,%s]}`, i, fmt.Sprintf(unit, 0, i/256, i%256), fmt.Sprintf(unit, 1, i/256, i%256))
	}
	return models.Root(), []byte(`{"ports:port":[` + strings.Join(entries, ",") + `]}`)
}

func TestWorkPerLeaf(t *testing.T) {
	const leaves = 20_000
	root, data := ports(t, leaves/10)
	decode := func() tree.Node {
		config, _, err := codec.DecodeRunning(root, nil, data)
		if err != nil || config.Leaves() != leaves {
			t.Fatalf("%d leaves, and the error %v", config.Leaves(), err)
		}
		return config
	}
	config, again := decode(), decode()
	var xml bytes.Buffer
	if err := xmlcodec.Encode(&xml, config); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name string
		most float64
		work func() (ok bool)
	}{
		{"decoding running", 1.6, func() bool { return decode().Exists() }},
		{"decoding an intent", 1.6, func() bool { n, _ := codec.DecodeIntent(root, nil, data); return n.Exists() }},
		{"decoding XML", 1.3, func() bool { n, _, _ := xmlcodec.DecodeRunning(root, bytes.NewReader(xml.Bytes())); return n.Exists() }},
		{"validating", 0.25, func() bool { return validate.Change(tree.Node{}, config) == nil }},
		{"comparing", 0.001, func() bool { return len(tree.Diff(config, again)) == 0 }},
	} {
		each := testing.AllocsPerRun(2, func() {
			if !c.work() {
				t.Fatalf("%s fails", c.name)
			}
		}) / leaves
		if each > c.most {
			t.Errorf("%s: %.3f allocations for each leaf, want at most %v", c.name, each, c.most)
		}
	}
	if kept := workload.HeapKept(func() any { return decode() }) / leaves; kept > 64 {
		t.Errorf("%.0f bytes are kept for each leaf, want at most 64", kept)
	}
}

// What the collector scans costs it more for each byte as the heap grows, so a fleet's trees must give it little.
func TestKeptTreesHoldFewPointers(t *testing.T) {
	const leaves = 20_000
	root, data := ports(t, leaves/10)
	config, _, _ := codec.DecodeRunning(root, nil, data)
	var xml bytes.Buffer
	if err := xmlcodec.Encode(&xml, config); err != nil {
		t.Fatal(err)
	}
	scanned := func() float64 {
		runtime.GC()
		runtime.GC() // the second empties the pools
		sample := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}}
		metrics.Read(sample)
		return float64(sample[0].Value.Uint64())
	}
	for name, decode := range map[string]func() tree.Node{
		"running":   func() tree.Node { n, _, _ := codec.DecodeRunning(root, nil, data); return n },
		"an intent": func() tree.Node { n, _ := codec.DecodeIntent(root, nil, data); return n },
		"XML":       func() tree.Node { n, _, _ := xmlcodec.DecodeRunning(root, bytes.NewReader(xml.Bytes())); return n },
	} {
		decode() // Models unfold at first use.
		before := scanned()
		kept := decode()
		if each := (scanned() - before) / leaves; each > 4 || kept.Leaves() != leaves {
			t.Errorf("%s: %.1f bytes are scanned for each of %d leaves, want at most 4", name, each, kept.Leaves())
		}
	}
}
