package deviation_test

import (
	"flag"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/test/workload"
)

// An expectation is how many of the entries a plan writes, in halves, and what keeps the others waiting.
type expectation struct {
	halves  int
	problem *deviation.ProblemKind
}

func writes(halves int) expectation { return expectation{halves: halves} }

func waits(kind deviation.ProblemKind) expectation { return expectation{problem: &kind} }

// met reports whether the plan is as expected. An edit of an order is not counted.
func (e expectation) met(s site, plan *deviation.Plan) bool {
	written := 0
	for _, edit := range plan.Edits {
		if edit.Text != s.list() {
			written++
		}
	}
	if e.problem == nil {
		// A new ACL is one edit, with all its rules.
		return written == e.halves*s.n/2 || written == 1 && plan.Edits[0].Text == "/acl[name=in]" && e.halves > 0
	}
	return !plan.Acts() && slices.ContainsFunc(plan.Outcomes, func(out deviation.Outcome) bool {
		return out.Problem != nil && out.Problem.Kind == *e.problem || len(out.Pending) > 0 && out.Pending[0].Problem.Kind == *e.problem
	})
}

// A growth is a state of affairs that grows with a site, and what is then decided.
type growth struct {
	name    string
	only    string // a part of the names of the layouts that it makes sense in
	prepare func(site)
	want    expectation
}

// eachGrowth visits the growths in each layout that suits them. at returns one at a size, ready to be decided.
func eachGrowth(visit func(name string, at func(t testing.TB, n int) (site, func(*deviation.Plan) bool))) {
	for _, g := range growths {
		for _, l := range layouts {
			if !strings.Contains(l.name, g.only) {
				continue
			}
			visit(g.name+"/"+l.name, func(t testing.TB, n int) (site, func(*deviation.Plan) bool) {
				s := site{newWorld(t, io.Discard), l, n}
				g.prepare(s)
				return s, func(plan *deviation.Plan) bool { return g.want.met(s, plan) }
			})
		}
	}
}

func TestNoDecisionAllocatesOutOfProportion(t *testing.T) {
	eachGrowth(func(name string, at func(testing.TB, int) (site, func(*deviation.Plan) bool)) {
		t.Run(name, func(t *testing.T) {
			measure := func(n int) work {
				s, expected := at(t, n)
				return s.work(expected)
			}
			if small, large := measure(40), measure(400); !large.tenfoldOf(small) {
				t.Errorf("%+v for 400 entries, and %+v for 40", large, small)
			}
		})
	})
}

// A cell takes 96 bytes. Twelve weigh about what a decision holds to revert one entry.
type cell struct {
	next *cell
	_    [11]*cell
}

func twelveCellsEach(n int) []*cell {
	chains := make([]*cell, n)
	for i := range 12 * n {
		chains[i/12] = &cell{next: chains[i/12]}
	}
	return chains
}

var heap = flag.Int("heap", 0, "MiB that BenchmarkTenfoldByRule keeps live besides, as an operator does its models")

// BenchmarkTenfoldByRule takes each kind of decision from 200 list entries to 2,000.
func BenchmarkTenfoldByRule(b *testing.B) {
	// Each takes 64 bytes, with its pointer.
	kept := make([]*[6]*int, *heap<<20/64)
	for i := range kept {
		kept[i] = &[6]*int{new(int)}
	}
	defer runtime.KeepAlive(kept)
	// The control is linear by its making, so all that it reads above ten is the machine's and the collector's.
	b.Run("control", func(b *testing.B) {
		workload.Tenfold(b, func(n int) func() { return func() { runtime.KeepAlive(twelveCellsEach(n)) } })
	})
	eachGrowth(func(name string, at func(testing.TB, int) (site, func(*deviation.Plan) bool)) {
		b.Run(name, func(b *testing.B) {
			workload.Tenfold(b, func(n int) func() {
				s, expected := at(b, n)
				s.work(expected)
				facts := s.facts()
				facts.Author = nil
				return func() { deviation.Decide(s.memo, facts) }
			})
		})
	})
}
