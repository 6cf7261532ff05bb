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
	inside []*differences // by hop
}

func (ds *differences) empty() bool { return ds.here == nil && len(ds.inside) == 0 }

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

// find returns the place among sorted of the differences at hop, and whether there are any.
// A right guess saves the search.
func find(sorted []*differences, hop path.Hop, guess int) (int, bool) {
	if guess < len(sorted) && sorted[guess].hop == hop {
		return guess, true
	}
	return slices.BinarySearchFunc(sorted, hop, func(c *differences, hop path.Hop) int { return c.hop.Compare(hop) })
}

// updated returns what is inside ds, with the news in place of those at their hops.
// One that is empty stands for none. It takes news for its own.
func (ds *differences) updated(news []*differences) []*differences {
	slices.SortFunc(news, func(a, b *differences) int { return a.hop.Compare(b.hop) })
	if ds == nil {
		return news
	}
	all, rest := make([]*differences, 0, len(ds.inside)+len(news)), ds.inside
	for _, c := range news {
		i, found := find(rest, c.hop, 0)
		if all, rest = append(all, rest[:i]...), rest[i:]; found {
			rest = rest[1:]
		}
		if !c.empty() {
			all = append(all, c)
		}
	}
	return append(all, rest...)
}
