package deviation

import (
	"cmp"
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A labeller finds where the edits of an attempt come from.
type labeller struct {
	*attempt
	d *decision

	fixed   map[string]fixOf // by qualified path
	changed map[string]*unit // by Config
	beside  map[string]*unit // by each container or entry that its first fix is in, once a side effect needs it

	reverted, result, sealed tree.Editor
}

type fixOf struct {
	*fix
	unit *unit
}

// label gives each edit the Config and the cause that it comes from.
func (d *decision) label(a *attempt) []Edit {
	l := labeller{attempt: a, d: d, reverted: a.reverted.Edit(), result: a.result.Edit(), sealed: a.sealed.Edit()}
	changes := 0
	if a.transition != nil {
		changes = len(a.transition.changes)
	}
	l.fixed, l.changed = make(map[string]fixOf, len(a.units)-changes), make(map[string]*unit, changes)
	for _, u := range a.units {
		for i := range u.fixes {
			l.fixed[u.fixes[i].qualified] = fixOf{&u.fixes[i], u}
		}
		if u.changes() {
			l.changed[d.Configs[u.config].Name] = u
		}
	}
	edits := make([]Edit, len(a.edits))
	for i, e := range a.edits {
		edits[i] = l.label(e)
	}
	return edits
}

func (l *labeller) label(e tree.Change) Edit {
	edit, d := Edit{Op: opOf(e), change: e}, l.d
	var own fixOf
	if len(l.fixed) > 0 && (l.transition == nil || tree.Equal(l.reverted.Get(e.Path), l.result.Get(e.Path))) {
		own, _ = path.Lookup(l.fixed, e.Path)
	}
	u := own.unit
	if u == nil {
		u = l.source(e)
	}
	edit.Config, edit.Cause = d.Configs[u.config].Name, u.cause
	if d.Author != nil && !u.changes() {
		edit.ChangedBy = d.Author(e.Path)
	}
	switch {
	case e.Reorders():
		edit.Text, edit.Sensitive = Print(d.Key, e.Path), holdsSecret(outline(e).To)
		return edit
	case own.fix == nil:
		edit.Text, edit.Sensitive = Print(d.Key, e.Path), secretAt(&d.applied.Sum, e.Path)
	case own.intended.IsValue():
		edit.Text, edit.Sensitive = own.Text, own.Sensitive
	default:
		edit.Text, edit.Sensitive = own.Text, secretAt(&d.applied.Sum, e.Path)
	}
	edit.Sensitive = edit.Sensitive || holdsSecret(e.From) || holdsSecret(l.sealed.Get(e.Path)) || l.transition != nil && secretAt(l.transition.next, e.Path)
	return edit
}

func opOf(c tree.Change) Op {
	switch {
	case !c.From.Exists():
		return Create
	case !c.To.Exists():
		return Delete
	default:
		return Update
	}
}

// source returns the unit that is nearest to an edit.
func (l *labeller) source(e tree.Change) *unit {
	switch {
	case len(l.units) == 1:
	case l.transition == nil || tree.Equal(l.reverted.Get(e.Path), l.result.Get(e.Path)):
		return l.nearestFix(e)
	default:
		return l.nearestChange(e)
	}
	return l.units[0]
}

func (l *labeller) nearestFix(e tree.Change) *unit {
	for p := e.Path; len(p) > 0; p = p.Parent() {
		if own, fixed := path.Lookup(l.fixed, p); fixed {
			return own.unit
		}
	}
	// A side effect, such as the removal of another case or a new order.
	if l.beside == nil {
		l.beside = map[string]*unit{}
		for _, u := range slices.Backward(l.units) {
			if len(u.fixes) == 0 {
				continue
			}
			for p := u.fixes[0].Path; len(p) > 0; p = p.Parent() {
				l.beside[p.Parent().Qualified()] = u
			}
		}
	}
	return cmp.Or(l.beside[e.Path.Parent().Qualified()], l.units[0])
}

func (l *labeller) nearestChange(e tree.Change) *unit {
	for p := e.Path; len(p) > 0; p = p.Parent() {
		for _, m := range []*intent.Sum{l.transition.next, l.transition.old} {
			if owner := m.Owner(p); owner != nil && l.changed[owner.Name] != nil {
				return l.changed[owner.Name]
			}
		}
	}
	return l.transition.changes[0]
}
