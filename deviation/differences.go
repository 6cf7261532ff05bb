package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A difference is drift that has not been given an owner.
type difference struct {
	path       path.Path
	reason     Reason
	want, have tree.Node
}

// differences mirrors the parts of a tree that differ. It is nil where none do.
type differences struct {
	hop    path.Hop // that leads here
	here   *difference
	inside []*differences  // by hop
	room   [1]*differences // for those, since most nodes differ in just one child
}

// appendAll appends every difference in ds.
func (ds *differences) appendAll(all []*difference) []*difference {
	if ds == nil {
		return all
	}
	if ds.here != nil {
		all = append(all, ds.here)
	}
	for _, c := range ds.inside {
		all = c.appendAll(all)
	}
	return all
}

// findHop returns the place among sorted of the differences at hop, and whether there are any.
// A right guess saves the search.
func findHop(sorted []*differences, hop path.Hop, guess int) (int, bool) {
	if guess < len(sorted) && sorted[guess].hop == hop {
		return guess, true
	}
	return slices.BinarySearchFunc(sorted, hop, func(c *differences, hop path.Hop) int { return c.hop.Compare(hop) })
}

// An update gives the differences at a hop, which may be none.
type update struct {
	hop path.Hop
	to  *differences
}

// updated returns what ds has below its own node, with the updates made. It sorts those.
func (ds *differences) updated(updates []update) *differences {
	var rest []*differences
	if ds != nil {
		rest = ds.inside
	}
	slices.SortFunc(updates, func(a, b update) int { return a.hop.Compare(b.hop) })
	all := make([]*differences, 0, 4)
	for _, u := range updates {
		i, found := findHop(rest, u.hop, 0)
		if all, rest = append(all, rest[:i]...), rest[i:]; found {
			rest = rest[1:]
		}
		if u.to != nil {
			all = append(all, u.to)
		}
	}
	if len(all)+len(rest) == 0 {
		return nil
	}
	next := &differences{}
	next.inside = append(append(slices.Grow(next.room[:0], len(all)+len(rest)), all...), rest...)
	return next
}
