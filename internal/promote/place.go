package promote

import (
	"fmt"
	"iter"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A place holds what the items say at one path, so that no deviation takes a search
// through them all. The parts of a value are filed only when a path leads into it.
// What is removed stays filed.
type place struct {
	items  []*node // whose paths are this one or below it
	values []*node
	opened int // how many of the values have their parts filed
	below  map[path.Hop]*place
}

func (pl *place) next(s path.Hop) *place {
	if pl.below == nil {
		pl.below = map[path.Hop]*place{}
	}
	if pl.below[s] == nil {
		pl.below[s] = &place{}
	}
	return pl.below[s]
}

// fileItem files an item that has compiled.
func (s *spec) fileItem(item *node) {
	item.at, _ = path.Parse(s.root, fmt.Sprint(item.member("path").scalar))
	pl := &s.places
	for step := range item.at.Hops() {
		pl = pl.next(step)
		pl.items = append(pl.items, item)
	}
	if value := item.member("value"); value.parent != nil {
		value.at, pl.values = item.at, append(pl.values, value)
	}
}

// file files a value that has taken the place of another.
func (s *spec) file(value *node, at path.Path) {
	pl := s.place(at)
	value.at, pl.values = at, append(pl.values, value)
}

// filePart files a part of a value that is at pl.
func (s *spec) filePart(pl *place, part *node) {
	if at := s.placeOf(part.parent); isList(at) {
		part.at = s.entryPath(at, part)
		pl = pl.next(path.EntryHop(part.at.Last().Keys))
	} else {
		holder := s.root
		if len(at) > 0 {
			holder = at.Last().Node
		}
		part.at = at.Child(holder.Child(part.name))
		pl = pl.next(path.Hop{Node: part.at.Last().Node})
	}
	pl.values = append(pl.values, part)
}

// open files the parts of the values at pl, which is a list or not.
func (s *spec) open(pl *place, list bool) {
	for ; pl.opened < len(pl.values); pl.opened++ {
		switch n := pl.values[pl.opened]; {
		case n.gone():
		case list && n.kind == '{':
			if at := s.placeOf(n); !isList(at) {
				entry := pl.next(path.EntryHop(at.Last().Keys))
				entry.values = append(entry.values, n)
			}
		default:
			for _, part := range n.children {
				s.filePart(pl, part)
			}
		}
	}
}

// way returns the places from the root to p.
func (s *spec) way(p path.Path) []*place {
	steps := slices.Collect(p.Hops())
	way := append(make([]*place, 0, len(steps)+1), &s.places)
	for i, step := range steps {
		s.open(way[i], step.Node == nil)
		way = append(way, way[i].next(step))
	}
	return way
}

func (s *spec) place(p path.Path) *place {
	way := s.way(p)
	return way[len(way)-1]
}

// valuesAt yields the values and parts of values that are for p.
func (s *spec) valuesAt(p path.Path) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, n := range s.place(p).values {
			if !n.gone() && s.placeOf(n).Equal(p) && !yield(n) {
				return
			}
		}
	}
}

// itemsIn yields the items whose paths are p or below it. p is not the root.
func (s *spec) itemsIn(p path.Path) iter.Seq[*node] {
	left := func(item *node) bool { return item.removed || !p.Contains(item.at) }
	return func(yield func(*node) bool) {
		pl := s.place(p)
		for len(pl.items) > 0 && left(pl.items[0]) {
			pl.items = pl.items[1:]
		}
		for _, item := range pl.items {
			if !left(item) && !yield(item) {
				return
			}
		}
	}
}

// holder returns the deepest value that p could be added to, with its place, or nil. No value is for p itself.
func (s *spec) holder(p path.Path) (*node, *place) {
	steps, way := slices.Collect(p.Hops()), s.way(p)
	for i, next := range slices.Backward(steps) {
		// One that has the next step already leads to an entry without its list, which can take no other.
		taken := map[*node]bool{}
		for _, n := range way[i+1].values {
			taken[n.parent] = taken[n.parent] || !n.removed
		}
		for _, n := range way[i].values {
			if !n.gone() && !taken[n] && (next.Node != nil || n.kind == '[') {
				return n, way[i]
			}
		}
	}
	return nil, nil
}

// placeOf is n.at, but for an entry that stands without its list.
func (s *spec) placeOf(n *node) path.Path {
	if !isList(n.at) || n.kind != '{' {
		return n.at
	}
	if n.entry == nil {
		n.entry = s.entryPath(n.at, n)
	}
	return n.entry
}

func isList(p path.Path) bool {
	return len(p) > 0 && p.Last().Node.Kind == schema.List && p.Last().Keys == nil
}

func (s *spec) entryPath(list path.Path, entry *node) path.Path {
	decoded, _ := codec.DecodeIntent(s.root, list, entry.json())
	for e := range decoded.All() {
		return e.Under(list)
	}
	return list
}
