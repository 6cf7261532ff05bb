package tree_test

import (
	"math/rand/v2"
	"testing"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// someLetters returns up to most of the first n letters, in any order.
func someLetters(r *rand.Rand, n, most int) string {
	var s []byte
	for _, i := range r.Perm(n)[:r.IntN(most+1)] {
		s = append(s, byte('a'+i))
	}
	return string(s)
}

func TestALineupGoesAsItsListWould(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 1))
		list := rules(t, someLetters(r, 12, 12))
		lineup := list.Lineup()
		for step := range 120 {
			before, like := rules(t, someLetters(r, 12, 12)), rules(t, someLetters(r, 12, 6))
			if got, want := lineup.SameOrder(like), tree.SameOrder(list, like); got != want {
				t.Fatalf("seed %d, step %d: SameOrder(%q, %q) is %t", seed, step, letters(list), letters(like), got)
			}
			if r.IntN(3) == 0 {
				list = tree.Arrange(list, like)
				lineup.Arrange(like)
			} else {
				list = tree.Place(list, before, like)
				lineup.Place(before, like)
			}
			if got := lineup.List(); !tree.Equal(got, list) {
				t.Fatalf("seed %d, step %d: got %q, want %q", seed, step, letters(got), letters(list))
			}
		}
	}
}

func TestALineupMakesRoomAtOnePlaceAgainAndAgain(t *testing.T) {
	for _, likes := range [][]string{{"ab", "ac", "ad"}, {"be", "ce", "de"}, {"ab", "bc", "cd", "db", "bc", "cd"}} {
		list := rules(t, "abcde")
		lineup := list.Lineup()
		for step := range 600 {
			like := likes[step%len(likes)]
			anchor := like[:1]
			if like[1] == 'e' {
				anchor = "e"
			}
			list = tree.Place(list, rules(t, anchor), rules(t, like))
			if lineup.Place(rules(t, anchor), rules(t, like)); !lineup.SameOrder(list) {
				t.Fatalf("%q, step %d: the Lineup denies the order %q", likes, step, letters(list))
			}
		}
	}
}

func TestOverlayAllIsOverlayOfEach(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		var parts []tree.Node
		var want tree.Node
		for range r.IntN(60) {
			var part tree.Node
			for range r.IntN(3) {
				list := rules(t, someLetters(r, 26, 3))
				if list.Exists() {
					acl := path.Step{Node: list.Schema().Parent, Keys: []string{someLetters(r, 1, 1)}}
					part = part.Set(path.Path{acl}.Child(list.Schema()), list)
				}
			}
			parts, want = append(parts, part), tree.Overlay(want, part)
		}
		if got := tree.OverlayAll(parts); !tree.Equal(got, want) {
			t.Fatalf("seed %d: it differs by %v", seed, tree.Diff(want, got))
		}
	}
}
