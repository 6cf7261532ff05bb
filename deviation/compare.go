package deviation

import (
	"maps"
	"strings"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A view is all that the comparison of one node depends on. Trees are
// immutable, so an equal view has the same differences.
type view struct {
	want, have tree.Node
	scope      *intent.Scope

	// dormant is set in a case that the device has not chosen, where no default applies.
	dormant bool
}

// A difference is drift that has not been given an owner.
type difference struct {
	path       path.Path
	reason     Reason
	want, have tree.Node
	holder     tree.Node // what the intents have one step up
}

// differences mirrors the parts of a tree that differ. It is nil where none do.
type differences struct {
	here  *difference
	below map[branch]*differences
}

type branch struct {
	node *schema.Node
	keys string
}

func branchTo(n tree.Node) branch { return branch{n.Schema(), strings.Join(n.Keys(), "\x00")} }

// appendAll appends every difference in ds.
func (ds *differences) appendAll(all []*difference) []*difference {
	if ds == nil {
		return all
	}
	if ds.here != nil {
		all = append(all, ds.here)
	}
	for _, b := range ds.below {
		all = b.appendAll(all)
	}
	return all
}

// A comparison notes the differences that it finds, and those of the earlier view that it drops.
type comparison struct{ begun, ended []*difference }

func (cp *comparison) begin(diff *difference) *difference {
	cp.begun = append(cp.begun, diff)
	return diff
}

// An opened view is one whose children or entries are being gone through.
type opened struct {
	view
	wants, haves tree.Finger
}

func (v view) open() opened { return opened{v, v.want.Finger(), v.have.Finger()} }

// below returns the view of c, a child or entry on either side of v.
func (v *opened) below(c tree.Node) view {
	sub := view{want: v.wants.Peer(c), have: v.haves.Peer(c), scope: v.scope.Below(c)}
	switch {
	case !sub.want.Exists() && (sub.scope == nil || !sub.have.Exists()):
		return view{}
	case !sub.have.Exists() && c.Kind() != tree.Entry:
		sub.dormant = v.dormant || !v.have.Chooses(c.Schema().Case)
	}
	return sub
}

// whole reports whether the node differs, or agrees, as one piece.
func (v view) whole() bool {
	n := tree.Either(v.want, v.have)
	return !n.Exists() || n.IsValue() || n.Stands() && v.want.Exists() != v.have.Exists()
}

// compare returns the differences in now, given those of an earlier view of
// the same node. It goes only where the two views are not the same.
// holder is what the intents have one step up.
func (cp *comparison) compare(p path.Path, holder tree.Node, now, was view, prev *differences) *differences {
	if now.whole() {
		cp.ended = prev.appendAll(cp.ended)
		return cp.compareWhole(p, holder, now)
	}
	if was.whole() || was.scope != now.scope || was.dormant != now.dormant {
		cp.ended = prev.appendAll(cp.ended)
		if now.scope == nil && tree.Equal(now.want, now.have) {
			return nil
		}
		was, prev = view{}, nil
	}
	next := &differences{}
	if prev != nil {
		if next.below = maps.Clone(prev.below); prev.here != nil {
			cp.ended = append(cp.ended, prev.here)
		}
	}
	current, earlier := now.open(), was.open()
	for c := range changedBelow(&current, &earlier) {
		if sub, old := current.below(c), earlier.below(c); sub != old {
			next.update(c, func(prev *differences) *differences { return cp.compare(c.Under(p), now.want, sub, old, prev) })
		}
	}
	if !tree.SameOrder(now.want, now.have) {
		next.here = cp.begin(&difference{p, Changed, now.want, now.have, holder})
	}
	if next.here == nil && len(next.below) == 0 {
		return nil
	}
	return next
}

func (ds *differences) update(c tree.Node, f func(prev *differences) *differences) {
	var prev *differences
	if len(ds.below) > 0 {
		prev = ds.below[branchTo(c)]
	}
	switch next := f(prev); {
	case next != nil && ds.below == nil:
		ds.below = map[branch]*differences{branchTo(c): next}
	case next != nil:
		ds.below[branchTo(c)] = next
	case prev != nil:
		delete(ds.below, branchTo(c))
	}
}

// changedBelow yields, once each, the children or entries whose view may have changed.
func changedBelow(now, was *opened) func(yield func(tree.Node) bool) {
	return func(yield func(tree.Node) bool) {
		wantWas := was.want
		if tree.Either(now.want, now.have).Kind() != tree.List {
			// A child's default hangs on its siblings, so look at them all.
			for c := range was.want.All() {
				if !now.want.Peer(c).Exists() && !yield(c) {
					return
				}
			}
			wantWas = tree.Node{}
		}
		for a, b := range tree.Pairs(wantWas, now.want) {
			if !yield(tree.Either(a, b)) {
				return
			}
		}
		if now.scope == nil && !wantWas.Exists() {
			return
		}
		for a, b := range tree.Pairs(was.have, now.have) {
			c := tree.Either(a, b)
			seen := !tree.Same(was.want, now.want) && !tree.Same(was.wants.Peer(c), now.wants.Peer(c)) || c.Kind() != tree.Entry && now.want.Peer(c).Exists()
			if !seen && !yield(c) {
				return
			}
		}
	}
}

func (cp *comparison) compareWhole(p path.Path, holder tree.Node, v view) *differences {
	var reason Reason
	switch {
	case tree.Equal(v.want, v.have):
		return nil
	case !v.want.Exists():
		if !v.scope.Whole() || v.have.IsDefault() {
			return nil
		}
		reason = Extra
	case !v.have.Exists():
		if !v.dormant && v.want.IsDefault() {
			return nil
		}
		reason = Missing
	default:
		reason = Changed
	}
	return &differences{here: cp.begin(&difference{p, reason, v.want, v.have, holder})}
}

// compareOnce returns the differences in the root v, with no earlier view to go by.
func compareOnce(v view) []*difference {
	var cp comparison
	cp.compare(nil, tree.Node{}, v, view{}, nil)
	return cp.begun
}
