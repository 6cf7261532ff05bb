package tree_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/tree/treetest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// outcomes shows what the operations on trees make of two roots, and of an edit of the first.
func outcomes(a, b tree.Node, p path.Path, v tree.Node) string {
	changes := tree.Diff(a, b)
	text := fmt.Sprintln(tree.Equal(a, b), a.Leaves(), a.Size(50), a.HasOrder())
	for _, c := range changes {
		text += fmt.Sprintln(c.Path, show(c.From), show(c.To))
	}
	for _, n := range []tree.Node{
		a, a.Get(p), a.Get(p).Shell(), a.Set(p, v), a.Delete(p), a.Apply(changes),
		tree.Merge(a, b), tree.Overlay(a, b), tree.Restrict(a, b),
	} {
		text += fmt.Sprintln(show(n), show(n.Pack()))
	}
	return text
}

func TestPackedTreesReadAndChangeAsLooseOnesDo(t *testing.T) {
	root := yangtest.Probe(t).Root()
	for seed := range uint64(200) {
		g := treetest.New(seed)
		if seed%2 == 0 {
			// With long values, the blocks end at every depth.
			g.Extra = []string{"", "odd", strings.Repeat("x", g.IntN(1500))}
		}
		g.MixCases = seed%5 == 0
		a, p := g.Node(root), g.Path(root)
		b, v := g.Edit(root, a), g.At(p)
		if seed%3 == 0 {
			b = g.Node(root)
		}
		if !tree.Equal(a, a.Pack()) || !tree.Equal(a.Pack(), a) {
			t.Fatalf("seed %d: %s is not equal to itself once packed", seed, show(a))
		}
		want := outcomes(a, b, p, v)
		for _, got := range []string{outcomes(a.Pack(), b, p, v), outcomes(a, b.Pack(), p, v.Pack()), outcomes(a.Pack(), b.Pack(), p, v)} {
			if got != want {
				t.Fatalf("seed %d:\n got %s\nwant %s", seed, got, want)
			}
		}
	}
}

func TestValuesOfAnyLengthOutliveWhatTheyWerePackedFrom(t *testing.T) {
	description, empty := at(t, "/interface[name=e0]/description"), at(t, "/interface[name=e1]/description")
	leaf := func(p path.Path, length int) tree.Node {
		return tree.NewLeaf(p.Last().Node, strings.Repeat("x", length))
	}
	packed := map[int]tree.Node{}
	// These fill a block to each of its last bytes, and overflow a cell's fields.
	for _, from := range []int{0, 4000, 1<<16 - 60} {
		for length := from; length < from+120; length++ {
			packed[length] = tree.Node{}.Set(description, leaf(description, length)).Set(empty, leaf(empty, 0)).Pack()
		}
	}
	runtime.GC()
	for length, n := range packed {
		if !tree.Equal(n.Get(description), leaf(description, length)) || !tree.Equal(n.Get(empty), leaf(empty, 0)) {
			t.Fatalf("a value of %d bytes came back in %s", length, show(n))
		}
	}
}

func TestPackingKeepsAnOrderWithWideGaps(t *testing.T) {
	before := rules(t, "abcdef")
	list := tree.Place(rules(t, "abcdefuvwxyz"), before, rules(t, "azbycxdwevfu"))
	if got := letters(list.Pack()); got != "azbycxdwevfu" {
		t.Errorf("the order is %s", got)
	}
}

func TestPackingAgainSharesWhatIsPacked(t *testing.T) {
	var n tree.Node
	description := func(i int) path.Path { return at(t, "/interface[name=e"+strconv.Itoa(i)+"]/description") }
	set := func(n tree.Node, i int, text string) tree.Node {
		return n.Set(description(i), tree.NewLeaf(description(i).Last().Node, text))
	}
	for i := range 100 {
		n = set(n, i, strings.Repeat("x", 300))
	}
	n = n.Pack()
	if !tree.Same(n.Pack(), n) {
		t.Error("packing twice made a new tree")
	}
	list, unshared := description(0).Parent().Entry(nil), 0
	for range tree.Pairs(n.Get(list), set(n, 50, "new").Pack().Get(list)) {
		unshared++
	}
	if unshared != 1 {
		t.Errorf("after an edit of one entry, %d are not shared", unshared)
	}
}
