package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// An order is a verdict that asks for a write.
type order struct {
	verdict
	id     VerdictID
	config int
}

// obeyVerdicts moves the accepted drift that users have overruled to the reverts.
// A verdict on a value that the device no longer has is settled, and does nothing.
func (d *decision) obeyVerdicts() {
	orders := d.openOrders()
	if len(orders) == 0 || d.plan.Lost {
		return
	}
	open := map[VerdictID]bool{}
	// A rejection outlasts a revert by mode that waits, since the mode may change back.
	for _, u := range d.reverts {
		dr := u.fixes[0].Drift
		if o, ok := d.orderFor(u.config, dr, orders[pathDigest(d.Key, dr.Text)]); ok && o.cause != CauseEdit {
			u.verdict, open[o.id] = o.id, true
		}
	}
	for i := range d.Configs {
		var rest []*Drift
		out, vs := &d.outcomes[i], d.verdictsOf(i)
		out.Accepted = slices.DeleteFunc(out.Accepted, func(dr *Drift) bool {
			at := pathDigest(d.Key, dr.Text)
			if _, listed := vs.at[at]; !listed {
				rest = append(rest, dr)
			}
			return d.obey(i, dr, orders[at], open)
		})
		d.obeyRest(i, rest, orders[restMark], open)
	}
	for _, all := range orders {
		for _, o := range all {
			if !open[o.id] && !d.checking {
				// A late notification must not be what makes a rejection void.
				d.plan.Settled[o.id], d.plan.Confirm = true, []path.Path{nil}
			}
		}
	}
}

// openOrders returns, by path, the verdicts that have not been settled.
func (d *decision) openOrders() map[digest][]order {
	orders := map[digest][]order{}
	d.plan.Settled = map[VerdictID]bool{}
	for i := range d.Configs {
		c, vs := &d.Configs[i], d.verdictsOf(i)
		if c.Deleting || c.Gone || !vs.active && vs.expiry.IsZero() {
			continue
		}
		if !vs.active && d.Now.Before(vs.expiry) {
			d.plan.wakeAt(vs.expiry)
			continue
		}
		for at, v := range vs.at {
			if d.Now.Before(v.entry.Expires) {
				d.plan.wakeAt(v.entry.Expires)
			}
			if v.cause = v.causeAt(d.Now, d.Target.HoldUntil); v.cause == "" {
				continue
			}
			if id := vs.id(at, v.cause); d.History.spent[id] {
				d.plan.Settled[id] = true
			} else {
				orders[at] = append(orders[at], order{v, id, i})
			}
		}
	}
	return orders
}

// orderFor returns the one of the orders at its path that is about the drift.
// An order follows its path to a new owner.
func (d *decision) orderFor(config int, dr *Drift, orders []order) (order, bool) {
	for _, o := range orders {
		if (o.config == config || !d.driftsAt(o.config, dr.Text)) && o.value == valueDigest(d.Key, dr) {
			return o, true
		}
	}
	return order{}, false
}

// obey reports whether one of the orders at its path overrules the drift.
func (d *decision) obey(config int, dr *Drift, orders []order, open map[VerdictID]bool) bool {
	o, ok := d.orderFor(config, dr, orders)
	if !ok {
		return false
	}
	u := &unit{id: dr.revertID(), config: config, cause: o.cause, verdict: o.id, fixes: []fix{dr.revert()}}
	if o.cause == CauseEdit {
		u.id = unitID{what: string(o.id)}
		u.fixes[0].to, u.problem = d.editedValue(dr, o.entry.Value)
		// An edit that cannot be written does not keep its entry from moving to a new owner.
		if u.problem == nil && tree.Equal(u.fixes[0].to, dr.value) || u.problem != nil && o.config != config {
			return false
		}
	}
	d.reverts, open[o.id] = append(d.reverts, u), true
	return true
}

func (d *decision) driftsAt(config int, text string) bool {
	_, found := slices.BinarySearchFunc(d.drift, &ownedDrift{Drift: Drift{Text: text, Config: d.Configs[config].Name}}, compareDrift)
	return found
}

// obeyRest rejects the drift that did not fit in a deleted Deviation, if it is
// still just what it was. Otherwise it is recorded anew, for the user to see.
func (d *decision) obeyRest(config int, rest []*Drift, orders []order, open map[VerdictID]bool) {
	i := slices.IndexFunc(orders, func(o order) bool { return o.config == config })
	if i < 0 || orders[i].value != restDigest(d.Key, rest) {
		return
	}
	u := &unit{id: unitID{what: string(orders[i].id)}, config: config, cause: CauseReject, verdict: orders[i].id}
	rejected := map[string]bool{}
	for _, dr := range rest {
		u.fixes, rejected[dr.Text] = append(u.fixes, dr.revert()), true
	}
	out := &d.outcomes[config]
	out.Accepted = slices.DeleteFunc(out.Accepted, func(dr *Drift) bool { return rejected[dr.Text] })
	d.reverts, open[u.verdict] = append(d.reverts, u), true
}

// editedValue reads the value that a user has put in an entry.
func (d *decision) editedValue(dr *Drift, data []byte) (tree.Node, *Problem) {
	switch {
	case dr.Sensitive:
		return tree.Node{}, &Problem{Invalid, "a sensitive entry takes no value; reject it, or change the Secret"}
	case data == nil:
		return tree.Node{}, &Problem{Invalid, "the entry's value was removed; to reject the entry, remove all of it"}
	case dr.intended.Kind() == tree.List:
		return tree.Node{}, &Problem{Invalid, "an order cannot be edited here; reject the entry, or change the Config"}
	case len(data) > maxValueBytes:
		return tree.Node{}, &Problem{Invalid, "the entry's value is over 16 KiB; put it in a Config"}
	}
	value, errs := codec.DecodeIntent(d.Root, dr.Path, data)
	if len(errs) > 0 {
		return tree.Node{}, &Problem{Invalid, Describe(errs)}
	}
	if !value.Exists() {
		return tree.Node{}, &Problem{Invalid, "the entry's value is empty; to reject the entry, remove all of it"}
	}
	if holdsSecret(value) {
		return tree.Node{}, &Problem{Invalid, "the entry's value holds a secret; put that in a Secret"}
	}
	return value, nil
}
