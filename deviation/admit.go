package deviation

import (
	"fmt"
	"slices"
	"time"
)

// admit picks the next transaction.
func (d *decision) admit() {
	if d.plan.Wait != "" {
		return
	}
	if d.orphansFirst {
		d.admitSome(slices.DeleteFunc(slices.Clone(d.changes), func(u *unit) bool { return u.next != nil || !d.orphaned(u.config) }), nil)
		return
	}
	d.plan.Unapproved = d.Ledger == nil && d.Target.FirstContact == AwaitApproval
	if d.reprovisionAsked() && d.reprovision() {
		return
	}
	var ready, urgent []*unit
	for _, u := range slices.Concat(d.reverts, d.changes) {
		if u.problem == nil {
			u.problem = d.obstacle(u)
		}
		if u.problem != nil {
			continue
		}
		if ready = append(ready, u); d.urgent(u) {
			urgent = append(urgent, u)
		}
	}
	// Reverts need no ledger, so they do not wait for a change that does.
	if len(urgent) < len(ready) && d.admitFrom(urgent) || d.admitFrom(ready) {
		return
	}
	// A secret whose read-back was cut short is read by a Write with no edits.
	if d.LedgerError == nil && (len(d.touched) > 0 || !d.dry && len(unreadPins(d.state)) > 0) {
		next := *d.state
		next.Records = d.nextRecords(nil)
		d.plan.Next, d.plan.Result = &next, d.Running
	}
}

// urgent reports whether u is a revert that no waiting change would make needless.
func (d *decision) urgent(u *unit) bool {
	return u.cause == CauseRevert && (len(d.changes) == 0 || !d.allChanges().affect(u.fixes[0].Drift))
}

// obstacle returns what keeps a unit from being tried at all, or nil.
func (d *decision) obstacle(u *unit) *Problem {
	policy := d.Configs[u.config].Policy
	switch flap := d.History.flaps[u.id]; {
	case d.LedgerError != nil && (u.changes() || d.Target.ConfirmTimeout > 0):
		return &Problem{LedgerUnavailable, "the ledger cannot be written: " + d.LedgerError.Error()}
	case u.cause == CauseRelease && d.orphaned(u.config):
		return nil
	case u.changes() && d.outcomes[u.config].Checking:
		return problemChecking
	case d.Target.Suspended:
		return &Problem{Suspended, "the Target is suspended"}
	case policy.Suspended:
		return &Problem{Suspended, "the Config is suspended"}
	case d.plan.Unapproved:
		return &Problem{Unapproved, "the first write to this Target waits for plumb approve"}
	case d.plan.Lost && !u.changes():
		return ProblemLost
	case d.barred(u):
		return problemRolledBack
	case d.Now.Before(d.History.busy.until):
		return d.busy()
	case u.cause == CauseRevert && d.Now.Before(flap.until):
		d.plan.wakeAt(flap.until)
		return &Problem{Flapping, fmt.Sprintf("something undid %d reverts in a row; the next is at %s",
			flap.count, flap.until.UTC().Format(time.RFC3339))}
	}
	return nil
}

func (d *decision) busy() *Problem {
	d.plan.wakeAt(d.History.busy.until)
	return &Problem{Busy, d.History.busy.message}
}

// ProblemLost is the problem of a device that was reset or replaced.
var ProblemLost = &Problem{ConfigLost, "the device came back with none of its config; if it was reset or replaced, run plumb reprovision"}

// admitFrom plans a transaction of some of the units, and reports whether it
// could. Those that a device has not refused go first. A transaction that it
// has refused is tried again in halves, to find the part that it objects to.
func (d *decision) admitFrom(units []*unit) bool {
	var (
		fresh    []*unit
		refusals []*refusal
	)
	suspects := map[*refusal][]*unit{}
	for _, u := range units {
		r := d.History.refusals[u.id]
		if r == nil {
			fresh = append(fresh, u)
			continue
		}
		if suspects[r] == nil {
			refusals = append(refusals, r)
		}
		suspects[r], u.problem = append(suspects[r], u), &Problem{Refused, r.message}
	}
	allFresh := fresh
	if len(refusals) > 0 {
		fresh = without(fresh, d.yielding(units))
	}
	if d.admitSome(fresh, nil) {
		return true
	}
	if len(refusals) > 0 && d.Now.Before(d.History.paused) {
		d.plan.wakeAt(d.History.paused)
		return false
	}
	// The longest untried goes first, so that none starves.
	slices.SortStableFunc(refusals, func(a, b *refusal) int { return a.until.Compare(b.until) })
	for _, r := range refusals {
		// The fresh units failed alone, and may need these.
		group := slices.Concat(suspects[r], fresh)
		if r.size > 1 && d.admitSome(group, r) {
			return true
		}
		if d.Now.Before(r.until) {
			d.plan.wakeAt(r.until)
		} else if d.admitSome(group, nil) {
			return true
		}
	}
	// Nothing is left to halve, so those that were refused are to blame.
	return len(fresh) < len(allFresh) && d.admitSome(allFresh, nil)
}

// admitSome plans as many of the units as validate, with at most half of a refused transaction.
func (d *decision) admitSome(units []*unit, halve *refusal) bool {
	if halve != nil && len(units) > searchLimit {
		// To sift them would cost a try for each that is left out.
		if half := d.firstHalf(units, halve); len(half) < len(units) && d.admitSome(half, halve) {
			return true
		}
	}
	best, bad := d.largest(units, func(some []*unit) (*attempt, *Problem) {
		if halve != nil && len(d.firstHalf(some, halve)) < len(some) {
			return nil, &Problem{Refused, halve.message}
		}
		return d.try(some)
	})
	for u, problem := range bad {
		if halve == nil || d.History.refusals[u.id] != halve {
			u.problem = problem
		}
	}
	if best == nil || len(best.edits) == 0 && best.transition == nil {
		return false
	}
	d.commit(best, d.nextState(best))
	return true
}

// firstHalf returns the units, with no more than half of those in a refused transaction.
func (d *decision) firstHalf(units []*unit, r *refusal) (kept []*unit) {
	room := (r.size + 1) / 2
	for _, u := range units {
		if d.History.refusals[u.id] == r {
			if room--; room < 0 {
				continue
			}
		}
		kept = append(kept, u)
	}
	return kept
}
