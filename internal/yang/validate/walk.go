package validate

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/xpath"
)

// A version is a container or entry, before or after the change.
type version struct {
	tree.Node
	// there is True if it exists, and also for a plain container that is absent
	// only because it is empty. at is its place, unless there is False.
	there xpath.Truth
	at    *xpath.Node
}

// inForce reports whether the constraints in v apply.
func (v version) inForce() bool { return v.there == xpath.True }

// implies tells whether the child s, which v lacks, is in the accessible tree.
func (w *walker) implies(v version, s *schema.Node) xpath.Truth {
	if v.at == nil {
		return xpath.False
	}
	return min(v.there, w.Implied(v.at, s))
}

// below returns the version of v's container or entry s, which is n. It keeps its place in at.
func (w *walker) below(v version, s *schema.Node, n tree.Node, at *xpath.Node) version {
	there := xpath.True
	if !n.Exists() {
		there = w.implies(v, s)
	}
	if there == xpath.False {
		return version{}
	}
	*at = *v.at.Child(s, n)
	return version{n, there, at}
}

func isPlain(s *schema.Node) bool { return s.Kind == schema.Container && !s.Presence }

// A frame is one container or entry on the way down from the root.
type frame struct {
	schema        *schema.Node
	before, after version
	// suspects are the rules whose instances below here the change may have broken.
	suspects []*suspects
}

type walker struct {
	*reach
	*xpath.Evaluator
	skip   []path.Pattern
	frames []frame
	errs   []*path.Error

	// Most nodes that expressions see are used again: two for each depth, and one for a value.
	places []*[2]xpath.Node
	item   xpath.Node

	// pruning asks only for doomed: the nodes whose when the change made false.
	pruning bool
	doomed  []doomed

	// What is worth working out only once in a walk.
	demanding map[*schema.Node][]*schema.Node
	defaulted map[*schema.Node][]*schema.Node
	indexes   map[indexKey]map[string]bool
	alone     map[scoped]*suspects
}

// newWalker returns a walker at the root. One of the trees must exist.
func newWalker(before, after tree.Node, skip []path.Pattern) *walker {
	root := tree.Either(before, after).Schema()
	w := &walker{reach: reachOf(root), skip: skip, frames: make([]frame, 0, 6)}
	w.Evaluator = xpath.NewEvaluator(w.Model)
	w.push(frame{
		schema: root,
		before: version{before, xpath.True, &xpath.Node{Schema: root, Data: before}},
		after:  version{after, xpath.True, &xpath.Node{Schema: root, Data: after}},
	})
	return w
}

func (w *walker) walk() {
	w.suspect(w.readAll)
	w.visitTop()
}

func (w *walker) push(f frame) { w.frames = append(w.frames, f) }

// enter pushes the frame of the top frame's container or entry s.
func (w *walker) enter(s *schema.Node, before, after tree.Node) {
	if len(w.places) < len(w.frames) {
		w.places = append(w.places, new([2]xpath.Node))
	}
	f, at := w.top(), w.places[len(w.frames)-1]
	w.push(frame{schema: s, before: w.below(f.before, s, before, &at[0]), after: w.below(f.after, s, after, &at[1])})
}

// leave settles the top frame's suspects, and pops it.
func (w *walker) leave() {
	w.recheckSuspects()
	w.frames = w.frames[:len(w.frames)-1]
}

// top is valid until the next push.
func (w *walker) top() *frame { return &w.frames[len(w.frames)-1] }

// here returns the path of the top frame.
func (w *walker) here() path.Path {
	p := make(path.Path, len(w.frames)-1)
	for i, f := range w.frames[1:] {
		p[i] = path.Step{Node: f.schema, Keys: f.after.Keys()}
	}
	return p
}

func (w *walker) skips(p path.Path) bool {
	return slices.ContainsFunc(w.skip, func(pattern path.Pattern) bool { return pattern.Matches(p) })
}

func (w *walker) report(p path.Path, rule path.Rule, format string, args ...any) {
	if !w.skips(p) {
		w.errs = append(w.errs, path.Errorf(p, rule, format, args...))
	}
}

// visitTop checks the top frame and all that changed below it, and leaves it.
func (w *walker) visitTop() {
	f := *w.top()
	// Whether a child came or went, and whether one that did is in a choice.
	var reshaped, switched bool
	for x, y := range tree.Pairs(f.before.Node, f.after.Node) {
		s := tree.Either(x, y).Schema()
		if x.Exists() != y.Exists() {
			reshaped, switched = true, switched || s.Case != nil
			w.changed(s)
			if y.Exists() {
				w.checkWhens(s)
			} else {
				w.lost()
			}
		}
		switch s.Kind {
		case schema.Container:
			w.enter(s, x, y)
			w.visitTop()
		case schema.List:
			w.list(s, x, y)
		default:
			w.leaf(s, x, y)
		}
	}
	if !w.pruning {
		w.checkHolder(f, reshaped, switched)
	}
	w.leave()
}

// checkHolder checks the top frame f itself, and the children that it lacks.
func (w *walker) checkHolder(f frame, reshaped, switched bool) {
	if !f.before.Exists() {
		w.checkMusts()
	}
	if f.after.inForce() && (reshaped || !f.before.inForce()) {
		w.checkAbsent()
		w.checkChoices()
	}
	if switched || f.before.Exists() && f.after.at == nil {
		w.suspectDefaults(f.schema)
	}
}

func (w *walker) list(s *schema.Node, before, after tree.Node) {
	resized := false
	for x, y := range tree.Pairs(before, after) {
		resized = resized || x.Exists() != y.Exists()
		if !y.Exists() {
			w.lost()
		}
		w.enter(s, x, y)
		w.visitTop()
	}
	if resized || w.readers[s] != nil && !tree.SameOrder(before, after) {
		w.changed(s)
	}
	if w.pruning {
		return
	}
	if resized {
		w.checkCount(s, before, after)
	}
	for _, leaves := range s.Unique() {
		w.checkUnique(leaves, before, after, tree.Pairs(before, after))
	}
}

// leaf checks a leaf, leaf-list or anydata of the top frame.
func (w *walker) leaf(s *schema.Node, before, after tree.Node) {
	if before.Exists() && after.Exists() {
		if tree.Equal(before, after) {
			return
		}
		w.changed(s)
	}
	if w.pruning {
		return
	}
	if s.Kind == schema.LeafList {
		w.checkCount(s, before, after)
		w.lost()
	}
	if after.Exists() {
		w.checkValueMusts(s)
		w.checkInstances(s)
	}
	w.checkLeafref(s, before, after)
}

// lineage returns the nodes that lead from ancestor down to s, and end with s.
func lineage(ancestor, s *schema.Node) []*schema.Node {
	var nodes []*schema.Node
	for ; s != ancestor; s = s.Parent {
		nodes = append(nodes, s)
	}
	slices.Reverse(nodes)
	return nodes
}
