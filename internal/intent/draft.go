package intent

import (
	"maps"
	"slices"
)

// A Draft is a Merged that takes one Revision after another, each at the cost of
// what it changes. That is for finding out which changes go together, and not
// for writing: a user-ordered list that many intents share may be in any order.
//
// It is for one goroutine. To accept a Revision spoils all that were made before.
type Draft struct {
	Merged
	own bool // whether the index and the Scope are no longer shared
}

// Draft returns a Draft that starts as m. If m is itself of a Draft, that must not change while this one is in use.
func (m *Merged) Draft() *Draft {
	d := &Draft{Merged: *m}
	d.drafted = true
	return d
}

// Accept makes the Draft what one of its own Revisions leads to.
func (d *Draft) Accept(r *Revision) {
	if !d.own {
		d.setters, d.Scope, d.own = NewIndex(slices.Clone(d.Intents)), (*Scope)(nil).revise(nil, d.Intents), true
	}
	leave := slices.Collect(maps.Keys(r.left))
	for _, in := range leave {
		d.setters.remove(in, in.Tree)
	}
	for _, in := range r.come.intents {
		d.setters.add(in, in.Tree)
	}
	d.Tree, d.Intents, d.Scope = r.Tree, d.setters.intents, d.Scope.editAll(nil, leave, r.come.intents)
}
