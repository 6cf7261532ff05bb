package deviation_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// An aclWorld has Configs that take their rules from one long order, so there is a way to give each its own.
type aclWorld struct {
	*world
	*rand.Rand
	order  []int
	script *strings.Builder
}

func newACLWorld(t *testing.T, seed uint64) aclWorld {
	r, script := rand.New(rand.NewPCG(seed, 5)), &strings.Builder{}
	return aclWorld{newWorld(t, script), r, r.Perm(6), script}
}

func (w aclWorld) someRules() string {
	var names []string
	for _, i := range slices.Sorted(slices.Values(w.Perm(len(w.order))[:1+w.IntN(3)])) {
		names = append(names, fmt.Sprint("r", w.order[i]))
	}
	return rules(names...)
}

func (w aclWorld) configure(name string) {
	w.do(fmt.Sprintf("config %s revertive=false priority=%d", name, w.IntN(2)), []string{w.someRules()})
}

// deviating returns the Configs that wait, have a deviation, or lack their order.
func (w aclWorld) deviating() (names []string) {
	p := w.path("/acl[name=in]/rule")
	for _, out := range w.decide().Outcomes {
		if !out.Current || len(out.Accepted) > 0 || !tree.SameOrder(w.configs[out.Name].Intent.Tree.Get(p), w.device.Get(p)) {
			names = append(names, out.Name)
		}
	}
	return names
}

func TestConfigsThatShareRulesAllHaveTheirOrder(t *testing.T) {
	for seed := range uint64(*plots * 5) {
		w := newACLWorld(t, seed)
		if seed%2 == 0 {
			w.do("device set "+w.someRules(), nil)
			w.order = w.Perm(len(w.order))
		}
		for range 8 {
			for range 1 + w.IntN(2) {
				if name := pick(w.Rand, []string{"a", "b", "c", "d"}); w.configs[name] == nil || !w.configs[name].Deleting && w.IntN(4) > 0 {
					w.configure(name)
				} else {
					w.do("delete "+name, nil)
				}
			}
			if w.settle(); w.deviating() != nil {
				t.Fatalf("seed %d: %v lack their order:\n%s", seed, w.deviating(), w.script)
			}
		}
	}
}

func keysOf(list tree.Node) (keys []string) {
	for e := range list.All() {
		keys = append(keys, e.Keys()[0])
	}
	return keys
}

func suitsAll(keys []string, orders [][]string) bool {
	return !slices.ContainsFunc(orders, func(order []string) bool {
		present := slices.DeleteFunc(slices.Clone(order), func(key string) bool { return !slices.Contains(keys, key) })
		return !slices.IsSortedFunc(present, func(a, b string) int { return slices.Index(keys, a) - slices.Index(keys, b) })
	})
}

// canSuitAll tries every way to put the rest after first.
func canSuitAll(first, rest []string, orders [][]string) bool {
	for i, key := range rest {
		if canSuitAll(append(first, key), slices.Concat(rest[:i], rest[i+1:]), orders) {
			return true
		}
	}
	return len(rest) == 0 && suitsAll(first, orders)
}

func TestARejectedOrderCostsNoOtherConfigItsOwn(t *testing.T) {
	for seed := range uint64(*plots * 5) {
		w := newACLWorld(t, seed)
		for _, name := range []string{"a", "b", "c", "d"} {
			w.configure(name)
		}
		w.settle()
		p := w.path("/acl[name=in]/rule")
		entries := slices.Collect(w.device.Get(p).All())
		w.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		list, _ := tree.NewList(p.Last().Node, entries[w.IntN(2):])
		w.device = w.device.Set(p, list)
		w.settle()
		for range 20 {
			before := w.deviating()
			i := slices.IndexFunc(before, func(name string) bool { return w.configs[name].Deviation != nil })
			if i < 0 {
				break
			}
			// The others keep their order if they have it, and the accepted one if not.
			var orders [][]string
			for name, c := range w.configs {
				own, have := c.Intent.Tree.Get(p), w.device.Get(p)
				if name != before[i] && !tree.SameOrder(own, have) {
					own = tree.Restrict(have, own)
				}
				orders = append(orders, keysOf(own))
			}
			w.run("deviation " + before[i] + " delete")
			if got := keysOf(w.device.Get(p)); !suitsAll(got, orders) && canSuitAll(nil, got, orders) {
				t.Fatalf("seed %d: %v lacks one of the orders %v:\n%s", seed, got, orders, w.script)
			}
		}
		if left := w.deviating(); left != nil {
			t.Fatalf("seed %d: %v still deviate:\n%s", seed, left, w.script)
		}
	}
}

func TestAConfigThatComesBackGivesWayToOrdersThatManyHold(t *testing.T) {
	w := newWorld(t, io.Discard)
	w.run("config own", rules("a", "b", "c"))
	w.run("vanish own")
	for i := range 40 {
		w.do(fmt.Sprintf("config x%02d", i), []string{rules("a", "b")})
		w.do(fmt.Sprintf("config y%02d", i), []string{rules("b", "c")})
	}
	w.settle()
	w.run("config z", rules("c", "a"))
	w.run("config own", rules("a", "b", "c"))
	if problem := w.outcome().Problem; problem == nil || problem.Kind != deviation.Conflict {
		t.Errorf("the problem is %v, want a conflict", problem)
	}
}
