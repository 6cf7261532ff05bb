package tree_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/tree/treetest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func TestApplyingADiffGivesItsSecondTree(t *testing.T) {
	root := yangtest.Probe(t).Root()
	for seed := range uint64(2000) {
		g := treetest.New(seed)
		a := g.Node(root)
		b := g.Edit(root, g.Edit(root, a))
		if seed%2 == 0 {
			b = g.Node(root)
		}
		changes := tree.Diff(a, b)
		if got := a.Apply(changes); show(got) != show(b) || !tree.Equal(got, b) {
			t.Fatalf("seed %d:\nfrom %s\n got %s\nwant %s", seed, show(a), show(got), show(b))
		}
		if equal := show(a) == show(b); tree.Equal(a, b) != equal || (changes == nil) != equal {
			t.Fatalf("seed %d: Equal is %t with %d changes, want %t", seed, tree.Equal(a, b), len(changes), equal)
		}
		for _, c := range changes {
			if !tree.Same(c.From, a.Get(c.Path)) || !tree.Same(c.To, b.Get(c.Path)) || tree.Equal(c.From, c.To) {
				t.Fatalf("seed %d: %s did not go from %s to %s", seed, c.Path, show(c.From), show(c.To))
			}
		}
	}
}

func TestChangesStopWhereTheyAreAskedTo(t *testing.T) {
	root := yangtest.Probe(t).Root()
	for seed := range uint64(200) {
		g := treetest.New(seed)
		a, b := g.Node(root), g.Node(root)
		for last, want := range tree.Diff(a, b) {
			var seen []tree.Change
			tree.Changes(a, b)(func(c tree.Change) bool {
				seen = append(seen, c)
				return len(seen) <= last
			})
			if len(seen) != last+1 || !seen[last].Path.Equal(want.Path) {
				t.Fatalf("seed %d: stopped after %d changes, want %d up to %s", seed, len(seen), last+1, want.Path)
			}
		}
	}
}

func TestWhatCountsAsOneChange(t *testing.T) {
	acl := func(letters string) string {
		return fmt.Sprintf(`{"acl":{"name":"in","rule":%s}}`, show(rules(t, letters)))
	}
	const rule = "/acl[name=in]/rule"
	for _, c := range []struct{ name, a, b, want string }{
		{"an entry", `{}`, `{"vlan":{"id":2,"name":"a"}}`, "/vlan[id=2]"},
		{"a presence container", `{"bgp":{"asn":1,"hold":5}}`, `{}`, "/bgp"},
		{"not a plain container", `{"system":{"hostname":"a","site":"b"}}`, `{}`, "/system/hostname /system/site"},
		{"not a list", `{"vlan":[{"id":10},{"id":2}]}`, `{}`, "/vlan[id=2] /vlan[id=10]"},
		{"a leaf-list", `{"system":{"dns":{"search":["a"]}}}`, `{"system":{"dns":{"search":["b","c"]}}}`, "/system/dns/search"},
		{"appended entries come in order", acl("a"), acl("acb"), rule + "[name=c] " + rule + "[name=b]"},
		{"an inserted entry needs a reorder", acl("ac"), acl("abc"), rule + "[name=b] " + rule},
		{"a removed entry does not", acl("abc"), acl("ac"), rule + "[name=b]"},
		{"a new order", acl("ab"), acl("ba"), rule},
	} {
		var got []string
		for _, change := range tree.Diff(read(t, c.a), read(t, c.b)) {
			got = append(got, change.Path.String())
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: got %v, want %s", c.name, got, c.want)
		}
	}
}
