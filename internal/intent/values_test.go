package intent

import (
	"testing"

	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/tree/treetest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// clashesOverValue reports whether the root b has a Clash with a that is not over an order.
func clashesOverValue(a, b tree.Node) bool {
	for p := range Clashes(a, b) {
		if !a.Get(p).Ordered() {
			return true
		}
	}
	return false
}

func TestValuesContradictWhatTheMergeOfTheirTreesWould(t *testing.T) {
	root := yangtest.Probe(t).Root()
	answers := map[bool]int{}
	for seed := range uint64(300) {
		c := crowd{Generator: treetest.New(seed), root: root, odds: 2}
		common := c.lengthen(c.Node(root))
		var (
			values Values
			sum    tree.Node
		)
		for step := range 20 {
			n := c.part(common)
			if c.IntN(5) > 0 {
				n = c.sliver(common)
			}
			for c.IntN(3) == 0 {
				n = c.Edit(root, n)
			}
			want := clashesOverValue(sum, n)
			if values.Contradict(n) != want {
				t.Fatalf("seed %d, step %d: Contradict is %t", seed, step, !want)
			}
			if values.below != nil {
				answers[want]++
			}
			values.Add(n)
			sum = tree.Merge(sum, n)
		}
	}
	if answers[true] < 200 || answers[false] < 200 {
		t.Errorf("of large Values, %d contradicted a tree and %d did not, want many of each", answers[true], answers[false])
	}
}
