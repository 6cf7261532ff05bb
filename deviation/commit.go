package deviation

import (
	"maps"
	"slices"

	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// commit makes an attempt the plan. next is the ledger after it, if an intent changes.
func (d *decision) commit(a *attempt, next *ledger.State) {
	p := &d.plan
	p.units, p.Result, p.Next, p.Edits = a.units, a.result, next, d.label(a)
	var places enclosure
	for _, u := range a.units {
		// A revert by mode holds whatever the device has there now, unless what is around it may
		// go. Anything else rests on a value, and a notification may be late or a poll old.
		for _, f := range u.fixes {
			if u.cause != CauseRevert || d.Configs[u.config].Policy.allowsRemovalAround(f.Path) {
				places.add(f.Path)
			}
		}
	}
	for _, e := range a.edits {
		if a.transition != nil || e.Reorders() || inOrderedEntry(e.Path) || d.History.PollInterval > 0 {
			places.add(e.Path)
		}
	}
	if t := a.transition; t != nil {
		t.enclose(&places)
		// A change is left behind only for an entry that is still missing.
		places.add(d.lacking...)
		p.written = readable(tree.Restrict(written(a.reverted, a.sealed), t.next.Tree))
		p.Next = withPins(next, a.unread)
	}
	if p.trial = d.trialOf(a); p.trial != nil || p.Next != nil {
		p.flight = a.outline(p.Edits)
	}
	p.unread = a.unread
	p.Confirm = places
}

// allowsRemovalAround reports whether p is in an entry or presence container whose removal
// would not be reverted. Were that gone by now, a write at p would bring it back.
func (pol Policy) allowsRemovalAround(p path.Path) bool {
	for p = p.Parent(); len(pol.Rules) > 0 && len(p) > 0; p = p.Parent() {
		if p.Last().Stands() && pol.action(p, false) != Revert {
			return true
		}
	}
	return false
}

// inOrderedEntry reports whether p is in an entry of a user-ordered list. Were that
// gone by now, a write at p would bring it back in the wrong place.
func inOrderedEntry(p path.Path) bool {
	return slices.ContainsFunc(p.Parent(), func(s path.Step) bool { return s.Node.OrderedByUser })
}

// written returns a root with what after has and before does not.
func written(before, after tree.Node) tree.Node {
	var root tree.Editor
	for c := range tree.Changes(before, after) {
		if c.To.Exists() && !c.Reorders() {
			root.Set(c.Path, c.To)
		}
	}
	return root.Root()
}

// readable returns n without what a device does not read back as it was written.
func readable(n tree.Node) tree.Node {
	return n.Map(func(c tree.Node) tree.Node {
		if isSecret(c) || accompanies(n, c.Schema()) {
			return tree.Node{}
		}
		return readable(c)
	})
}

func withPins(state *ledger.State, pins []ledger.Pin) *ledger.State {
	if len(pins) == 0 {
		return state
	}
	next := *state
	next.Pins = maps.Collect(maps.All(state.Pins))
	for _, pin := range pins {
		next.Pins[pin.Path.Qualified()] = pin
	}
	return &next
}

// outline returns what the ledger may hold of the edits, to recognise them by.
func (a *attempt) outline(edits []Edit) (changes []tree.Change) {
	changes = slices.Grow(changes, len(edits))
	for _, e := range edits {
		c := outline(e.change)
		if e.Sensitive {
			if c.From = (tree.Node{}); c.To.Exists() {
				c.To = readable(a.sealed.Get(c.Path))
			}
			if c.To.IsValue() || c.Reorders() || !c.To.Exists() && e.change.From.IsValue() {
				continue
			}
		}
		if !c.Path.Sensitive() {
			changes = append(changes, c)
		}
	}
	return changes
}
