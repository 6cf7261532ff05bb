package promote

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/test/workload"
)

// each returns n lines, each with its number in place of #.
func each(n int, line string) (lines []string) {
	for i := range n {
		lines = append(lines, strings.ReplaceAll(line, "#", fmt.Sprint(i)))
	}
	return lines
}

const (
	leafItem  = " - {path: '/interface[name=e#]/mtu', value: 9000}\n"
	ruleItem  = " - {path: '" + rules + "[name=r#]', value: {action: deny}}\n"
	ruleList  = " - path: " + rules + "\n   operation: Replace\n   value:\n"
	ruleEntry = "   - {name: r#, action: deny}\n"
)

// growths are Configs of n things, and what is then done by hand. With no change, the lists are reversed.
var growths = []struct{ name, start, line, change string }{
	{"change-items", "", leafItem, "/interface[name=e#]/mtu 1400"},
	{"change-entries", ruleList, ruleEntry, rules + `[name=r#]/action "permit"`},
	{"drop-items", " - {path: /lldp/enabled, value: true}\n", leafItem, "/interface[name=e#]"},
	{"drop-leaves-of-items", "", leafItem, "/interface[name=e#]/mtu"},
	{"drop-items-of-an-entry", " - {path: '" + rules + "[name=last]', value: {action: deny}}\n", ruleItem, rules + "[name=r#]"},
	{"drop-entries", ruleList + "   - {name: first, action: deny}\n", ruleEntry, rules + "[name=r#]"},
	{"add-entries", ruleList, ruleEntry, rules + `[name=s#] {"action":"deny"}`},
	{"reverse-items", "", ruleItem, ""},
	{"reverse-entries", ruleList, ruleEntry, ""},
	{"reverse-many-lists", "", " - {path: '/acl[name=a#]/rule', value: [{name: x, action: deny}, {name: z, action: deny}]}\n", ""},
}

func reversed(n tree.Node) tree.Node {
	if !n.Ordered() {
		return n.Map(reversed)
	}
	entries := slices.Collect(n.All())
	slices.Reverse(entries)
	list, _ := tree.NewList(n.Schema(), entries)
	return list
}

// eachGrowth visits each, in YAML and in one line of JSON. at returns the work of promoting it into its file.
func eachGrowth(visit func(name string, at func(t testing.TB, n int) func())) {
	for _, g := range growths {
		for _, form := range []string{"yaml", "json"} {
			visit(g.name+"/"+form, func(t testing.TB, n int) func() {
				file := head + g.start + strings.Join(each(n, g.line), "")
				if form == "json" {
					file = string(must(kubeyaml.YAMLToJSON([]byte(file))))
				}
				items, applied := read(t, file)
				running := reversed(applied.Tree)
				if g.change != "" {
					running = byHand(applied.Tree, each(n, g.change)...)
				}
				in := facts(applied, running)
				return func() {
					p := must(Promote(t.Context(), in, items, nil))
					if len(p.Patch) < n-1 || edited(file, p) == file {
						t.Fatalf("the patch has %d operations", len(p.Patch))
					}
				}
			})
		}
	}
}

func TestNoPromotionAllocatesOutOfProportion(t *testing.T) {
	eachGrowth(func(name string, at func(testing.TB, int) func()) {
		allocated := func(n int) uint64 {
			work := at(t, n)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			work()
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := allocated(50), allocated(500); large > 12*small {
			t.Errorf("%s: %d bytes for 500 things, and %d for 50", name, large, small)
		}
	})
}

// BenchmarkTenfoldPromote takes a promotion, with the edit of its file, from 200 things to 2,000.
func BenchmarkTenfoldPromote(b *testing.B) {
	eachGrowth(func(name string, at func(testing.TB, int) func()) {
		b.Run(name, func(b *testing.B) {
			workload.Tenfold(b, func(n int) func() { return at(b, n) })
		})
	})
}
