// Package workload makes the config that plumb's speed and memory are measured
// on: OpenConfig interfaces of 50 leaves each, keys included. Each has four
// subinterfaces with a VLAN, an IPv4 address and an IPv6 address.
//
// It is written as text, with no help from the code that it measures.
//
// The package also takes those measures. They are of the whole process, so nothing
// else may run in it meanwhile. Every other function is safe for concurrent use.
package workload

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/schema"
)

const (
	// LeavesPerInterface turns a number of interfaces into one of leaves.
	LeavesPerInterface = 50
	// MTU is what every interface has.
	MTU = 9000
	// DriftMTU is what one of them drifts to.
	DriftMTU = 1500
)

// JSON returns the root of a config with n interfaces, as compact RFC 7951 JSON.
func JSON(n int) []byte { return config(n, -1) }

// Drifted returns JSON(n) with DriftMTU at DriftPath(n).
func Drifted(n int) []byte { return config(n, n/2) }

// DriftPath returns the path of the one leaf in which JSON(n) and Drifted(n) differ.
func DriftPath(n int) string {
	return fmt.Sprintf("/interfaces/interface[name=eth%d]/config/mtu", n/2)
}

func config(n, drifted int) []byte {
	out := []byte(`{"openconfig-interfaces:interfaces":{"interface":[`)
	for i := range n {
		mtu := MTU
		if i == drifted {
			mtu = DriftMTU
		}
		out = fmt.Appendf(out, interfaceHead, comma(i), i, mtu)
		for j := range 4 {
			k := 4*i + j
			v4, v6 := fmt.Sprintf("10.%d.%d.1", k/256, k%256), fmt.Sprintf("2001:db8:%x::1", k+1)
			out = fmt.Appendf(out, subinterface, comma(j), i, j, 100+j, v4, v6)
		}
		out = append(out, "]}}"...)
	}
	return append(out, "]}}"...)
}

func comma(i int) string { return ","[:min(i, 1)] }

const (
	interfaceHead = `%s{"name":"eth%[2]d","config":{"name":"eth%[2]d","type":"iana-if-type:ethernetCsmacd",` +
		`"mtu":%[3]d,"description":"port %[2]d","enabled":true},"subinterfaces":{"subinterface":[`
	subinterface = `%s{"index":%[3]d,"config":{"index":%[3]d,"description":"sub %[2]d.%[3]d","enabled":true},` +
		`"openconfig-vlan:vlan":{"match":{"single-tagged":{"config":{"vlan-id":%[4]d}}}},` +
		`"openconfig-if-ip:ipv4":{"addresses":{"address":[{"ip":"%[5]s","config":{"ip":"%[5]s","prefix-length":24}}]}},` +
		`"openconfig-if-ip:ipv6":{"addresses":{"address":[{"ip":"%[6]s","config":{"ip":"%[6]s","prefix-length":64}}]}}}`
)

var implemented = []string{
	"openconfig-interfaces", "openconfig-if-ethernet", "openconfig-if-aggregate", "openconfig-if-ip", "openconfig-vlan",
}

// Models reads the files that the workload's schema is compiled from.
// dir is a copy of OpenConfig's release, with models/ and third_party/ in it.
func Models(dir string) ([]schema.File, error) {
	var files []schema.File
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "regexp-tests" {
			return fs.SkipDir
		}
		module, ok := strings.CutSuffix(entry.Name(), ".yang")
		if !ok {
			return nil
		}
		data, err := os.ReadFile(name)
		files = append(files, schema.File{Name: entry.Name(), Data: data, Implement: slices.Contains(implemented, module)})
		return err
	})
	return files, err
}
