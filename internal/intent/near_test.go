package intent

import (
	"fmt"
	"slices"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/tree/treetest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// lengthen returns n with 40 entries more in each list, but for those within the new entries.
func (c crowd) lengthen(n tree.Node) tree.Node {
	if n = n.Map(c.lengthen); n.Kind() != tree.List {
		return n
	}
	entries := slices.Collect(n.All())
	for _, i := range c.Perm(40) {
		bare := tree.BareEntry(n.Schema(), slices.Repeat([]string{fmt.Sprint("k", i)}, len(n.Schema().Keys())))
		e := bare.Finger()
		for child := range entries[0].All() {
			if child.IsValue() && !child.Schema().IsKey() {
				e.Swap(child, child)
			}
		}
		entries = append(entries, e.Node())
	}
	list, _ := tree.NewList(n.Schema(), entries)
	return list
}

// sliver returns some three entries of each list in n, now and then in reverse.
func (c crowd) sliver(n tree.Node) tree.Node {
	if n.Kind() != tree.List {
		return c.part(n.Map(c.sliver))
	}
	entries := slices.DeleteFunc(slices.Collect(n.All()), func(tree.Node) bool { return c.IntN(n.Len()) > 2 })
	for i, e := range entries {
		entries[i] = c.sliver(e)
	}
	if c.IntN(6) == 0 {
		slices.Reverse(entries)
	}
	list, _ := tree.NewList(n.Schema(), entries)
	return list
}

// plainConflict is FindConflict, with no regard for cost.
func plainConflict(settled, newcomers []*Intent) *Conflict {
	all := slices.Concat(settled, newcomers)
	for i, in := range newcomers {
		var sum tree.Node
		before, disputed := all[:len(settled)+i], false
		for _, other := range before {
			if other.Priority == in.Priority {
				sum, disputed = tree.Merge(sum, other.Tree), disputed || disordered(other.Tree, in.Tree)
			}
		}
		if c := conflictWith(before, in); c != nil && (disputed || clashesOverValue(sum, in.Tree)) {
			return c
		}
	}
	return nil
}

func TestSmallIntentsBesideLargeOnesMergeAndClashAsAnyDo(t *testing.T) {
	root := yangtest.Probe(t).Root()
	conflicts := map[bool]int{}
	for seed := range uint64(400) {
		c := crowd{Generator: treetest.New(seed), root: root, odds: 2}
		c.common = c.lengthen(c.Node(root))
		m := Merge([]*Intent{c.intent("a"), c.intent("b"), c.intent("c")}[:1+c.IntN(3)])
		for step := range 6 {
			var leave, come []*Intent
			stay := slices.DeleteFunc(slices.Clone(m.Intents), func(in *Intent) bool {
				if len(in.Name) > 1 && c.IntN(3) == 0 {
					leave = append(leave, in)
				}
				return slices.Contains(leave, in)
			})
			for i := range 1 + c.IntN(2) {
				in := c.intent(fmt.Sprint(step, "-", i))
				if c.IntN(6) > 0 {
					in.Tree = c.sliver(c.common)
				}
				for c.IntN(3) > 0 {
					in.Tree = c.Edit(root, in.Tree)
				}
				come = append(come, in)
			}
			r, drafted, want := m.Revise(leave, come), m.Draft().Revise(leave, come), plainConflict(stay, come)
			for _, got := range []*Conflict{FindConflict(stay, come), r.Conflict(), drafted.Conflict()} {
				if fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("seed %d, step %d: the conflict is %v, want %v", seed, step, got, want)
				}
			}
			conflicts[want != nil]++
			m, drafted.Tree = m.Update(leave, come), inOrderOf(drafted.Tree, r.Tree)
			for _, sum := range []*Sum{&r.Sum, &drafted.Sum} {
				if err := c.checkSum(sum, m.Intents); err != nil {
					t.Fatalf("seed %d, step %d: %v", seed, step, err)
				}
			}
		}
	}
	if conflicts[true] < 50 || conflicts[false] < 50 {
		t.Errorf("%d revisions had a conflict and %d had none, want many of each", conflicts[true], conflicts[false])
	}
}
