// Package validate checks the constraints that span more than one value:
// mandatory nodes, choices, element counts, unique, references, must and when.
// Types are checked as values are read, and not again here.
//
// It judges a change, not a tree. A device may already break its own models,
// and that must not block a change elsewhere. So it walks the two versions side
// by side, skips all that they share, and costs what the change can reach.
// Nothing is kept between calls, so that may be far: a new value in a unique
// leaf is compared with the rest of its list, and a node that is read from
// outside its own entry has every instance of the reader looked at.
//
// What cannot be evaluated is never a violation. No message holds a secret.
// Everything is safe for concurrent use.
package validate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// MaxErrors is how many violations Change returns at most.
const MaxErrors = 100

// Change returns the first MaxErrors of All.
func Change(before, after tree.Node, skip ...path.Pattern) []*path.Error {
	errs := All(before, after, skip...)
	return errs[:min(len(errs), MaxErrors)]
}

// All returns the violations that the root after has and the root before
// did not, sorted by path, but for those at or below the paths to skip. Either
// may be the zero Node, which is a config with nothing in it: a top-level
// mandatory node that both lack is an old violation.
func All(before, after tree.Node, skip ...path.Pattern) []*path.Error {
	if tree.Same(before, after) {
		return nil
	}
	w := newWalker(before, after, skip)
	w.walk()
	slices.SortFunc(w.errs, func(a, b *path.Error) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(w.errs, func(a, b *path.Error) bool { return a.At.Equal(b.At) && a.Message == b.Message })
}

// Skipped lists what the models say and validation leaves to the device,
// as sorted lines "file:line: why". It unfolds only the nodes that lead to constraints.
func Skipped(s *schema.Schema) []string {
	s.ResolveReferences()
	conditions := reachOf(s.Root()).Skipped
	return slices.Sorted(slices.Values(slices.Concat(s.Warnings(), conditions)))
}
