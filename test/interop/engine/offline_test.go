//go:build interop

package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/offline"
	"github.com/plumb-net/plumb/test/workload"
)

func object(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: plumb.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", kind, name, spec)
}

func mtuItem(port, mtu int) string {
	return fmt.Sprintf(`config: [{path: "/interface[name=eth%d]/mtu", value: %d}]`, port, mtu)
}

// A repository holds n things to set an MTU on. All are small, so that any search among them shows.
type repository struct {
	manifests func(n, mtu int) string
	running   func(n int) map[string]string // by Target, with the MTU 1600
}

var manyDevices = repository{
	manifests: func(n, mtu int) string {
		var text strings.Builder
		text.WriteString(object("ConfigSet", "uplink", "targetSelector: {}, template: {spec: {"+mtuItem(0, mtu)+"}}"))
		for i := range n {
			name := fmt.Sprint("leaf", i)
			text.WriteString(object("Target", name, "address: '192.0.2.1:57400', schemaName: switch"))
			text.WriteString(object("Config", name, fmt.Sprintf("targetName: %s, config: [{path: /system/hostname, value: %[1]s}]", name)))
		}
		return text.String()
	},
	running: func(n int) map[string]string {
		configs := map[string]string{}
		for i := range n {
			configs[fmt.Sprint("leaf", i)] = fmt.Sprintf(`{"system": {"hostname": "leaf%d"}, "interface": [{"name": "eth0", "mtu": 1600}]}`, i)
		}
		return configs
	},
}

var manyPorts = repository{
	manifests: func(n, mtu int) string {
		var text strings.Builder
		for i := range n {
			text.WriteString(object("Config", fmt.Sprint("port", i), "targetName: leaf1, "+mtuItem(i, mtu)))
		}
		return text.String()
	},
	running: func(n int) map[string]string {
		ports := make([]string, n)
		for i := range n {
			ports[i] = fmt.Sprintf(`{"name": "eth%d", "mtu": 1600}`, i)
		}
		return map[string]string{"leaf1": `{"interface": [` + strings.Join(ports, ",") + "]}"}
	},
}

// chainedRules has each Config put one rule before the next.
var chainedRules = repository{
	manifests: func(n, _ int) string {
		var text strings.Builder
		for i := range n {
			text.WriteString(object("Config", fmt.Sprint("rule", i), fmt.Sprintf(
				`targetName: leaf1, config: [{path: "/acl[name=in]/rule", value: [{name: r%d, action: deny}, {name: r%d, action: deny}]}]`, i*7%n, i*7%n+1)))
		}
		return text.String()
	},
	running: func(int) map[string]string { return map[string]string{"leaf1": "{}"} },
}

// BenchmarkTenfoldOffline takes the offline commands from 200 devices, or Configs of one, to 2,000.
func BenchmarkTenfoldOffline(b *testing.B) {
	each := func(n int) int { return n }
	for _, c := range []struct {
		name    string
		command func(offline.Request) (*offline.Report, error)
		repository
		more string
		want func(n int) int // errors, deviations and changes
	}{
		{"devices/validate", offline.Validate, manyDevices, "", func(int) int { return 0 }},
		{"devices/plan", offline.Plan, manyDevices, "", each},
		{"configs/validate", offline.Validate, manyPorts, object("Config", "rival", "targetName: leaf1, "+mtuItem(0, 2000)), func(int) int { return 1 }},
		{"orders/validate", offline.Validate, chainedRules, "", func(int) int { return 0 }},
		{"configs/diff", offline.Diff, manyPorts, "", each},
		{"configs/plan", offline.Plan, manyPorts, "", each},
	} {
		b.Run(c.name, func(b *testing.B) {
			workload.Tenfold(b, func(n int) func() {
				dir := b.TempDir()
				write := func(name, text string) []string {
					name = filepath.Join(dir, name)
					check(b, os.WriteFile(name, []byte(text), 0o600))
					return []string{name}
				}
				for target, text := range c.running(n) {
					write(target+".json", text)
				}
				request := offline.Request{
					Schemas: []string{"../../../internal/sim/model"}, Running: dir, Files: write("new.yaml", c.manifests(n, 9000)+c.more),
				}
				if strings.HasSuffix(c.name, "plan") {
					request.Base = write("old.yaml", c.manifests(n, 1600))
				}
				return func() {
					r, err := c.command(request)
					if check(b, err); len(r.Errors)+len(r.Deviations)+len(r.Changes) != c.want(n) {
						b.Fatalf("%d deviations, %d changes, and the errors %v", len(r.Deviations), len(r.Changes), r.Errors)
					}
				}
			})
		})
	}
}
