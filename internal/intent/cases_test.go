package intent

import (
	"fmt"
	"slices"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/tree/treetest"
	"github.com/plumb-net/plumb/internal/yang/yangtest"
)

// In this model two cases that both lose to a third may or may not rule each other out.
const choicesModel = `module choices {
  yang-version 1.1; namespace "urn:choices"; prefix c;
  grouping modes {
    leaf plain { type boolean; }
    choice outer {
      case split {
        leaf both { type boolean; }
        choice inner { leaf left { type empty; } container right { leaf x { type boolean; } leaf y { type empty; } } }
      }
      list rule { key name; ordered-by user; leaf name { type enumeration { enum a; enum b; enum c; } } }
      container deep { choice last { leaf one { type empty; } leaf other { type boolean; } } }
    }
  }
  uses modes;
  list port { key name; leaf name { type enumeration { enum a; } } uses modes; }
}`

func TestCrowdsInRivalCasesMergeAndConflictAsIfAskedOneByOne(t *testing.T) {
	root := yangtest.Compile(t, choicesModel).Root()
	conflicts := map[bool]int{}
	for seed := range uint64(40) {
		c := crowd{Generator: treetest.New(seed), root: root}
		// The intents of one priority are mostly parts of one config, and so mostly agree.
		var camps []crowd
		for range 3 {
			c.common, c.odds = c.Node(c.root), []int{3, 30, 300}[seed%3]
			camps = append(camps, c)
		}
		random := func(name string) *Intent {
			priority := c.Int32N(3)
			in := camps[priority].intent(name)
			in.Priority = priority
			return in
		}
		var intents []*Intent
		for i := range 4 * fewSetters {
			intents = append(intents, random(fmt.Sprint(i)))
		}
		m := Merge(intents)
		for step := range 12 {
			// At times a whole camp leaves, and a case that had lost wins.
			gone := c.Int32N(8)
			var stay, leave, come []*Intent
			for _, in := range m.Intents {
				if in.Priority == gone || c.IntN(50) == 0 {
					leave = append(leave, in)
				} else {
					stay = append(stay, in)
				}
			}
			for i := range []int{0, 1, 1, 3, fewSetters}[c.IntN(5)] {
				come = append(come, random(fmt.Sprint(c.IntN(100), "-", step, "-", i)))
			}
			want := FindConflict(stay, come)
			conflicts[want != nil]++
			for _, r := range []*Revision{m.Revise(leave, come), m.Draft().Revise(leave, come)} {
				if got := r.Conflict(); fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("seed %d, step %d: the conflict is %v, want %v", seed, step, got, want)
				}
			}
			m = m.Update(leave, come)
			if err := c.checkSum(&m.Sum, slices.SortedFunc(slices.Values(slices.Concat(stay, come)), Compare)); err != nil {
				t.Fatalf("seed %d, step %d: %v", seed, step, err)
			}
		}
	}
	if conflicts[true] < 50 || conflicts[false] < 50 {
		t.Errorf("%d revisions had a conflict and %d had none, want many of each", conflicts[true], conflicts[false])
	}
}
