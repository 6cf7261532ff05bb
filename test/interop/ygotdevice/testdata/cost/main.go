// Cost reads a config from standard input, and prints what ygot takes for it as a ygotdevice.Costs.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"

	"github.com/openconfig/ygot/ygot"

	"github.com/plumb-net/plumb/test/interop/ygotdevice/testdata/oc"
	"github.com/plumb-net/plumb/test/workload"
)

func main() {
	data, err := io.ReadAll(os.Stdin)
	check(err)
	decode := func() *oc.Device {
		d := &oc.Device{}
		check(oc.Unmarshal(data, d))
		return d
	}
	a := decode()
	var b *oc.Device
	costs := map[string]float64{"Heap": workload.HeapKept(func() any { return decode() })}
	costs["Floor"] = timed(100, func() { json.Valid(data) })
	costs["Decode"] = timed(1, func() { b = decode() })
	costs["Validate"] = timed(1, func() { check(a.Validate()) })
	costs["Compare"] = timed(1, func() {
		_, err := ygot.Diff(a, b)
		check(err)
	})
	check(json.NewEncoder(os.Stdout).Encode(costs))
}

func timed(runs int, work func()) float64 {
	start := workload.CPUTime()
	for range runs {
		work()
	}
	return float64(workload.CPUTime()-start) / float64(runs)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
