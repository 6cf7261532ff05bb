package intent

import (
	"slices"
	"strconv"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/tree/treetest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func TestSettersAreThoseThatHaveThePath(t *testing.T) {
	root := yangtest.Probe(t).Root()
	for seed := range uint64(8) {
		g := treetest.New(seed)
		intents := make([]*Intent, fewSetters<<seed/4)
		for i := range intents {
			intents[i] = &Intent{Name: strconv.Itoa(i), Priority: int32(i % 3), Content: Content{Tree: g.Node(root)}}
		}
		m := Merge(intents)
		for range 300 {
			p := g.Path(root)
			var got []*Intent
			for in := range m.Setters(p) {
				got = append(got, in)
			}
			want := slices.DeleteFunc(slices.Clone(m.Intents), func(in *Intent) bool { return !in.Tree.Get(p).Exists() })
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d, %s: %d setters, want %d", seed, p, len(got), len(want))
			}
		}
	}
}

func TestOneOfManyConfigsIsFoundWithoutAskingTheOthers(t *testing.T) {
	root := yangtest.Probe(t).Root()
	var (
		intents []*Intent
		p       path.Path
		err     error
	)
	for i := range 2000 {
		if p, err = path.Parse(root, "/interface[name=e"+strconv.Itoa(i)+"]/mtu"); err != nil {
			t.Fatal(err)
		}
		intents = append(intents, &Intent{Name: strconv.Itoa(i), Content: Content{Tree: tree.Node{}.Set(p, tree.NewLeaf(p.Last().Node, "9000"))}})
	}
	if asked := Merge(intents).setters.narrow(p); !slices.Equal(asked, intents[1999:]) {
		t.Errorf("%d intents are asked, want the last alone", len(asked))
	}
}

func TestRivalsHoldEveryIntentThatClashes(t *testing.T) {
	root := yangtest.Probe(t).Root()
	clashing, spared := 0, 0
	for seed := range uint64(60) {
		g := treetest.New(seed)
		c, x := crowd{g, root, g.Node(root), 5 + 10*int(seed%4)}, Index{}
		for i := range 3 * fewSetters {
			in := c.intent(strconv.Itoa(i))
			rivals := x.Rivals(in)
			spared += len(x.all()) - len(rivals)
			for _, other := range x.all() {
				if at, clashes := Clash(other.Tree, in.Tree); clashes {
					if clashing++; !slices.Contains(rivals, other) {
						t.Fatalf("seed %d: %s clashes with %s at %s, and is not among its rivals", seed, other.Name, in.Name, at)
					}
				}
			}
			x.Add(in)
		}
	}
	if clashing < 1000 || spared < 1000 {
		t.Errorf("%d pairs clash, and %d were spared", clashing, spared)
	}
}
