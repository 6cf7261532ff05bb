package deviation

import (
	"maps"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// created is a ledger's table of the entries that plumb made, with the edits of
// a transition beside it. Most transitions are only tried, or make no entry.
type created struct {
	before map[string]bool
	edits  map[string]bool
}

func (c *created) has(p path.Path) bool {
	made, edited := path.Lookup(c.edits, p)
	if !edited {
		made, _ = path.Lookup(c.before, p)
	}
	return made
}

func (c *created) set(p path.Path, made bool) {
	switch at := p.Qualified(); {
	case made == c.before[at]:
		delete(c.edits, at)
	case c.edits == nil:
		c.edits = map[string]bool{at: made}
	default:
		c.edits[at] = made
	}
}

// setAll is set for n, whose path is p, and for each entry and presence container in it.
func (c *created) setAll(p path.Path, n tree.Node, made bool) {
	if n.Stands() {
		c.set(p, made)
	}
	for child := range n.All() {
		if !child.IsValue() {
			c.setAll(child.Under(p), child, made)
		}
	}
}

// all returns the table with the edits made.
func (c *created) all() map[string]bool {
	switch {
	case len(c.edits) == 0:
		return c.before
	case len(c.before) == 0:
		return c.edits
	}
	all := maps.Clone(c.before)
	for at, made := range c.edits {
		if made {
			all[at] = true
		} else {
			delete(all, at)
		}
	}
	return all
}
