package intent

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Revision is the Sum that a change of some intents would lead to.
type Revision struct {
	Sum
	newcomers []*Intent
	drafted   bool

	// met holds, with repeats, the intents from before that a newcomer may clash with.
	met []*Intent

	// crowded holds the newcomers that have a place with another intent, and may disagree there.
	crowded map[*Intent]bool
}

// Revise returns m without the intents that leave, which must be its own, and with those
// that come. It merges anew only the places that these have, and shares the rest with m.
func (m *Merged) Revise(leave, come []*Intent) *Revision {
	r := &Revision{newcomers: come, drafted: m.drafted, Sum: Sum{
		Scope: m.Scope.revise(leave, come), setters: m.setters,
		come: NewIndex(slices.SortedFunc(slices.Values(come), Compare)), left: make(map[*Intent]bool, len(leave)),
	}}
	for _, in := range leave {
		r.left[in] = true
	}
	r.Tree = r.merge(place{was: m.setters, leave: NewIndex(leave), come: r.come}, m.Tree)
	return r
}

// Conflict returns what FindConflict would, for the intents that stay and those that come.
func (r *Revision) Conflict() *Conflict {
	if len(r.crowded) == 0 {
		return nil
	}
	met := slices.DeleteFunc(slices.Clone(r.met), func(in *Intent) bool { return r.left[in] })
	slices.SortFunc(met, Compare)
	return FindConflict(slices.Compact(met), slices.DeleteFunc(slices.Clone(r.newcomers), func(in *Intent) bool { return !r.crowded[in] }))
}

// A place is a node that some of the intents which leave or come have.
type place struct {
	path path.Path
	like tree.Node // one version of it, or nothing for the root

	// Of the intents that have it: all from before, those of them that leave, and those that come.
	was, leave, come *Index
}

// setters returns how many intents have the place after the revision.
func (at place) setters() int { return len(at.was.all()) - len(at.leave.all()) + len(at.come.all()) }

// merge returns the new sum at a place, given the old.
func (r *Revision) merge(at place, old tree.Node) tree.Node {
	switch {
	case at.setters() <= fewSetters && !r.dwarfed(at):
		return r.joinAll(at)
	case at.like.IsValue():
		return r.strongest(at)
	case at.contested():
		return r.mergeCases(at, old)
	case at.like.Ordered() && !r.drafted:
		return r.mergeOrdered(at, old)
	case at.like.Ordered():
		r.meetInOrder(at)
	}
	return r.mergeParts(at, old)
}

// dwarfed reports whether an intent that stays has far more at a place than those that leave and come.
func (r *Revision) dwarfed(at place) bool {
	changed := -1
	for _, in := range at.was.all() {
		if r.left[in] {
			continue
		}
		own := in.Tree.Get(at.path)
		if !large(own) || own.Ordered() && !own.LongerThan(fewEntries) {
			continue
		}
		if changed < 0 {
			changed = at.leave.size(at.path) + at.come.size(at.path)
		}
		if own.Size(4*changed) > 4*changed {
			return true
		}
	}
	return false
}

// mergeOrdered is merge for a user-ordered list. Unless an intent ties two of its entries to
// those of others, they come as the intents have them, from the weakest to the strongest.
func (r *Revision) mergeOrdered(at place, old tree.Node) tree.Node {
	entries := make([]tree.Node, 0, at.setters())
	for _, list := range slices.Backward(r.parts(at)) {
		entries = slices.AppendSeq(entries, list.All())
	}
	switch all, shared := tree.NewList(at.like.Schema(), entries); {
	case !shared.Exists():
		return all
	case len(entries) == at.setters():
		return tree.Arrange(r.mergeParts(at, old), all)
	default:
		return r.joinAll(at)
	}
}

// mergeParts is merge, for each child or entry that leaves or comes.
func (r *Revision) mergeParts(at place, old tree.Node) tree.Node {
	sum := tree.Either(old, at.like.Shell()).Finger()
	leave, come := at.leave.open(at.path), at.come.open(at.path)
	for i, in := range slices.Concat(at.leave.all(), at.come.all()) {
		for c := range in.Tree.Get(at.path).All() {
			// Each is merged once, for the first intent that has it.
			left, came := leave[c.Hop()], come[c.Hop()]
			if leaves := i < len(at.leave.all()); leaves == (left != nil) && cmp.Or(left, came).intents[0] == in {
				sum.Swap(c, r.merge(place{c.Under(at.path), c, at.was.having(at.path, c), left, came}, sum.Peer(c)))
			}
		}
	}
	return sum.Node()
}

// parts returns what each intent has at a place, from the strongest to the weakest.
func (r *Revision) parts(at place) []tree.Node {
	parts := make([]tree.Node, 0, at.setters())
	for in := range r.among(at.was.all(), at.come.all()) {
		parts = append(parts, in.Tree.Get(at.path))
	}
	return parts
}

func (r *Revision) joinAll(at place) tree.Node {
	if len(at.come.all()) > 0 && r.hasEquals(at) {
		r.met = append(r.met, at.was.all()...)
		r.crowd(at.come.all()...)
	}
	return join(r.parts(at))
}

// hasEquals reports whether two intents of one priority have the place.
func (r *Revision) hasEquals(at place) bool {
	var before *Intent
	for in := range r.among(at.was.all(), at.come.all()) {
		if before != nil && before.Priority == in.Priority {
			return true
		}
		before = in
	}
	return false
}

func (r *Revision) crowd(newcomers ...*Intent) {
	if r.crowded == nil {
		r.crowded = map[*Intent]bool{}
	}
	for _, in := range newcomers {
		r.crowded[in] = true
	}
}

// strongest returns the value that wins at a place.
func (r *Revision) strongest(at place) tree.Node {
	var before *Intent
	for _, in := range at.come.all() {
		value := in.Tree.Get(at.path)
		if at.was.agrees(at.path, value) && at.come.agrees(at.path, value) {
			continue
		}
		if r.crowd(in); before == nil || before.Priority != in.Priority || !tree.Equal(before.Tree.Get(at.path), value) {
			before = in
			r.meet(at, in.Priority, value)
		}
	}
	for in := range r.among(at.was.all(), at.come.all()) {
		return in.Tree.Get(at.path)
	}
	return tree.Node{}
}

// meet notes the two intents that settle whether a value is in conflict at a place: of those that stay and
// have its priority, the first that disagrees, and the last, whose value FindConflict compares with.
func (r *Revision) meet(at place, priority int32, value tree.Node) {
	rivals := peers(at.was.all(), priority)
	first := slices.IndexFunc(rivals, func(in *Intent) bool { return !r.left[in] && !tree.Equal(in.Tree.Get(at.path), value) })
	if first >= 0 {
		r.met = append(r.met, rivals[first])
		r.meetFirst(slices.Backward(rivals))
	}
}

// meetFirst notes the first of the intents that stays, and reports whether there is one.
func (r *Revision) meetFirst(intents iter.Seq2[int, *Intent]) bool {
	for _, in := range intents {
		if !r.left[in] {
			r.met = append(r.met, in)
			return true
		}
	}
	return false
}

// meetInOrder notes the first intents that have entries of a newcomer's user-ordered list in another order.
func (r *Revision) meetInOrder(at place) {
	for _, in := range at.come.all() {
		list := in.Tree.Get(at.path)
		for _, others := range at.was.dissenters(at.path, list) {
			if r.meetFirst(slices.All(peers(others, in.Priority))) {
				r.crowd(in)
			}
		}
		for _, others := range at.come.dissenters(at.path, list) {
			if len(peers(others, in.Priority)) > 0 {
				r.crowd(in)
			}
		}
	}
}

// peers returns those that have a priority, of intents that are sorted by Compare.
func peers(intents []*Intent, priority int32) []*Intent {
	from := sort.Search(len(intents), func(i int) bool { return intents[i].Priority >= priority })
	until := sort.Search(len(intents), func(i int) bool { return intents[i].Priority > priority })
	return intents[from:until]
}
