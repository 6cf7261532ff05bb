package deviation

import (
	"maps"
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A transition takes a device from one set of intents to the next. It writes
// only where they differ, so drift elsewhere stays as it is.
type transition struct {
	d         *decision
	old, next *intent.Sum
	revision  *intent.Revision // that next is the Sum of
	gone      *intent.Sum      // the intents of Configs that vanished, which keep their claims
	changes   []*unit
	claimants *claimants // of the changes, once one is looked for

	purgers  map[*intent.Intent]bool // the intents whose config is removed, not restored, when it is released
	purging  *intent.Index           // finds them by path
	spared   []*Drift                // accepted drift that outlives its Config
	sparedAt map[string]bool         // its paths
	spare    tree.Editor             // its values
	sparing  []*intent.Intent        // the intents of its Configs
	retried  []*fix                  // what the device dropped before, and gets another try

	start    tree.Node
	result   tree.Editor
	released tree.Node // the result before anything is claimed or restored, if anything is spared
	checking bool      // whether a secret waits for a hash check

	found   tree.Editor
	stay    tree.Node
	created created
	pins    []ledger.Pin // the new ones
	prev    *ledger.State
}

func (d *decision) startTransition(from *ledger.State, running tree.Node) *transition {
	return &transition{
		d: d, start: running, result: running.Edit(), found: from.Found.Edit(), stay: from.Stay, prev: from,
		created: created{table: from.Created}, purgers: map[*intent.Intent]bool{},
	}
}

func (d *decision) newTransition(changes []*unit, running tree.Node) (*transition, *intent.Conflict) {
	t := d.startTransition(d.state, running)
	t.changes, t.gone = changes, d.goneIntents()
	var newcomers, leaving, orphans, remnants []*intent.Intent
	for _, u := range changes {
		if u.next != nil {
			newcomers = append(newcomers, u.next)
		}
		if u.old == nil {
			continue
		}
		if leaving = append(leaving, u.old.Intent); d.orphaned(u.config) {
			orphans, remnants = append(orphans, u.old.Intent), append(remnants, t.orphan(u))
		} else {
			t.prepare(u, d.Configs[u.config].Policy, &d.outcomes[u.config])
		}
	}
	if len(t.purgers) > 0 {
		t.purging = intent.NewIndex(slices.Collect(maps.Keys(t.purgers)))
	}
	t.revision = d.applied.Revise(leaving, newcomers)
	if c := t.revision.Conflict(); c != nil {
		return nil, c
	}
	if t.old, t.next = &d.applied.Sum, &t.revision.Sum; len(orphans) > 0 {
		t.old = &d.applied.Revise(orphans, remnants).Sum
		t.noteUnshadowed(nil, d.applied.Tree, t.old.Tree)
	}
	return t, nil
}

// noteUnshadowed remembers the unmanaged config that is in the way of a case
// which an orphan had shadowed. No claim will, and a revert may remove it.
func (t *transition) noteUnshadowed(p path.Path, before, after tree.Node) {
	for b, a := range tree.Pairs(before, after) {
		if !a.Exists() {
			continue
		}
		if !b.Exists() && a.Kind() != tree.Entry {
			for _, rival := range t.start.Get(p).Rivals(a.Schema()) {
				if q := rival.Under(p); !t.d.applied.Claims(q) && !t.gone.Claims(q) {
					t.found.Set(q, withoutSecrets(rival))
				}
			}
		}
		if !a.IsValue() {
			t.noteUnshadowed(a.Under(p), b, a)
		}
	}
}

// orphan lets go of what u drops as if it had never been claimed, and returns the rest.
func (t *transition) orphan(u *unit) *intent.Intent {
	var next intent.Content
	if u.next != nil {
		next = u.next.Content
	}
	rest := *u.old.Intent
	rest.Tree = tree.Restrict(rest.Tree, next.Tree)
	replaced := make(map[string]bool, len(next.Replaces))
	for _, p := range next.Replaces {
		replaced[p.Qualified()] = true
	}
	rest.Replaces = slices.DeleteFunc(slices.Clone(rest.Replaces), func(p path.Path) bool { return !replaced[p.Qualified()] })
	for c := range tree.Changes(u.old.Tree, rest.Tree) {
		t.created.setAll(c.Path, c.From, false)
		for p := c.Path.Parent(); len(p) > 0; p = p.Parent() {
			t.created.set(p, false)
		}
	}
	return &rest
}

// prepare notes what the policy of a Config that was applied before asks of its change.
func (t *transition) prepare(u *unit, policy Policy, out *Outcome) {
	if policy.Purge {
		t.purgers[u.old.Intent] = true
	}
	if u.next == nil && policy.Deletion == KeepDeviations && len(out.Accepted) > 0 {
		t.sparing = append(t.sparing, u.old.Intent)
		if t.sparedAt == nil {
			t.sparedAt = make(map[string]bool, len(out.Accepted))
		}
		for _, dr := range out.Accepted {
			if t.spared, t.sparedAt[dr.qualified] = append(t.spared, dr), true; dr.value.Exists() {
				t.spare.Set(dr.Path, tree.Either(dr.intended, dr.value))
			}
		}
	}
	for _, dr := range out.Pinned {
		if u.next != nil && !dr.value.Exists() {
			t.retried = append(t.retried, new(dr.revert()))
		}
	}
}

func (t *transition) run() *Problem {
	t.result = t.d.overwriteAll(t.start, t.old, t.retried).Edit()
	scopes := t.newScopes()
	t.dropStale(scopes)
	for _, p := range scopes {
		t.noteAll(p, t.result.Get(p))
	}
	t.release(nil, t.old.Tree, t.next.Tree)
	if len(t.spared) > 0 {
		t.released = t.result.Root()
	}
	if problem := t.claim(nil, t.old.Tree, t.next.Tree); problem != nil {
		return problem
	}
	if t.checking {
		return problemChecking
	}
	for _, p := range scopes {
		t.clear(p, t.next.Tree.Get(p), t.result.Get(p))
	}
	t.restore(nil, t.found.Root(), t.scopes(), true)
	t.suitSharedOrders()
	t.keepSpared()
	return nil
}

// state returns the ledger after the transition, but for its records.
func (t *transition) state() *ledger.State {
	next := *t.prev
	t.forget(nil, t.found.Root())
	next.Found, next.Created, next.Rebuilt = t.found.Root(), t.created.all(), false
	next.Stay = tree.Restrict(t.stay, tree.Merge(t.gone.Tree, t.next.Tree))
	next.Pins = maps.Collect(maps.All(t.prev.Pins))
	for _, f := range t.retried {
		delete(next.Pins, f.qualified)
	}
	for _, pin := range t.pins {
		next.Pins[pin.Path.Qualified()] = pin
	}
	maps.DeleteFunc(next.Pins, func(_ string, pin ledger.Pin) bool {
		want := tree.Either(t.next.Tree.Get(pin.Path), t.gone.Tree.Get(pin.Path))
		return !want.Exists() || want.IsValue() && !tree.Equal(want, pin.Wrote)
	})
	return &next
}

// enclose adds the places where the intents differ, whether or not that needs a write.
func (t *transition) enclose(places *enclosure) {
	places.addChanges(t.old.Tree, t.next.Tree)
	for _, u := range t.changes {
		if u.next != nil {
			places.add(u.next.Replaces...)
		}
		if u.old == nil {
			continue
		}
		places.add(u.old.Replaces...)
		// These policies act on all of a Config's drift, so all of it must be known.
		if policy := t.d.Configs[u.config].Policy; u.next != nil && policy.Override || u.next == nil && policy.Deletion == KeepDeviations {
			places.addChanges(tree.Node{}, u.old.Tree)
		}
	}
}
