package tree_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// The paths stay near each other, as the finger needs, and now and then jump.
func TestAnEditorDoesWhatSetDoes(t *testing.T) {
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 3))
		var want tree.Node
		editor, versions := want.Edit(), map[tree.Node]string{}
		list, id := 0, 0
		for step := range 4000 {
			if id = (id + r.IntN(4) + 299) % 300; r.IntN(150) == 0 {
				list, id = r.IntN(3), r.IntN(300)
			}
			entry := at(t, fmt.Sprintf([]string{"/interface[name=e%d]", "/acl[name=in]/rule[name=r%d]", "/acl[name=out]/rule[name=r%d]"}[list], id))
			p, v := randomEdit(r, entry, step/1000%2 == 1)
			editor.Set(p, v)
			want = want.Set(p, v)
			for _, q := range []path.Path{p, entry, entry.Entry(nil), nil}[:2+r.IntN(100)/49] {
				got := editor.Get(q)
				if !tree.Equal(got, want.Get(q)) {
					t.Fatalf("seed %d, step %d: %s is\n%s\nwant\n%s", seed, step, q, show(got), show(want.Get(q)))
				}
				if len(q) == 0 {
					versions[got] = show(got)
				}
			}
		}
		if got := editor.Root(); show(got) != show(want) {
			t.Fatalf("seed %d: the root is\n%s\nwant\n%s", seed, show(got), show(want))
		}
		for old, text := range versions {
			if show(old) != text {
				t.Fatalf("seed %d: an old version changed from %s to %s", seed, text, show(old))
			}
		}
	}
}

// randomEdit sets or deletes an entry, its key or a leaf in it.
func randomEdit(r *rand.Rand, entry path.Path, draining bool) (path.Path, tree.Node) {
	s := entry.Last().Node
	leaf, value := s.Child("action"), []string{"deny", "permit"}[r.IntN(2)]
	if leaf == nil {
		leaf, value = s.Child("mtu"), strconv.Itoa(100+r.IntN(2))
	}
	switch kind := r.IntN(200); {
	case kind == 0:
		return entry.Child(s.Keys()[0]), tree.NewLeaf(s.Keys()[0], "ignored")
	case kind == 1:
		return entry.Child(s.Keys()[0]), tree.Node{}
	case kind < 20 || draining:
		return entry, tree.Node{}
	case kind < 40:
		return entry.Child(leaf), tree.Node{}
	case kind < 80:
		return entry, tree.BareEntry(s, entry.Last().Keys)
	default:
		return entry.Child(leaf), tree.NewLeaf(leaf, value)
	}
}

func TestARunOfEditsCopiesEachPageOnce(t *testing.T) {
	perEntry := func(n int) float64 {
		var root tree.Node
		var changes []tree.Change
		for i := range n {
			p := at(t, fmt.Sprintf("/interface[name=e%d]/mtu", i))
			root = root.Set(p, tree.NewLeaf(p.Last().Node, "100"))
			changes = append(changes, tree.Change{Path: p, To: tree.NewLeaf(p.Last().Node, "200")})
		}
		return testing.AllocsPerRun(1, func() { root.Apply(changes) }) / float64(n)
	}
	if got := perEntry(3000); got > 1.6 {
		t.Errorf("%.1f allocations for each entry, want little more than its own", got)
	}
}

// placed is Place on slices.
func placed(list, before, like []string) []string {
	like = slices.DeleteFunc(slices.Clone(like), func(k string) bool { return !slices.Contains(list, k) })
	isNew := func(k string) bool { return slices.Contains(like, k) && !slices.Contains(before, k) }
	out := slices.DeleteFunc(slices.Clone(list), isNew)
	for i, k := range like {
		if !isNew(k) {
			continue
		}
		to := len(out)
		if next := slices.IndexFunc(like, func(k string) bool { return !isNew(k) }); i > 0 {
			to = slices.Index(out, like[i-1]) + 1
		} else if next >= 0 {
			to = slices.Index(out, like[next])
		}
		out = slices.Insert(out, to, k)
	}
	return out
}

// One list takes every change in turn, so its ranks get gaps and use them up.
func TestALongListKeepsItsOrderThroughManyPlacings(t *testing.T) {
	p := at(t, "/acl[name=in]/rule")
	for seed := range uint64(10) {
		r := rand.New(rand.NewPCG(seed, 4))
		var list tree.Node
		for step := range 150 {
			before := names(list)
			var entries []tree.Node
			for i := range 1 + r.IntN([]int{3, 3, 20}[r.IntN(3)]) {
				key := fmt.Sprint(r.IntN(10), "-", step, "-", i)
				if len(before) > 0 && r.IntN(2) == 0 {
					key = before[r.IntN(1+r.IntN(len(before)))]
				}
				entries = append(entries, tree.BareEntry(ruleList(t), []string{key}))
			}
			like, _ := tree.NewList(ruleList(t), entries)
			merged := tree.Merge(list, like)
			next := tree.Place(merged, list, like)
			if want := placed(names(merged), before, names(like)); !slices.Equal(names(next), want) {
				t.Fatalf("seed %d: %v into %v:\n got %v\nwant %v", seed, names(like), before, names(next), want)
			}
			if next = tree.Arrange(next, like); !slices.Equal(names(tree.Restrict(next, like)), names(like)) || !tree.SameOrder(like, next) {
				t.Fatalf("seed %d: %v is not in the order %v", seed, names(next), names(like))
			}
			from, to := tree.Node{}.Set(p.Parent(), tree.BareEntry(p[0].Node, p[0].Keys)).Set(p, list), tree.Node{}.Set(p, next)
			if got := names(from.Apply(tree.Diff(from, to)).Get(p)); !slices.Equal(got, names(next)) {
				t.Fatalf("seed %d: the diff leads to\n%v\nwant\n%v", seed, got, names(next))
			}
			list = next
		}
	}
}
