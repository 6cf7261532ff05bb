package intent

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// randomRules returns the path of a user-ordered list, and a maker of intents with some entries
// of it. One in so many has them in any order, and the others in the same.
func randomRules(t *testing.T, r *rand.Rand, odds int) (path.Path, func(name string) *Intent) {
	root := yangtest.Probe(t).Root()
	p, err := path.Parse(root, "/acl[name=in]/rule")
	if err != nil {
		t.Fatal(err)
	}
	return p, func(name string) *Intent {
		// Three entries are widely held, and the others seldom.
		names := slices.Concat(r.Perm(3)[:r.IntN(4)], []int{3 + r.IntN(20), 23 + r.IntN(20)})
		if slices.Sort(names); r.IntN(odds) == 0 {
			r.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		}
		var rules []string
		for _, n := range names {
			rules = append(rules, fmt.Sprintf(`{"name":"r%d"}`, n))
		}
		content, errs := Compile(root, []Item{{Path: p.String(), Value: []byte("[" + strings.Join(rules, ",") + "]")}})
		if errs != nil {
			t.Fatal(errs)
		}
		return &Intent{Name: name, Content: content}
	}
}

func TestDissentersAreThoseWithAnotherOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	p, random := randomRules(t, r, 1)
	draft := Merge(nil).Draft()
	for step := range 600 {
		name := fmt.Sprint(r.IntN(150))
		leave := slices.DeleteFunc(slices.Clone(draft.Intents), func(in *Intent) bool { return in.Name != name })
		draft.Accept(draft.Revise(leave, []*Intent{random(name)}[:min(1, r.IntN(4))]))
		x := draft.setters.open(nil)[path.Hop{Node: p[0].Node}].open(p[:1].Entry(nil))[path.EntryHop(p[0].Keys)].open(p[:1])[path.Hop{Node: p[1].Node}]
		list := random("").Tree.Get(p)
		want := slices.DeleteFunc(slices.Clone(draft.Intents), func(in *Intent) bool { return tree.SameOrder(list, in.Tree.Get(p)) })
		parts := x.dissenters(p, list)
		got := slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(parts[:]...)), Compare))
		if !slices.Equal(got, want) || !slices.IsSortedFunc(parts[0], Compare) || !slices.IsSortedFunc(parts[1], Compare) {
			t.Fatalf("step %d: %d dissenters, want %d", step, len(got), len(want))
		}
	}
}

func TestOrdersInACrowdAreInConflictAsIfAskedOneByOne(t *testing.T) {
	disputes := map[bool]int{}
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 0))
		_, random := randomRules(t, r, []int{1, 4, 30}[seed%3])
		intents := make([]*Intent, 8*fewSetters)
		for i := range intents {
			intents[i] = random(fmt.Sprint(r.IntN(100), "-", i))
			intents[i].Priority = r.Int32N(2)
		}
		orders, draft := NewDisputes(intents), Merge(nil).Draft()
		for i, in := range intents {
			want := conflictWith(intents[:i], in) != nil
			if disputes[want]++; orders.Add(in) != want {
				t.Fatalf("seed %d: that %s is disputed should be %v", seed, in.Name, want)
			}
			// The first of those that are there leaves, and another comes along.
			leave, come := draft.Intents[:min(i, 1)], []*Intent{in, random("other")}
			got, first := draft.Revise(leave, come).Conflict(), FindConflict(draft.Intents[len(leave):], come)
			if fmt.Sprint(got) != fmt.Sprint(first) {
				t.Fatalf("seed %d, %s: the conflict is %v, want %v", seed, in.Name, got, first)
			}
			draft.Accept(draft.Revise(nil, come[:1]))
		}
	}
	if disputes[true] < 100 || disputes[false] < 100 {
		t.Errorf("%d were disputed and %d were not, want many of each", disputes[true], disputes[false])
	}
}
