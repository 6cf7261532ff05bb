package deviation

import (
	"maps"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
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
	node     *schema.Node
	here     *difference
	children []*differences
	entries  map[path.Hop]*differences
}

// appendAll appends every difference in ds.
func (ds *differences) appendAll(all []*difference) []*difference {
	if ds == nil {
		return all
	}
	if ds.here != nil {
		all = append(all, ds.here)
	}
	for _, c := range ds.children {
		all = c.appendAll(all)
	}
	for _, e := range ds.entries {
		all = e.appendAll(all)
	}
	return all
}

// inside returns a copy of what ds has below its own node.
func (ds *differences) inside() differences {
	if ds == nil {
		return differences{}
	}
	return differences{children: slices.Clone(ds.children), entries: maps.Clone(ds.entries)}
}

func (ds *differences) empty() bool { return ds.here == nil && len(ds.children)+len(ds.entries) == 0 }

// below returns the differences in c, a child or entry.
func (ds *differences) below(c tree.Node) *differences {
	if len(ds.entries) > 0 {
		return ds.entries[c.Hop()]
	}
	for _, child := range ds.children {
		if child.node == c.Schema() {
			return child
		}
	}
	return nil
}

// replace puts next in place of prev, the differences in c. Either may be nil.
func (ds *differences) replace(c tree.Node, prev, next *differences) {
	switch {
	case prev == next:
	case c.Kind() != tree.Entry:
		if ds.children = slices.DeleteFunc(ds.children, func(child *differences) bool { return child == prev }); next != nil {
			next.node, ds.children = c.Schema(), append(ds.children, next)
		}
	case next == nil:
		delete(ds.entries, c.Hop())
	case ds.entries == nil:
		ds.entries = map[path.Hop]*differences{c.Hop(): next}
	default:
		ds.entries[c.Hop()] = next
	}
}
