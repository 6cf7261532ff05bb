//go:build interop

package ygotdevice

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	// The go command does not look into testdata, so this keeps what the server imports in go.mod.
	_ "github.com/openconfig/ygot/ytypes"
)

const packageDir = "test/interop/ygotdevice"

var modules = []string{
	"models/interfaces/openconfig-interfaces.yang",
	"models/interfaces/openconfig-if-aggregate.yang",
	"models/interfaces/openconfig-if-ethernet.yang",
	"models/interfaces/openconfig-if-ip.yang",
	"models/vlan/openconfig-vlan.yang",
	"models/network-instance/openconfig-network-instance.yang",
	"third_party/ietf/iana-if-type.yang",
}

// Models returns the folder of the OpenConfig models, or skips the test.
func Models(t testing.TB) string {
	t.Helper()
	shared := cmp.Or(os.Getenv("PLUMB_SHARED"), "../shared")
	if !filepath.IsAbs(shared) {
		shared = filepath.Join(repository(t), shared)
	}
	dir := filepath.Join(shared, "yang", "openconfig")
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("the OpenConfig models are absent; set PLUMB_SHARED to the folder that holds yang/: %v", err)
	}
	return dir
}

func repository(t testing.TB) string {
	t.Helper()
	out, err := exec.Command("go", "env", "GOMOD").Output()
	must(t, err)
	return filepath.Dir(strings.TrimSpace(string(out)))
}

// build compiles a program in testdata. The generated package exists only in an overlay:
// nothing is written to the repository, and Go's build cache still holds it.
func build(t testing.TB, name string) string {
	t.Helper()
	dir, tmp := filepath.Join(repository(t), packageDir), t.TempDir()
	structs, overlay, program := filepath.Join(tmp, "oc.go"), filepath.Join(tmp, "overlay.json"), filepath.Join(tmp, "ygotdevice")
	must(t, os.WriteFile(structs, generate(t, dir), 0o600))
	replace, err := json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join(dir, "testdata", "oc", "oc.go"): structs}})
	must(t, err)
	must(t, os.WriteFile(overlay, replace, 0o600))
	goCommand(t, dir, "build", "-overlay", overlay, "-buildvcs=false", "-ldflags=-s -w", "-o", program, "./testdata/"+name)
	return program
}

var generated struct {
	sync.Mutex
	source []byte
}

// generate runs ygot's generator, once per process.
func generate(t testing.TB, dir string) []byte {
	t.Helper()
	models := Models(t)
	generated.Lock()
	defer generated.Unlock()
	if generated.source != nil {
		return generated.source
	}
	args := []string{
		"tool", "generator", "-logtostderr", "-output_file=-", "-package_name=oc",
		"-generate_fakeroot", "-fakeroot_name=device", "-generate_simple_unions", "-yangpresence", "-include_model_data",
		"-exclude_state", "-exclude_modules=ietf-interfaces,openconfig-acl,openconfig-qos,openconfig-platform",
		"-path=" + filepath.Join(models, "models") + "," + filepath.Join(models, "third_party"),
		filepath.Join("testdata", "ygot-device-deviations.yang"),
	}
	for _, m := range modules {
		args = append(args, filepath.Join(models, m))
	}
	generated.source = goCommand(t, dir, args...)
	return generated.source
}

func goCommand(t testing.TB, dir string, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s %s: %v\n%s", args[0], args[1], err, stderr.String())
	}
	return out
}
