//go:build interop

package engine_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/schemastore"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// The OpenConfig workload evaluates no must, and SR Linux's models have one on most leaves.
func srlinux(b *testing.B) *schema.Node {
	openconfig(b) // skips without the models
	files, err := schemastore.ReadDir(filepath.Dir(modelsDir()), "srlinux", nil, []string{"*tools*"})
	if err != nil {
		b.Fatal(err)
	}
	s, err := schema.Compile(files)
	if err != nil {
		b.Fatal(err)
	}
	return s.Root()
}

// srlinuxJSON returns n ports of 50 leaves, counting their subinterfaces' places in a VRF.
func srlinuxJSON(n int) []byte {
	var ports, members []string
	for i := range n {
		name := fmt.Sprintf("ethernet-%d/%d", 1+i/100, 1+i%100)
		var subs []string
		for j := range 4 {
			k := 4*i + j
			subs = append(subs, fmt.Sprintf(`{"index":%d,"description":"sub %d.%[1]d","admin-state":"enable","type":"srl_nokia-interfaces:routed","ip-mtu":1500,`+
				`"srl_nokia-interfaces-vlans:vlan":{"encap":{"single-tagged":{"vlan-id":%[3]d}}},`+
				`"ipv4":{"admin-state":"enable","address":[{"ip-prefix":"10.%d.%d.1/24"}]},`+
				`"ipv6":{"admin-state":"enable","address":[{"ip-prefix":"2001:db8:%x::1/64"}]}}`, j, i, 100+j, k/256, k%256, k+1))
			members = append(members, fmt.Sprintf(`{"name":"%s.%d"}`, name, j))
		}
		ports = append(ports, fmt.Sprintf(`{"name":%q,"description":"port %d","admin-state":"enable","mtu":9000,"srl_nokia-interfaces-vlans:vlan-tagging":true,`+
			`"ethernet":{"port-speed":"100G"},"subinterface":[%s]}`, name, i, strings.Join(subs, ",")))
	}
	return fmt.Appendf(nil, `{"srl_nokia-interfaces:interface":[%s],"srl_nokia-network-instance:network-instance":`+
		`[{"name":"blue","type":"srl_nokia-network-instance:ip-vrf","interface":[%s]}]}`, strings.Join(ports, ","), strings.Join(members, ","))
}
