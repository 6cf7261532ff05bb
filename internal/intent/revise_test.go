package intent

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/tree/treetest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// A crowd makes intents that are parts of one config, but for an edit now and then.
type crowd struct {
	*treetest.Generator
	root   *schema.Node
	common tree.Node
	odds   int // one in so many has an edit
}

func (c crowd) part(n tree.Node) tree.Node {
	return n.Map(func(child tree.Node) tree.Node {
		if c.IntN(4) == 0 {
			return tree.Node{}
		}
		return c.part(child)
	})
}

func (c crowd) intent(name string) *Intent {
	in := &Intent{Name: name, Priority: c.Int32N(3), Content: Content{Tree: c.part(c.common)}}
	for c.IntN(c.odds) == 0 {
		in.Tree = c.Edit(c.root, in.Tree)
	}
	for c.IntN(8) == 0 {
		in.Replaces = append(in.Replaces, c.Path(c.root))
	}
	return in
}

// checkSum holds a Sum against its intents, asked one by one.
func (c crowd) checkSum(got *Sum, intents []*Intent) error {
	var trees []tree.Node
	for _, in := range intents {
		trees = append(trees, in.Tree)
	}
	want := join(trees)
	if !tree.Equal(got.Tree, want) {
		return fmt.Errorf("the tree is\n%s\nwant\n%s", codec.EncodePlain(got.Tree), codec.EncodePlain(want))
	}
	for range 40 {
		p := c.Path(c.root)
		var found []*Intent
		for in := range got.Setters(p) {
			found = append(found, in)
		}
		setters := slices.DeleteFunc(slices.Clone(intents), func(in *Intent) bool { return !in.Tree.Get(p).Exists() })
		owners := slices.DeleteFunc(slices.Clone(intents), func(in *Intent) bool {
			return !slices.ContainsFunc(in.Replaces, func(r path.Path) bool { return r.Contains(p) })
		})
		if !slices.Equal(found, setters) || got.Scope.Covers(p) != (len(owners) > 0) {
			return fmt.Errorf("%s: %d setters, want %d; covered is %v, with %d owners", p, len(found), len(setters), got.Scope.Covers(p), len(owners))
		}
		if want.Get(p).Exists() {
			owners = setters
		}
		if owner := append(owners, nil)[0]; got.Owner(p) != owner {
			return fmt.Errorf("%s: the owner is %v, want %v", p, got.Owner(p), owner)
		}
	}
	if owned := slices.ContainsFunc(intents, func(in *Intent) bool { return len(in.Replaces) > 0 }); owned != (got.Scope != nil) {
		return fmt.Errorf("the scope is %v", got.Scope)
	}
	return nil
}

func TestRevisionIsWhatMergingAllAgainGives(t *testing.T) {
	root := yangtest.Probe(t).Root()
	conflicts := map[bool]int{}
	for seed := range uint64(30) {
		c := crowd{Generator: treetest.New(seed), root: root}
		c.common, c.odds = c.Node(root), []int{2, 10, 200}[seed%3]
		m := Merge(nil)
		for step := range 10 {
			var stay, leave, come []*Intent
			share := []int{1, 3, 60, 60}[c.IntN(4)]
			for _, in := range m.Intents {
				if c.IntN(share+1) > 0 {
					stay = append(stay, in)
				} else if leave = append(leave, in); c.IntN(2) == 0 {
					come = append(come, c.intent(in.Name))
				}
			}
			for i := range []int{0, 1, 2, 2 * fewSetters}[c.IntN(4)] {
				come = append(come, c.intent(fmt.Sprint(step, "-", i)))
			}
			all := slices.SortedFunc(slices.Values(slices.Concat(stay, come)), Compare)
			r, next := m.Revise(leave, come), m.Update(leave, come)
			got, want := r.Conflict(), FindConflict(stay, come)
			if conflicts[want != nil]++; fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("seed %d, step %d: the conflict is %v, want %v", seed, step, got, want)
			}
			for name, err := range map[string]error{
				"revised": c.checkSum(&r.Sum, all), "updated": c.checkSum(&next.Sum, all),
				"merged": c.checkSum(&Merge(all).Sum, all), "the one before": c.checkSum(&m.Sum, m.Intents),
			} {
				if err != nil {
					t.Fatalf("seed %d, step %d, %s: %v", seed, step, name, err)
				}
			}
			if m = next; !slices.Equal(m.Intents, all) {
				t.Fatalf("seed %d, step %d: the intents are not those given, strongest first", seed, step)
			}
		}
	}
	if conflicts[true] < 25 || conflicts[false] < 25 {
		t.Errorf("%d revisions had a conflict and %d had none, want many of each", conflicts[true], conflicts[false])
	}
}

func TestRevisingOneOfManyIntentsLooksAtNoOther(t *testing.T) {
	root := yangtest.Probe(t).Root()
	port := func(i int, mtu string) *Intent {
		content, errs := Compile(root, []Item{
			{Path: "/interface[name=e" + strconv.Itoa(i) + "]", Value: []byte(`{"mtu":` + mtu + `}`), Replace: true},
			{Path: "/system/hostname", Value: []byte(`"shared"`)},
		})
		if errs != nil {
			t.Fatal(errs)
		}
		return &Intent{Name: strconv.Itoa(i), Content: content}
	}
	allocations := func(n int) float64 {
		var intents []*Intent
		for i := range n {
			intents = append(intents, port(i, "9000"))
		}
		m, edited := Merge(intents), []*Intent{port(0, "1400")}
		return testing.AllocsPerRun(5, func() {
			if r := m.Revise(intents[:1], edited); r.Conflict() != nil || len(r.met) > 1 {
				t.Fatalf("the conflict is %v, among %d intents", r.Conflict(), len(r.met))
			}
		})
	}
	if small, large := allocations(100), allocations(2000); large > 1.2*small {
		t.Errorf("%v allocations among 2,000 intents, and %v among 100", large, small)
	}
}
