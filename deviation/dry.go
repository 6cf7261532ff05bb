package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/internal/yang/validate"
)

// Dry is Decide for a device that is only a saved config. It makes the hash
// checks itself, and plans a secret that it does not have. A History only saves it work.
func Dry(in Facts) Plan { return dryRun(in).plan }

func dryRun(in Facts) *decision {
	if in.History == nil {
		in.History = NewHistory()
	}
	var memo Memo
	for {
		d := newDecision(memo, in, true)
		if _, memo = d.run(); len(d.plan.Checks) == 0 {
			return d
		}
		for _, c := range d.plan.Checks {
			in.History.Checked(c.ID, c.Run())
		}
	}
}

// Violations returns what the models object to, up to validate.MaxErrors, were every
// change in the facts made at once. A Plan has only a summary, for each Config on its own.
func Violations(in Facts) []*path.Error {
	in.Target.Suspended = false
	d := dryRun(in)
	if len(d.changes) == 0 || d.plan.Acts() && len(d.plan.units) == len(d.changes)+len(d.reverts) {
		return nil
	}
	a, _ := d.work(slices.Concat(d.reverts, d.changes))
	if a.transition == nil {
		return nil
	}
	errs, scrub := validate.Change(d.Running, a.result, d.Skip...), Scrubber(in.Configs, d.Running)
	for _, err := range errs {
		err.Message = scrub(err.Message)
	}
	return errs
}

// AsApplied returns the ledger that the Configs would have left on a device that
// had none of their config. It is good for facts with the same Key.
func AsApplied(in Facts) *ledger.State {
	d := newDecision(Memo{}, in, true)
	d.sealIntents()
	return d.adopted(d.blankLedger(), tree.Node{})
}
