//go:build interop

// Package engine_test measures the YANG engine and the decision on real models.
// Every time is the CPU time of the process.
package engine_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/validate"
	"github.com/plumb-net/plumb/test/workload"
)

func modelsDir() string {
	shared := cmp.Or(os.Getenv("PLUMB_SHARED"), "../shared")
	if !filepath.IsAbs(shared) {
		shared = filepath.Join("../../..", shared)
	}
	return filepath.Join(shared, "yang", "openconfig")
}

var compile = sync.OnceValues(func() (*schema.Schema, error) {
	files, err := workload.Models(modelsDir())
	if err != nil {
		return nil, err
	}
	return schema.Compile(files)
})

func openconfig(t testing.TB) *schema.Node {
	t.Helper()
	if _, err := os.Stat(modelsDir()); err != nil {
		t.Skipf("the OpenConfig models are absent; set PLUMB_SHARED to the folder that holds yang/: %v", err)
	}
	s, err := compile()
	if err != nil {
		t.Fatal(err)
	}
	return s.Root()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decode(t testing.TB, root *schema.Node, data []byte) tree.Node {
	n, unknown, err := codec.DecodeRunning(root, nil, data)
	if err != nil || len(unknown) > 0 {
		t.Fatalf("decoding: error %v, unknown nodes %v", err, unknown)
	}
	return n
}

func parse(t testing.TB, root *schema.Node, text string) path.Path {
	t.Helper()
	p, err := path.Parse(root, text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWorkloadDecodesValidatesAndRoundTrips(t *testing.T) {
	const n = 200
	root := openconfig(t)
	running := decode(t, root, workload.JSON(n))
	if got, want := running.Leaves(), n*workload.LeavesPerInterface; got != want {
		t.Errorf("%d leaves, want %d", got, want)
	}
	if errs := validate.Change(tree.Node{}, running); errs != nil {
		t.Errorf("violations: %v", errs)
	}
	if !tree.Equal(decode(t, root, codec.Encode(running)), running) {
		t.Error("Encode does not read back")
	}
	for name, data := range map[string][]byte{"the workload": workload.JSON(n), "EncodePlain": codec.EncodePlain(running)} {
		if intent, errs := codec.DecodeIntent(root, nil, data); !tree.Equal(intent, running) {
			t.Errorf("%s as an intent differs from running; errors: %v", name, errs)
		}
	}
	changes := tree.Diff(running, decode(t, root, workload.Drifted(n)))
	if len(changes) != 1 || changes[0].Path.String() != workload.DriftPath(n) || changes[0].To.Value() != strconv.Itoa(workload.DriftMTU) {
		t.Errorf("the drift is %v, want one change at %s", changes, workload.DriftPath(n))
	}
}

func TestOpenConfigViolations(t *testing.T) {
	root := openconfig(t)
	running := decode(t, root, workload.JSON(20))
	const eth3 = "/interfaces/interface[name=eth3]"
	for deleted, want := range map[string]string{
		eth3 + "/config/type": eth3 + "/config/type: this is mandatory, but is not set",
		eth3 + "/config/name": eth3 + "/name: refers to eth3, which is not in " + eth3 + "/config/name",
	} {
		errs := validate.Change(running, running.Delete(parse(t, root, deleted)))
		if len(errs) != 1 || errs[0].Error() != want {
			t.Errorf("without %s: got %v, want %s", deleted, errs, want)
		}
	}
}
