//go:build interop

package ygotdevice

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

// Costs is what ygot takes for one config: nanoseconds of CPU time, and bytes
// of heap kept. Floor is the time of encoding/json.Valid in the same process.
type Costs struct{ Floor, Decode, Validate, Compare, Heap float64 }

// Measurer returns a function that measures ygot on a config in RFC 7951 JSON.
func Measurer(t testing.TB) func(config []byte) Costs {
	t.Helper()
	program := build(t, "cost")
	return func(config []byte) (c Costs) {
		cmd := exec.Command(program)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(config), os.Stderr
		out, err := cmd.Output()
		must(t, err)
		must(t, json.Unmarshal(out, &c))
		return c
	}
}
