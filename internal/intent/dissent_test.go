package intent

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

func TestDissentersAreThoseWithAnotherOrder(t *testing.T) {
	root := yangtest.Probe(t).Root()
	p, err := path.Parse(root, "/acl[name=in]/rule")
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 3))
	random := func(name string) *Intent {
		// Three entries are widely held, and the others seldom.
		names := slices.Concat(r.Perm(3)[:r.IntN(4)], []int{3 + r.IntN(20), 23 + r.IntN(20)})
		r.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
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
	draft := Merge(nil).Draft()
	for step := range 600 {
		name := fmt.Sprint(r.IntN(150))
		leave := slices.DeleteFunc(slices.Clone(draft.Intents), func(in *Intent) bool { return in.Name != name })
		draft.Accept(draft.Revise(leave, []*Intent{random(name)}[:min(1, r.IntN(4))]))
		x := draft.setters.open(nil)[path.Hop{Node: p[0].Node}].open(p[:1].Entry(nil))[path.EntryHop(p[0].Keys)].open(p[:1])[path.Hop{Node: p[1].Node}]
		list := random("").Tree.Get(p)
		want := slices.DeleteFunc(slices.Clone(draft.Intents), func(in *Intent) bool { return tree.SameOrder(list, in.Tree.Get(p)) })
		if got := slices.SortedFunc(maps.Keys(x.dissenters(p, list)), Compare); !slices.Equal(got, want) {
			t.Fatalf("step %d: %d dissenters, want %d", step, len(got), len(want))
		}
	}
}
