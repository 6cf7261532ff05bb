package deviation

import (
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// classify sorts the drift into what is accepted and what is to be overwritten.
func (d *decision) classify() {
	d.readDeviations()
	for _, owned := range d.drift {
		dr, i := d.asSeen(owned), d.configNear(owned.config, owned.Config)
		c, out := &d.Configs[i], &d.outcomes[i]
		switch action := c.Policy.action(dr.Path, d.held()); {
		case action == Ignore:
		case owned.sealed && !d.secretDrift(dr, out):
		case d.pinned(dr):
			out.Pinned = append(out.Pinned, dr)
		case action == Revert && !d.orphaned(i):
			d.reverts = append(d.reverts, &unit{
				id: dr.revertID(), config: i, cause: CauseRevert, fixes: []fix{dr.revert()},
			})
		default:
			out.Accepted = append(out.Accepted, dr)
		}
	}
	if d.held() {
		d.plan.wakeAt(d.Target.HoldUntil)
	}
	d.plan.Lost = d.Returned && d.configLost()
	if d.plan.Lost && d.checking {
		d.plan.Wait = problemChecking.Message
	}
	d.obeyVerdicts()
}

// asSeen returns drift from the memo, or a copy if it has an author or is a secret's.
func (d *decision) asSeen(owned *ownedDrift) *Drift {
	var author string
	if d.Author != nil {
		author = d.Author(owned.Path)
	}
	if author == "" && !owned.sealed {
		return &owned.Drift
	}
	dr := owned.Drift
	dr.ChangedBy = author
	return &dr
}

// pinned reports whether the drift is just what the device makes of the intent.
func (d *decision) pinned(dr *Drift) bool {
	pin, ok := d.state.Pins[dr.qualified]
	return ok && !isSealed(pin.Wrote) && tree.Equal(pin.Reads, dr.value) && (!pin.Wrote.IsValue() || tree.Equal(pin.Wrote, dr.intended))
}
