package intent

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// fitTogether takes away numbers that have none ahead, until none is left or none can go.
func fitTogether(sequences [][]int) bool {
	sequences = slices.Clone(sequences)
	for {
		if sequences = slices.DeleteFunc(sequences, func(s []int) bool { return len(s) == 0 }); len(sequences) == 0 {
			return true
		}
		free := slices.IndexFunc(sequences, func(s []int) bool {
			return !slices.ContainsFunc(sequences, func(other []int) bool { return slices.Index(other, s[0]) > 0 })
		})
		if free < 0 {
			return false
		}
		sequences[free] = sequences[free][1:]
	}
}

func TestASequenceIsPassedOverOnlyIfItCannotBeHadWithThoseBeforeIt(t *testing.T) {
	passedOver := 0
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		n := 4 + r.IntN(12)
		var all, kept [][]int
		for range r.IntN(25) {
			all = append(all, r.Perm(n)[:2+r.IntN(3)])
			if with := append(slices.Clone(kept), all[len(all)-1]); fitTogether(with) {
				kept = with
			}
		}
		passedOver += len(all) - len(kept)
		got := sortBy(n, all)
		if want := sortBy(n, kept); !slices.Equal(got, want) || len(slices.Compact(slices.Sorted(slices.Values(got)))) != n {
			t.Fatalf("seed %d: %v gives %v, and those that fit give %v", seed, all, got, want)
		}
		for _, sequence := range kept {
			if !slices.IsSortedFunc(sequence, func(a, b int) int { return slices.Index(got, a) - slices.Index(got, b) }) {
				t.Fatalf("seed %d: %v gives %v, which disagrees with %v", seed, all, got, sequence)
			}
		}
	}
	if passedOver < 3000 {
		t.Errorf("only %d sequences closed a circle", passedOver)
	}
}

func TestRanksAreSetAnewBeforeTheyOverflow(t *testing.T) {
	const n, mostMoved = 300, 1 << 20
	r := rand.New(rand.NewPCG(1, 2))
	bounded, free := newPrecedence(n), newPrecedence(n)
	bounded.rankAs(r.Perm(n))
	free.rankAs(r.Perm(n))
	s, unbounded := search{mostMoved: mostMoved}, search{mostMoved: 1 << 60}
	for range 10 * n {
		pair := r.Perm(n)[:2]
		bounded.admit(pair, &s)
		free.admit(pair, &unbounded)
	}
	if unbounded.moved < 100*mostMoved {
		t.Fatalf("the ranks moved by only %d", unbounded.moved)
	}
	for i, number := range bounded {
		if !slices.Equal(number.next[behind], free[i].next[behind]) || max(number.rank, -number.rank) > 8*mostMoved {
			t.Fatalf("%d has the rank %d and is ahead of %v, want %v", i, number.rank, number.next[behind], free[i].next[behind])
		}
	}
}
