package validate

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A side says which of the two trees to read.
type side bool

const beforeChange, afterChange side = false, true

// ancestor returns the node that is up steps above a leaf of the top frame,
// or the root for 0.
func (w *walker) ancestor(up int, in side) tree.Node {
	f := &w.frames[0]
	if up > 0 {
		f = &w.frames[len(w.frames)-up]
	}
	return f.version(in).Node
}

func (f *frame) version(in side) version {
	if in == beforeChange {
		return f.before
	}
	return f.after
}

// operand returns the values of a predicate's right side.
func (w *walker) operand(p schema.RefPredicate, in side) []string {
	return appendValues(nil, w.ancestor(p.Up, in), p.Down)
}

// resolves reports whether a leafref in the top frame has a target with this value.
func (w *walker) resolves(ref *schema.Ref, value string, in side) bool {
	return search{w, value, in}.below(w.ancestor(ref.Up, in), ref.Steps)
}

// A search looks for one value along a leafref's path.
type search struct {
	*walker
	value string
	in    side
}

func (s search) below(holder tree.Node, steps []schema.RefStep) bool {
	next := steps[0].Node
	switch child, reachable := descend(holder, next); {
	case !reachable:
		return false
	case next.Kind == schema.Container:
		return s.below(child, steps[1:])
	case next.Kind == schema.List:
		return s.among(child, steps)
	case child.Kind() == tree.Leaf:
		return child.Value() == s.value
	case child.Exists():
		return s.index(child, steps)[s.value]
	default:
		return slices.Contains(next.Defaults(), s.value)
	}
}

// among searches the entries of the list that is the first step.
func (s search) among(list tree.Node, steps []schema.RefStep) bool {
	if keys, sure := s.keys(steps); keys != nil {
		if found := s.through(list.Entry(keys...), steps); found || sure {
			return found
		}
	}
	if s.worthIndexing(list, steps) {
		return s.index(list, steps)[s.value]
	}
	for entry := range list.All() {
		if s.through(entry, steps) {
			return true
		}
	}
	return false
}

// fewEntries is the length of a list that is quicker to search than to index.
// The lists inside it may be long, and are then looked up by key.
const fewEntries = 8

func (s search) worthIndexing(list tree.Node, steps []schema.RefStep) bool {
	if slices.ContainsFunc(steps, func(step schema.RefStep) bool { return len(step.Predicates) > 0 }) {
		return false
	}
	return s.indexes[indexKey{list, steps[len(steps)-1].Node}] != nil || list.LongerThan(fewEntries)
}

// through searches one entry, if the first step's predicates let it in.
func (s search) through(entry tree.Node, steps []schema.RefStep) bool {
	if !entry.Exists() {
		return false
	}
	for _, p := range steps[0].Predicates {
		own := appendValues(nil, entry, []*schema.Node{p.Key})
		if len(own) == 0 || !slices.Contains(s.operand(p, s.in), own[0]) {
			return false
		}
	}
	return s.below(entry, steps[1:])
}

// keys returns the keys of the one entry to look in, or nil if the path does
// not tell them all. It is not sure of one that it takes from a twin, since
// nothing stops a device from giving a key and its twin different values.
func (s search) keys(steps []schema.RefStep) (keys []string, sure bool) {
	predicates, rest := steps[0].Predicates, steps[1:]
	sure = true
	for _, k := range steps[0].Node.Keys() {
		i := slices.IndexFunc(predicates, func(p schema.RefPredicate) bool { return p.Key == k })
		switch {
		case rest[0].Node == k:
			keys = append(keys, s.value)
		case i >= 0:
			switch values := s.operand(predicates[i], s.in); len(values) {
			case 0:
				keys = append(keys, "") // any entry will do, as none passes the predicate
			case 1:
				keys = append(keys, values[0])
			default:
				return nil, false
			}
		case isTwin(k, rest[len(rest)-1].Node):
			keys, sure = append(keys, s.value), false
		default:
			return nil, false
		}
	}
	return keys, sure
}

// isTwin reports whether a key refers to leaf in its own entry, as OpenConfig's
// name does to config/name.
func isTwin(key, leaf *schema.Node) bool {
	ref := key.Ref()
	return ref != nil && ref.Up == 1 && ref.Target == leaf
}

type indexKey struct {
	from   tree.Node
	target *schema.Node
}

// index returns every value that steps without predicates lead to. The first
// step is the list or leaf-list from. Many references share one search of it.
func (w *walker) index(from tree.Node, steps []schema.RefStep) map[string]bool {
	key := indexKey{from, steps[len(steps)-1].Node}
	set, known := w.indexes[key]
	if known {
		return set
	}
	if from.Kind() == tree.List {
		set = setOf(appendFromEntries(nil, from, lineage(from.Schema(), key.target)))
	} else {
		set = setOf(from.Values())
	}
	remember(&w.indexes, key, set)
	return set
}
