package deviation

import (
	"maps"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// created is a ledger's table of the entries that plumb made, with the edits of
// a transition beside it. Most transitions are only tried, or make no entry.
type created struct {
	table map[string]bool
	edits map[string]bool

	// own says that the edits grew so many that table is now a copy, which takes them itself.
	own bool
}

// rowsPerEdit is how many rows are as quick to copy as one edit is to keep aside.
const rowsPerEdit = 16

func (c *created) has(p path.Path) bool {
	made, edited := path.Lookup(c.edits, p)
	if !edited {
		made, _ = path.Lookup(c.table, p)
	}
	return made
}

func (c *created) set(p path.Path, made bool) {
	switch {
	case c.own:
		setRow(c.table, p.Qualified(), made)
	case c.has(p) == made:
	case len(c.edits) >= len(c.table)/rowsPerEdit:
		c.table, c.edits, c.own = c.edited(), nil, true
		c.set(p, made)
	case c.edits == nil:
		c.edits = map[string]bool{p.Qualified(): made}
	default:
		c.edits[p.Qualified()] = made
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
	if len(c.edits) == 0 {
		return c.table
	}
	return c.edited()
}

// edited returns a copy of the table, with the edits made.
func (c *created) edited() map[string]bool {
	table := maps.Clone(c.table)
	if table == nil {
		table = map[string]bool{}
	}
	c.editInPlace(table)
	return table
}

func (c *created) editInPlace(table map[string]bool) {
	for at, made := range c.edits {
		setRow(table, at, made)
	}
}

func setRow(table map[string]bool, at string, made bool) {
	if made {
		table[at] = true
	} else {
		delete(table, at)
	}
}
