package deviation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/secret"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/validate"
)

// An attempt is what some units would do together.
type attempt struct {
	units    []*unit
	reverted tree.Node // running, with the drift overwritten
	result   tree.Node // and then with the intents changed
	edits    []tree.Change

	// sealed is result before its secrets were opened. unread has a pin for each.
	sealed tree.Node
	unread []ledger.Pin

	// transition is set if an intent changes.
	transition *transition

	// hinderer is the intent that stopped it, if one did: a rival, or one that waits and claims what is released.
	hinderer *intent.Intent

	validated  bool // whether it got that far
	violations []*path.Error
}

// try works out a transaction, and returns a problem if it must not be sent.
func (d *decision) try(units []*unit) (*attempt, *Problem) {
	a, problem := d.work(units)
	if d.plan.Lost && (problem != nil || len(a.edits) > 0) {
		// Only a change that brings a Config in line with the device is safe.
		return a, ProblemLost
	}
	return a, problem
}

func (d *decision) work(units []*unit) (*attempt, *Problem) {
	var (
		fixes   []*fix
		changes []*unit
	)
	for _, u := range units {
		for i := range u.fixes {
			fixes = append(fixes, &u.fixes[i])
		}
		if u.changes() {
			changes = append(changes, u)
		}
	}
	a := &attempt{units: units, reverted: d.overwriteAll(d.Running, &d.applied.Sum, fixes)}
	a.result = a.reverted
	if len(changes) > 0 {
		if problem := d.change(a, changes); problem != nil {
			return a, problem
		}
	}
	return a, d.check(a)
}

// change adds the changes of intent to an attempt.
func (d *decision) change(a *attempt, changes []*unit) *Problem {
	t, conflict := d.newTransition(changes, a.reverted)
	if conflict != nil {
		a.hinderer = conflict.Rival
		return &Problem{Conflict, conflict.Error()}
	}
	if problem := t.run(); problem != nil {
		return problem
	}
	a.transition, a.result = t, t.result.Root()
	return nil
}

// nextState returns the ledger after an attempt, or nil if no intent changes.
// It costs the size of the ledger, so only the attempt that is planned has one.
func (d *decision) nextState(a *attempt) *ledger.State {
	if a.transition == nil {
		return nil
	}
	next := a.transition.state()
	next.Records, next.Reprovisioned, next.Barred = d.nextRecords(a.transition.changes), d.state.Reprovisioned, d.standingBars()
	if d.Ledger == nil {
		next.Reprovisioned = d.Target.Reprovision
	}
	return next
}

// nextRecords returns the records once the changes are applied.
func (d *decision) nextRecords(changes []*unit) []*ledger.Record {
	records := slices.Clone(d.records)
	for _, i := range d.touched {
		r := *records[i]
		if in := d.Configs[i].Intent; !d.sameContent(r.Intent, in) {
			r = ledger.Record{Intent: in, Applied: r.Applied}
		}
		r.UID, r.Generation, r.Orphaned = d.Configs[i].UID, d.Configs[i].Generation, false
		records[i] = &r
	}
	for _, u := range changes {
		if records[u.config] = nil; u.next != nil {
			records[u.config] = d.newRecord(u.config)
		}
	}
	return slices.DeleteFunc(records, func(r *ledger.Record) bool { return r == nil })
}

func (d *decision) newRecord(config int) *ledger.Record {
	c := d.Configs[config]
	return &ledger.Record{Intent: c.Intent, UID: c.UID, Generation: c.Generation, Applied: d.Now}
}

// check fills in an attempt's edits, and returns what is wrong with them, or nil.
func (d *decision) check(a *attempt) *Problem {
	want := &d.applied.Sum
	if a.transition != nil {
		want = a.transition.next
	}
	a.result = d.prune(a.result, want)
	a.edits = tree.Diff(d.Running, a.result)
	if problem := d.open(a, want); problem != nil {
		return problem
	}
	if a.validated, a.violations = true, d.violations(d.Running, a.result); len(a.violations) > 0 {
		return d.explain(a, a.violations)
	}
	for _, e := range a.edits {
		if !e.Reorders() {
			continue
		}
		if d.unknown == nil {
			d.unknown = codec.InOrderedLists(d.Unknown)
		}
		if u, has := d.unknown[e.Path.Qualified()]; has {
			return &Problem{Blocked, fmt.Sprintf("%s: reordering this list would lose %s/%s, which the Schema lacks", e.Path, u.Parent, u.Name)}
		}
	}
	if a.transition == nil {
		return nil
	}
	return d.claimedElsewhere(a)
}

func (d *decision) violations(before, after tree.Node) []*path.Error {
	return validate.All(before, after, d.Skip...)
}

// prune removes what the device would, because its when no longer holds. What an
// intent sets is never removed so: it is left for validation to object to.
func (d *decision) prune(result tree.Node, want *intent.Sum) tree.Node {
	for c := range tree.Changes(result, validate.Prune(d.Running, result, d.Skip...)) {
		if !want.Tree.Get(c.Path).Exists() {
			result = result.Delete(c.Path)
		}
	}
	return result
}

// claimedElsewhere holds back the release of config that is on its way to
// another Config, so that it never leaves the device.
func (d *decision) claimedElsewhere(a *attempt) *Problem {
	included := make(map[*unit]bool, len(a.units))
	for _, u := range a.units {
		included[u] = true
	}
	if d.draft == nil && !slices.ContainsFunc(d.changes, func(u *unit) bool { return !included[u] && u.next != nil }) {
		return nil
	}
	for c := range tree.Changes(a.transition.old.Tree, a.transition.next.Tree) {
		if c.To.Exists() {
			continue
		}
		if d.draft != nil {
			// What came only with the draft was never on the device, and so cannot leave it.
			c.From = tree.Restrict(c.From, d.draft.before.Get(c.Path))
		}
		for u, own := range d.allChanges().setting(c.Path) {
			if included[u] || d.draft != nil && d.draft.taken[u] {
				continue
			}
			if p := d.disturbed(a, c.Path, tree.Restrict(c.From, own)); p != nil {
				a.hinderer = u.next
				return &Problem{Blocked, fmt.Sprintf("%s: waiting for Config %s, which claims this and is not applied yet", Print(d.Key, p), u.next.Name)}
			}
		}
	}
	return nil
}

// disturbed returns the first path in n, which is at p, that an attempt changes
// or keeps from being put back, or nil.
func (d *decision) disturbed(a *attempt, p path.Path, n tree.Node) path.Path {
	if !n.Exists() {
		return nil
	}
	after := a.result.Get(p)
	for _, before := range []tree.Node{d.Running.Get(p), a.reverted.Get(p)} {
		if n.IsValue() && !tree.Equal(before, after) || n.Stands() && before.Exists() != after.Exists() {
			return p
		}
	}
	for c := range n.All() {
		if q := d.disturbed(a, c.Under(p), c); q != nil {
			return q
		}
	}
	return nil
}

// explain turns violations into a problem.
func (d *decision) explain(a *attempt, violations []*path.Error) *Problem {
	problem := &Problem{Invalid, Describe(violations)}
	if other := a.bystander(violations[0].At); other != nil {
		problem = &Problem{Blocked, fmt.Sprintf("this would break Config %s: %s", other.Name, problem.Message)}
	}
	if len(d.vault) == 0 {
		return problem
	}
	if d.scrub == nil {
		d.scrub = secret.Scrubber(slices.Collect(maps.Values(d.vault)))
	}
	problem.Message = d.scrub(problem.Message)
	return problem
}

// bystander returns the intent whose config p lies in, if the attempt changes others and not that one.
func (a *attempt) bystander(p path.Path) *intent.Intent {
	if a.transition == nil {
		return nil
	}
	owner := a.transition.next.Owner(p)
	if owner == nil && len(p) > 1 && a.transition.old.Tree.Get(p).Exists() {
		owner = a.transition.next.Owner(p.Parent())
	}
	if slices.ContainsFunc(a.units, func(u *unit) bool { return u.next == owner }) {
		return nil
	}
	return owner
}

// Describe joins the first few errors into one line.
func Describe(errs []*path.Error) string {
	const most = 5
	var texts []string
	for _, err := range errs[:min(len(errs), most)] {
		texts = append(texts, err.Error())
	}
	if len(errs) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(errs)-most))
	}
	return strings.Join(texts, "; ")
}
