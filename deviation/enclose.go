package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// mostReads is how many places are read one by one. Past it, reading the whole
// device takes fewer calls.
const mostReads = 4

// Enclose returns a few places to read that hold all the paths: their outermost
// list entries or top-level nodes, or else the root.
func Enclose(paths []path.Path) []path.Path {
	var places enclosure
	places.add(paths...)
	return places
}

// An enclosure is what Enclose returns, for paths that come a few at a time.
type enclosure []path.Path

func (e enclosure) whole() bool { return len(e) == 1 && len(e[0]) == 0 }

func (e *enclosure) add(paths ...path.Path) {
	for _, p := range paths {
		p = enclosing(p)
		if slices.ContainsFunc(*e, func(q path.Path) bool { return q.Contains(p) }) {
			continue
		}
		if *e = append(slices.DeleteFunc(*e, p.Contains), p); len(*e) > mostReads {
			*e = enclosure{nil}
		}
	}
}

// addChanges adds the paths at which two roots differ.
func (e *enclosure) addChanges(a, b tree.Node) {
	if e.whole() {
		return
	}
	for c := range tree.Changes(a, b) {
		if e.add(c.Path); e.whole() {
			return
		}
	}
}

func enclosing(p path.Path) path.Path {
	for i, s := range p {
		switch {
		case len(s.Node.Keys()) == 0:
		case s.Keys == nil || s.Node.OrderedByUser:
			// An order shows only in the whole list, and not every device serves a bare list.
			return p[:i:i]
		default:
			return p[: i+1 : i+1]
		}
	}
	return slices.Clip(p[:min(len(p), 1)])
}
