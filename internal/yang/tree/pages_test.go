package tree_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/tree"
)

// manyKeys is enough for three levels of pages.
const manyKeys = 4000

func byKey(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }

// The list grows from nothing to three levels, churns, and drains again.
func TestLargeListsMatchAMap(t *testing.T) {
	for _, text := range []string{"/system/user", "/acl[name=in]/rule"} {
		p := at(t, text)
		s, r := p.Last().Node, rand.New(rand.NewPCG(1, 2))
		var n, old tree.Node
		want, oldWant := map[string]tree.Node{}, map[string]tree.Node{}
		var order []string
		edit := func(id int, remove bool) {
			key := strconv.Itoa(id)
			var e tree.Node
			if remove {
				delete(want, key)
				order = slices.DeleteFunc(order, func(k string) bool { return k == key })
			} else {
				if !want[key].Exists() {
					order = append(order, key)
				}
				e = tree.BareEntry(s, []string{key})
				want[key] = e
			}
			n = n.Set(p.Entry([]string{key}), e)
			if r.IntN(200) == 0 {
				checkList(t, n.Get(p), want, order)
				checkPairs(t, old.Get(p), n.Get(p), oldWant, want)
				checkPairs(t, n.Get(p), old.Get(p), want, oldWant)
				if r.IntN(3) == 0 {
					old, oldWant = n, maps.Clone(want)
				}
			}
		}
		for _, id := range r.Perm(manyKeys) {
			edit(id, false)
		}
		for range manyKeys / 2 {
			edit(r.IntN(manyKeys), r.IntN(2) == 0)
		}
		for id := range manyKeys {
			edit(id, true)
		}
		if n.Get(p).Exists() {
			t.Errorf("%s: the drained list is %s", text, show(n.Get(p)))
		}
	}
}

func checkList(t *testing.T, list tree.Node, want map[string]tree.Node, order []string) {
	t.Helper()
	if !list.Ordered() {
		order = slices.SortedFunc(maps.Keys(want), byKey)
	}
	if got := names(list); !slices.Equal(got, order) || list.Len() != len(want) {
		t.Fatalf("Len is %d, and the entries are %v; want %v", list.Len(), got, order)
	}
	for _, most := range []int{0, len(want) / 2, len(want) - 1, len(want)} {
		if got := list.LongerThan(most); got != (len(want) > most) {
			t.Fatalf("LongerThan(%d) is %t, with %d entries", most, got, len(want))
		}
	}
	for id := range manyKeys {
		if key := strconv.Itoa(id); !tree.Same(list.Entry(key), want[key]) {
			t.Fatalf("entry %s is %s, want %s", key, show(list.Entry(key)), show(want[key]))
		}
	}
}

func checkPairs(t *testing.T, a, b tree.Node, inA, inB map[string]tree.Node) {
	t.Helper()
	var got, want [][2]tree.Node
	for id := range manyKeys {
		if key := strconv.Itoa(id); !tree.Same(inA[key], inB[key]) {
			want = append(want, [2]tree.Node{inA[key], inB[key]})
		}
	}
	for x, y := range tree.Pairs(a, b) {
		got = append(got, [2]tree.Node{x, y})
	}
	if !slices.Equal(got, want) {
		t.Fatalf("Pairs gave %d pairs that are not the %d that differ", len(got), len(want))
	}
}

func TestEqualListsMayHaveDifferentPages(t *testing.T) {
	p := at(t, "/acl[name=in]/rule")
	for _, size := range []int{1, 32, 33, 1024, 1025} {
		var grown tree.Node
		var entries []tree.Node
		for _, id := range rand.New(rand.NewPCG(1, 2)).Perm(size) {
			keys := []string{strconv.Itoa(id)}
			entries = append(entries, tree.BareEntry(p.Last().Node, keys))
			grown = grown.Set(p.Entry(keys), tree.BareEntry(p.Last().Node, keys))
		}
		list, _ := tree.NewList(p.Last().Node, entries)
		built := tree.Node{}.Set(p, list)
		if !tree.Equal(built, grown) || tree.Diff(built, grown) != nil {
			t.Errorf("%d entries: a list built at once differs from one grown", size)
		}
		first := entries[0].Under(p)
		moved := built.Delete(first).Set(first, entries[0])
		if got := names(moved.Get(p)); got[size-1] != entries[0].Keys()[0] || tree.Equal(built, moved) != (size == 1) {
			t.Errorf("%d entries: one that is added again does not go last", size)
		}
	}
}
