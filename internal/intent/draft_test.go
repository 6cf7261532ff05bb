package intent

import (
	"fmt"
	"slices"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/tree/treetest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// inOrderOf returns n with each user-ordered list arranged as like has it.
func inOrderOf(n, like tree.Node) tree.Node {
	return tree.Arrange(n.Map(func(c tree.Node) tree.Node { return inOrderOf(c, like.Peer(c)) }), like)
}

func TestADraftIsWhatMergingAllAgainGivesButForOrders(t *testing.T) {
	root := yangtest.Probe(t).Root()
	for seed := range uint64(12) {
		c := crowd{Generator: treetest.New(seed), root: root}
		c.common, c.odds = c.Node(root), []int{2, 10, 200}[seed%3]
		var all []*Intent
		for i := range []int{0, fewSetters, 2 * fewSetters}[c.IntN(3)] {
			all = append(all, c.intent(fmt.Sprint(i)))
		}
		base := Merge(all)
		draft := base.Draft()
		for step := range 30 {
			var leave, come []*Intent
			for _, in := range all {
				if c.IntN(20) > 0 {
					continue
				}
				if leave = append(leave, in); c.IntN(2) == 0 {
					come = append(come, c.intent(in.Name))
				}
			}
			for i := range c.IntN(6) {
				come = append(come, c.intent(fmt.Sprint(step, "-", i)))
			}
			r := draft.Revise(leave, come)
			all = slices.DeleteFunc(all, func(in *Intent) bool { return slices.Contains(leave, in) })
			if slices.SortFunc(all, Compare); (r.Conflict() == nil) != (FindConflict(all, come) == nil) {
				t.Fatalf("seed %d, step %d: the conflict is %v, want %v", seed, step, r.Conflict(), FindConflict(all, come))
			}
			draft.Accept(r)
			all = append(all, come...)
			want, got := Merge(all), draft.Sum
			got.Tree = inOrderOf(got.Tree, want.Tree)
			if err := c.checkSum(&got, want.Intents); err != nil || !slices.Equal(draft.Intents, want.Intents) {
				t.Fatalf("seed %d, step %d: %d intents, want %d: %v", seed, step, len(draft.Intents), len(want.Intents), err)
			}
		}
		if err := c.checkSum(&base.Sum, base.Intents); err != nil {
			t.Fatalf("seed %d: what the draft started from has changed: %v", seed, err)
		}
	}
}
