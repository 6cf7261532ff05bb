package tree_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/tree/treetest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func TestEditsMatchAMapAndLeaveOldVersionsAlone(t *testing.T) {
	root := yangtest.Probe(t).Root()
	for seed := range uint64(30) {
		g := treetest.New(seed)
		var n tree.Node
		want, versions := model{}, map[tree.Node]string{}
		for range 60 {
			p := g.Path(root)
			var v tree.Node
			if g.IntN(3) > 0 {
				v = g.At(p)
			}
			n = n.Set(p, v)
			want.set(p, v)
			if got := flatten(n); !maps.Equal(got, want) || !tree.Same(n.Get(p), v) {
				t.Fatalf("seed %d: after setting %s to %s:\n got %q\nwant %q", seed, p, show(v), got, want)
			}
			if n.Exists() != (len(want) > 0) {
				t.Fatalf("seed %d: an empty holder is left in %s", seed, show(n))
			}
			versions[n] = show(n)
		}
		for old, text := range versions {
			if show(old) != text {
				t.Fatalf("seed %d: an old version changed from %s to %s", seed, text, show(old))
			}
		}
	}
}

func TestKeysCannotChange(t *testing.T) {
	key := at(t, "/interface[name=e0]/name")
	n := read(t, `{"interface":{"name":"e0","mtu":9000}}`)
	other := tree.NewLeaf(key.Last().Node, "e1")
	if got := n.Set(key, other); !tree.Same(got, n) {
		t.Errorf("setting a key changed the tree to %s", show(got))
	}
	if got := show(tree.Node{}.Set(key, other)); got != `{"interface":[{"name":"e0"}]}` {
		t.Errorf("setting a key in nothing gave %s", got)
	}
	if got := n.Delete(key); got.Exists() {
		t.Errorf("deleting a key left %s", show(got))
	}
}

func TestMergeIsSettingEachNode(t *testing.T) {
	root := yangtest.Probe(t).Root()
	for seed := range uint64(300) {
		g := treetest.New(seed)
		base, over := g.Node(root), g.Node(root)
		want := base
		for text := range flatten(over) {
			p := at(t, text)
			if v := over.Get(p); v.Values() != nil {
				want = want.Set(p, v)
			} else if !want.Get(p).Exists() {
				want = want.Set(p, v.Shell())
			}
		}
		merged, overlaid := tree.Merge(base, over), tree.Overlay(base, over)
		if !maps.Equal(flatten(merged), flatten(want)) || !maps.Equal(flatten(overlaid), flatten(want)) {
			t.Fatalf("seed %d:\n  Merge %s\nOverlay %s\n   want %s", seed, show(merged), show(overlaid), show(want))
		}
		if !tree.Same(tree.Merge(merged, over), merged) || !tree.Same(tree.Overlay(overlaid, over), overlaid) {
			t.Fatalf("seed %d: writing the same again made a new tree", seed)
		}
		if got := tree.Restrict(overlaid, over); !tree.Equal(got, over) {
			t.Fatalf("seed %d: the overlay holds %s, want %s", seed, show(got), show(over))
		}
	}
}

func TestRestrictKeepsWhatBothHave(t *testing.T) {
	root := yangtest.Probe(t).Root()
	for seed := range uint64(300) {
		g := treetest.New(seed)
		n, shape := g.Node(root), g.Node(root)
		want, allowed := flatten(n), flatten(shape)
		maps.DeleteFunc(want, func(p, _ string) bool { _, ok := allowed[p]; return !ok })
		if got := flatten(tree.Restrict(n, shape)); !maps.Equal(got, want) {
			t.Fatalf("seed %d:\n got %q\nwant %q", seed, got, want)
		}
	}
}

func TestConstructorsMergeRepeats(t *testing.T) {
	p := at(t, "/interface[name=e0]")
	a, b := read(t, `{"interface":{"name":"e0","mtu":100}}`), read(t, `{"interface":{"name":"e0","enabled":true}}`)
	const want = `{"name":"e0","enabled":true,"mtu":100}`
	list, twice := tree.NewList(p.Last().Node, []tree.Node{a.Get(p), {}, b.Get(p)})
	if show(list) != "["+want+"]" || show(twice) != want {
		t.Errorf("NewList gave %s, and %s twice", show(list), show(twice))
	}
	s := p.Last().Node
	if got := tree.NewContainer(s.Parent, []tree.Node{a.Child(s), {}, b.Child(s)}); show(got.Get(p)) != want {
		t.Errorf("NewContainer gave %s", show(got))
	}
	if got := tree.NewEntry(s, []tree.Node{tree.NewLeaf(s.Child("mtu"), "100")}); got.Exists() {
		t.Errorf("an entry without its key is %s", show(got))
	}
}

func TestEachCaseThatADeviceHoldsIsInForce(t *testing.T) {
	entry := at(t, "/interface[name=e0]")
	s := entry.Last().Node
	dhcp, static := s.Child("lease").Case, s.Child("address").Case
	one := read(t, `{"interface":{"name":"e0","address":{"ip":"10.0.0.1","length":8}}}`).Get(entry)
	both := tree.NewEntry(s, append(slices.Collect(one.All()), tree.NewLeaf(s.Child("lease"), "60")))
	if one.Chooses(dhcp) || !one.Chooses(static) || !both.Chooses(dhcp) || !both.Chooses(static) {
		t.Errorf("one case: %v, %v; both: %v, %v", one.Chooses(dhcp), one.Chooses(static), both.Chooses(dhcp), both.Chooses(static))
	}
}
