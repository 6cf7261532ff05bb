package intent

import (
	"maps"
	"slices"

	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Draft is a Merged that takes one Revision after another, each at the cost of
// what it changes. That is for finding out which changes go together, and not
// for writing: it finds every conflict, but a user-ordered list that is long, or
// that many intents share, may be in any order.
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
	leave := slices.SortedFunc(maps.Keys(r.left), Compare)
	for old, next := leave, r.come.intents; len(old)+len(next) > 0; {
		switch {
		case len(next) == 0 || len(old) > 0 && Compare(old[0], next[0]) < 0:
			d.setters.change(old[0], nil, old[0].Tree, tree.Node{})
			old = old[1:]
		case len(old) == 0 || Compare(old[0], next[0]) > 0:
			d.setters.change(nil, next[0], tree.Node{}, next[0].Tree)
			next = next[1:]
		default:
			d.setters.change(old[0], next[0], old[0].Tree, next[0].Tree)
			old, next = old[1:], next[1:]
		}
	}
	d.Tree, d.Intents, d.Scope = r.Tree, d.setters.intents, d.Scope.editAll(nil, leave, r.come.intents)
}
