package promote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/sim/model"
	"github.com/plumb-net/plumb/internal/yamledit"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

const head = "kind: Config\nmetadata: {name: c}\nspec:\n config:\n"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// read returns the items in a file as JSON, and as the operator compiles them.
func read(t testing.TB, file string) ([]byte, *intent.Intent) {
	t.Helper()
	config := must(parseNode(must(kubeyaml.YAMLToJSON([]byte(file))))).member("spec").member("config")
	var items []intent.Item
	for _, n := range config.children {
		items = append(items, intent.Item{Path: n.member("path").scalar.(string), Value: n.member("value").json(), Replace: n.member("operation").scalar == "Replace"})
	}
	content, errs := intent.Compile(model.Schema().Root(), items)
	if len(errs) > 0 {
		t.Fatalf("%v in\n%s", errs, file)
	}
	return config.json(), &intent.Intent{Name: "c", Content: content}
}

// byHand makes changes of the form "PATH JSON", or "PATH" to delete.
func byHand(running tree.Node, changes ...string) tree.Node {
	root := model.Schema().Root()
	for _, change := range changes {
		text, value, sets := strings.Cut(change, " ")
		p, n := must(path.Parse(root, text)), tree.Node{}
		if sets {
			var err error
			if n, _, err = codec.DecodeRunning(root, p, []byte(value)); err != nil {
				panic(err)
			}
		}
		running = running.Set(p, n)
	}
	return running
}

// facts has the real decision find the deviations.
func facts(applied *intent.Intent, running tree.Node) Facts {
	in := deviation.Facts{Root: model.Schema().Root(), Running: running, Configs: []deviation.Config{{Name: "c", Intent: applied, Policy: deviation.Policy{Default: deviation.Accept}}}}
	in.Ledger = deviation.AsApplied(in)
	return Facts{Root: in.Root, Running: running, Applied: applied.Tree, Accepted: deviation.Dry(in).Outcomes[0].Accepted}
}

func edited(file string, p *Promotion) string {
	return string(must(yamledit.Apply([]byte(file), yamledit.Object{Line: 1, Kind: "Config", Name: "c"}, p.Patch)))
}

const (
	rules     = "/acl[name=a]/rule"
	threeThen = rules + ` [{"name":"3","action":"deny"},{"name":"1","action":"deny"},{"name":"2","action":"deny"}]`
)

func TestPromote(t *testing.T) {
	for name, c := range map[string]struct {
		before  string
		changes []string
		paths   []string
		after   string // or the error
	}{
		"a leaf keeps its quotes, under a key that is spelled otherwise": {
			before:  " - path: /\n   value: {'plumb-switch:bgp': {asn: 1, neighbor: {address: '2001:DB8:0::1', peer-asn: '2'}}} # c\n",
			changes: []string{"/bgp/neighbor[address=2001:db8::1]/peer-asn 3"},
			after:   " - path: /\n   value: {'plumb-switch:bgp': {asn: 1, neighbor: {address: '2001:DB8:0::1', peer-asn: '3'}}} # c\n",
		},
		"only the path that is named": {
			before:  " - {path: '/interface[name=e]', value: {mtu: 9000, description: a}}\n",
			changes: []string{"/interface[name=e]/mtu 1400", `/interface[name=e]/description "b"`}, paths: []string{"interface/mtu"},
			after: " - {path: '/interface[name=e]', value: {mtu: 1400, description: a}}\n",
		},
		"a leaf-list keeps the comments of its items": {
			before:  " - path: /system/dns/server\n   value:\n   - 10.0.0.1 # a\n   - 10.0.0.2 # b\n   - 10.0.0.3 # c\n",
			changes: []string{`/system/dns/server ["10.0.0.3","10.0.0.4","10.0.0.1"]`},
			after:   " - path: /system/dns/server\n   value:\n   - 10.0.0.3 # c\n   - 10.0.0.4\n   - 10.0.0.1 # a\n",
		},
		"a missing leaf takes what held only it": {
			before:  " - path: /system\n   value:\n     hostname: a\n     dns:\n       domain: b\n - {path: /lldp/enabled, value: true}\n",
			changes: []string{"/system/dns/domain", "/lldp/enabled"},
			after:   " - path: /system\n   value:\n     hostname: a\n",
		},
		"the entry around a missing leaf stays owned": {
			before: " - path: /interface[name=e]/mtu\n   value: 9000\n", changes: []string{"/interface[name=e]/mtu"},
			after: " - path: /interface[name=e]\n   value: {}\n",
		},
		"an extra entry goes where the device has it": {
			before:  " - path: " + rules + "\n   operation: Replace\n   value:\n   - {name: '1', action: deny}\n   - {name: '2', action: deny}\n",
			changes: []string{threeThen},
			after:   " - path: " + rules + "\n   operation: Replace\n   value:\n   - {name: \"3\", action: deny}\n   - {name: '1', action: deny}\n   - {name: '2', action: deny}\n",
		},
		"an extra entry goes in the item that has its neighbour": {
			before: " - path: /acl[name=a]\n   operation: Replace\n   value:\n     rule:\n     - {name: '1', action: deny}\n     - {name: '2', action: deny}\n" +
				" - path: " + rules + "\n   value:\n   - {name: '8', action: deny}\n",
			changes: []string{rules + ` [{"name":"1","action":"deny"},{"name":"x","action":"deny"},{"name":"2","action":"deny"},{"name":"8","action":"deny"},{"name":"y","action":"deny"}]`},
			after: " - path: /acl[name=a]\n   operation: Replace\n   value:\n     rule:\n     - {name: '1', action: deny}\n     - {name: x, action: deny}\n     - {name: '2', action: deny}\n" +
				" - path: " + rules + "\n   value:\n   - {name: '8', action: deny}\n   - {name: \"y\", action: deny}\n",
		},
		"an order moves items": {
			before:  " - {path: '" + rules + "[name=1]/action', value: deny}\n - {path: /lldp/enabled, value: true}\n - {path: '" + rules + "[name=3]/action', value: deny} # c\n",
			changes: []string{threeThen},
			after:   " - {path: '" + rules + "[name=3]/action', value: deny} # c\n - {path: /lldp/enabled, value: true}\n - {path: '" + rules + "[name=1]/action', value: deny}\n",
		},
		"an order that is spread": {
			before:  " - {path: '" + rules + "', value: [{name: '1', action: deny}]}\n - {path: '" + rules + "[name=3]/action', value: deny}\n",
			changes: []string{threeThen}, after: rules + ": its entries are spread over the Config's items, so put them in order by hand",
		},
		"a secret": {
			before: " - {path: /system/snmp/community, value: hush1}\n", changes: []string{`/system/snmp/community "hush2"`},
			after: "/system/snmp/community: it is or holds a secret, which plumb never shows; change the Secret or the Config by hand",
		},
		"a value that the models refuse": {
			before: " - {path: '/interface[name=e]/mtu', value: 9000}\n", changes: []string{"/interface[name=e]/mtu 9999"},
			after: "with what the device has, the Config would be invalid: /interface[name=e]/mtu: 9999 is outside 68..9216",
		},
		"a path with no deviation": {
			before: " - {path: /lldp/enabled, value: true}\n", paths: []string{"/lldp"}, after: "/lldp: there is no accepted deviation at or below it",
		},
	} {
		t.Run(name, func(t *testing.T) {
			items, applied := read(t, head+c.before)
			p, err := Promote(t.Context(), facts(applied, byHand(applied.Tree, c.changes...)), items, c.paths)
			got := fmt.Sprint(err)
			if err == nil {
				got = strings.TrimPrefix(edited(head+c.before, p), head)
			}
			if got != c.after {
				t.Errorf("got\n%s\nwant\n%s", got, c.after)
			}
		})
	}
}

func TestAFileMustBeAsAppliedOrAsPromoted(t *testing.T) {
	file := func(name string) string { return head + " - {path: /system/hostname, value: " + name + "}\n" }
	_, applied := read(t, file("applied"))
	in := facts(applied, byHand(applied.Tree, `/system/hostname "hand"`))
	items, _ := read(t, file("other"))
	many := "[" + strings.Repeat(`{"path": "/system", "value": {}},`, mostItems) + `{"path": "/system", "value": {}}]`
	if _, err := Promote(t.Context(), in, []byte(many), nil); err == nil || !strings.Contains(err.Error(), "10001 items") {
		t.Errorf("too many items give %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Override(ended, in, []byte("[]"), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gives %v", err)
	}
	if _, err := Promote(t.Context(), in, items, nil); err == nil || !strings.Contains(err.Error(), "the file differs here") {
		t.Errorf("a file that differs gives %v", err)
	}
	items, _ = read(t, file("hand"))
	if p := must(Promote(t.Context(), in, items, nil)); len(p.Patch) > 0 || len(p.Promoted) != 1 {
		t.Errorf("a second promotion gives %+v", p)
	}
}

func TestOverrideNamesJustWhatDiffers(t *testing.T) {
	_, applied := read(t, head+" - {path: '"+rules+"', value: [{name: '1', action: deny}, {name: '3', action: deny}]}\n - {path: /system, value: {hostname: a, dns: {domain: b}}}\n")
	in := facts(applied, byHand(applied.Tree, threeThen, `/system/hostname "b"`, "/system/dns/domain"))
	if _, err := Override(t.Context(), in, []byte("[]"), nil); err == nil || !strings.HasPrefix(err.Error(), "/system/dns/domain: it is missing") {
		t.Errorf("a missing leaf gives %v", err)
	}
	const earlier = head + " - {path: /system/hostname, value: earlier}\n"
	items, _ := read(t, earlier)
	got := edited(earlier, must(Override(t.Context(), in, items, []string{"/acl", "/system/hostname"})))
	if want := head + " - {path: /system/hostname, value: b}\n - {path: \"" + rules + "[name=3]\", value: {}}\n - {path: \"" + rules + "[name=1]\", value: {}}\n"; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAfterAnyChangesThePromotedFileHasNoDeviation(t *testing.T) {
	files := []string{
		` - path: /
   operation: Replace
   value:
     interface:
     - name: e0 # c
       mtu: "9000"
       trunk-vlans: [10, 20]
     - {name: e1, description: 'x'}
     acl: {name: a, rule: [{name: "1", action: deny}, {name: "2", action: deny}]}
     system:
       dns: {server: 10.0.0.1}
       ssh: {port: 2}
`,
		` - {path: "/interface[name=e0]/mtu", value: 9000}
 - {path: "/interface[name=e0]/trunk-vlans", value: 10}
 - path: /interface
   value: {name: e1, description: x}
 - {path: "/acl[name=a]/rule[name=1]", operation: Replace, value: {action: deny}}
 - {path: "/acl[name=a]/rule[name=2]/action", value: deny}
 - {path: /system/ssh/port, value: 2}
 - {path: /system/dns, operation: Replace, value: {server: [10.0.0.1]}}
 - {path: /system, value: {dns: {server: [10.0.0.1]}}}
`}
	changes := []string{
		"/interface[name=e0]", "/interface[name=e1]", "/interface[name=e0]/mtu", "/interface[name=e0]/mtu 1400", "/interface[name=e0]/mtu 1500",
		"/interface[name=e0]/trunk-vlans [20,30]", "/interface[name=e0]/trunk-vlans", `/interface[name=e0]/address ["10.0.0.1/24"]`,
		`/interface[name=e1]/description "no: #1"`, "/interface[name=e1]/description", `/interface[name=e2] {"mtu":1500,"speed":"speed-1g"}`,
		threeThen, rules + ` [{"name":"2","action":"permit"},{"name":"4","action":"deny"},{"name":"1","action":"deny","log":[null]}]`,
		rules + "[name=1]", rules + "[name=2]", "/acl[name=a]", `/acl[name=b]/description "x"`,
		`/system/dns/server ["10.0.0.2","10.0.0.1"]`, "/system/dns/server", `/system/dns/domain "d"`, "/system/ssh", "/system/ssh/port", "/system/telnet {}", "/lldp/enabled true",
	}
	promoted := 0
	for seed := range uint64(1000) {
		r, file := rand.New(rand.NewPCG(seed, 0)), head+files[seed%2]
		items, applied := read(t, file)
		running := applied.Tree
		for range 1 + r.IntN(5) {
			running = byHand(running, changes[r.IntN(len(changes))])
		}
		p, err := Promote(t.Context(), facts(applied, running), items, nil)
		if err != nil {
			t.Fatalf("seed %d: %v, with %s", seed, err, codec.EncodePlain(running))
		}
		promoted += len(p.Promoted)
		items, after := read(t, edited(file, p))
		if !bytes.Equal(items, p.Items) {
			t.Fatalf("seed %d: the patch leads to %s, and not to %s", seed, items, p.Items)
		}
		if left := facts(after, running).Accepted; len(left) > 0 {
			t.Fatalf("seed %d: %s is still %s, with %s in\n%s", seed, left[0].Text, left[0].Reason, codec.EncodePlain(running), edited(file, p))
		}
	}
	if promoted < 1500 {
		t.Errorf("only %d deviations were tried", promoted)
	}
}

func TestAdopt(t *testing.T) {
	_, owned := read(t, head+" - {path: '/interface[name=e0]/mtu', value: 9000}\n")
	running := byHand(owned.Tree, `/interface[name=e0]/description "a"`, `/interface[name=e1] {"mtu":9999,"enabled":true}`, threeThen,
		`/system/user[name=u] {"password":"hush","role":"admin"}`, `/vlan [{"id":5000}]`)
	for paths, want := range map[string]string{
		"": `[{"path":"/interface[name=e0]","value":{"description":"a"}},{"path":"/interface[name=e1]","value":{}},` +
			`{"path":"/acl[name=a]","value":{"rule":` + strings.TrimPrefix(threeThen, rules+" ") + `}},{"path":"/system","value":{"user":[{"name":"u","role":"admin"}]}}]` +
			" [/system/user[name=u]/password] [/interface[name=e1]/mtu /vlan[id=5000]]",
		rules + "[name=1] /interface/description": `[{"path":"/interface[name=e0]","value":{"description":"a"}},{"path":"/acl[name=a]","value":{"rule":[{"name":"1","action":"deny"}]}}] [] []`,
		"/interface[name=e0]/mtu":                 "null [] []",
	} {
		a := must(Adopt(model.Schema().Root(), intent.Merge([]*intent.Intent{owned}), running, deviation.Screen{}, strings.Fields(paths)))
		if got := fmt.Sprintf("%s %v %v", marshal(a.Items), a.Secrets, a.Invalid); got != want {
			t.Errorf("%q:\n got %s\nwant %s", paths, got, want)
		}
	}
}
