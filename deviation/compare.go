package deviation

import (
	"cmp"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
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

// A comparison tells of the differences that it finds, and notes those of the earlier view that it drops.
type comparison struct {
	begun func(*difference)
	ended []*difference

	// updates is a stack. Each descent puts on it the children or entries that differ, or did.
	updates []update
}

func (cp *comparison) begin(diff *difference) *difference {
	cp.begun(diff)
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
func (cp *comparison) compare(p path.Path, now, was view, prev *differences) *differences {
	if now.whole() {
		cp.ended = prev.appendAll(cp.ended)
		return cp.compareWhole(p, now)
	}
	if was.whole() || was.scope != now.scope || was.dormant != now.dormant {
		cp.ended = prev.appendAll(cp.ended)
		if now.scope == nil && tree.Equal(now.want, now.have) {
			return nil
		}
		was, prev = view{}, nil
	}
	if prev != nil && prev.here != nil {
		cp.ended = append(cp.ended, prev.here)
	}
	d := descent{comparison: cp, path: p, now: now.open(), was: was.open(), prev: prev}
	first := len(cp.updates)
	d.run()
	found := prev.updated(cp.updates[first:])
	if cp.updates = cp.updates[:first]; !tree.SameOrder(now.want, now.have) {
		found = cmp.Or(found, &differences{})
		found.here = cp.begin(&difference{p, Changed, now.want, now.have})
	}
	return found
}

// A descent compares the children or entries of one node.
type descent struct {
	*comparison
	path     path.Path
	now, was opened
	prev     *differences
	next     int // the place inside prev that is likely to be wanted next
}

// run visits, once each, those whose view may have changed.
func (d *descent) run() {
	now, was := &d.now, &d.was
	wantWas := was.want
	if n := tree.Either(now.want, now.have); n.Kind() != tree.List && len(n.Schema().Choices()) > 0 {
		// A child's default hangs on its siblings, so look at them all.
		for c := range was.want.All() {
			if !now.want.Peer(c).Exists() {
				d.visit(c)
			}
		}
		wantWas = tree.Node{}
	}
	for a, b := range tree.Pairs(wantWas, now.want) {
		d.visit(tree.Either(a, b))
	}
	if now.scope == nil && !wantWas.Exists() {
		return
	}
	for a, b := range tree.Pairs(was.have, now.have) {
		if c := tree.Either(a, b); !d.visited(c, wantWas) {
			d.visit(c)
		}
	}
}

// visited reports whether c has been visited for what the intents have. wantWas is what those were paired with.
func (d *descent) visited(c, wantWas tree.Node) bool {
	if !wantWas.Exists() {
		return d.now.wants.Peer(c).Exists() || d.was.wants.Peer(c).Exists()
	}
	return !tree.Same(wantWas, d.now.want) && !tree.Same(d.was.wants.Peer(c), d.now.wants.Peer(c))
}

func (d *descent) visit(c tree.Node) {
	sub, old := d.now.below(c), d.was.below(c)
	if sub == old {
		return
	}
	hop := c.Hop()
	prev := d.previous(hop)
	next := d.compare(c.Under(d.path), sub, old, prev)
	if next != nil {
		next.hop = hop
	}
	if next != nil || prev != nil {
		d.updates = append(d.updates, update{hop, next})
	}
}

// previous returns the differences that the earlier view had at hop.
func (d *descent) previous(hop path.Hop) *differences {
	if d.prev == nil {
		return nil
	}
	i, found := findHop(d.prev.inside, hop, d.next)
	if !found {
		return nil
	}
	d.next = i + 1
	return d.prev.inside[i]
}

func (cp *comparison) compareWhole(p path.Path, v view) *differences {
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
	return &differences{here: cp.begin(&difference{p, reason, v.want, v.have})}
}

// compareOnce returns the differences in the root v, with no earlier view to go by.
func compareOnce(v view) (all []*difference) {
	cp := comparison{begun: func(diff *difference) { all = append(all, diff) }}
	cp.compare(nil, v, view{}, nil)
	return all
}
