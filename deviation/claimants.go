package deviation

import (
	"iter"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// claimants finds, among many changes, the few that have to do with a path.
type claimants struct {
	units     map[*intent.Intent]*unit
	old, next *intent.Index

	rescopes bool // whether any of them owns other subtrees whole than it did
}

func newClaimants(changes []*unit) *claimants {
	c := &claimants{units: make(map[*intent.Intent]*unit, len(changes))}
	var old, next []*intent.Intent
	for _, u := range changes {
		if u.old != nil {
			old, c.units[u.old.Intent] = append(old, u.old.Intent), u
		}
		if u.next != nil {
			next, c.units[u.next] = append(next, u.next), u
		}
		c.rescopes = c.rescopes || u.rescopes()
	}
	c.old, c.next = intent.NewIndex(old), intent.NewIndex(next)
	return c
}

// setting yields, in their order, the changes whose new intent has p, each with its node there.
func (c *claimants) setting(p path.Path) iter.Seq2[*unit, tree.Node] {
	return func(yield func(*unit, tree.Node) bool) {
		for in, own := range c.next.Setters(p) {
			if !yield(c.units[in], own) {
				return
			}
		}
	}
}

// affect reports whether any of the changes has a bearing on the drift.
func (c *claimants) affect(dr *Drift) bool {
	if dr.Reason == Extra && c.rescopes {
		return true
	}
	for _, index := range []*intent.Index{c.old, c.next} {
		for in := range index.Setters(dr.Path) {
			if c.units[in].alters(dr.Path) {
				return true
			}
		}
	}
	return false
}

// allChanges returns the claimants among all the changes that wait.
func (d *decision) allChanges() *claimants {
	if d.waiting == nil {
		d.waiting = newClaimants(d.changes)
	}
	return d.waiting
}

// ownChanges returns the claimants among the transition's changes.
func (t *transition) ownChanges() *claimants {
	if t.claimants == nil {
		t.claimants = newClaimants(t.changes)
	}
	return t.claimants
}
