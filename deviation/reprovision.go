package deviation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

func (d *decision) reprovisionAsked() bool {
	return d.Ledger != nil && d.Target.Reprovision != "" && d.Target.Reprovision != d.state.Reprovisioned
}

// reprovision plans to write the intents last applied to a device that plumb
// has never seen, with the accepted values on top. It reports whether it can.
func (d *decision) reprovision() bool {
	id := unitID{what: "reprovision/" + d.Target.Reprovision}
	var units []*unit
	for _, in := range d.applied.Intents {
		units = append(units, &unit{id: id, config: d.config(in.Name), cause: CauseReprovision, next: in})
	}
	if d.plan.Reprovision = d.reprovisionObstacle(id, units); d.plan.Reprovision != nil {
		d.plan.units = append(d.plan.units, &unit{id: id})
		return false
	}
	t := d.startTransition(&ledger.State{}, d.Running)
	t.old, t.next, t.gone, t.changes = &intent.Sum{}, &d.applied.Sum, &intent.Sum{}, units
	if d.plan.Reprovision = t.run(); d.plan.Reprovision != nil {
		return false
	}
	intended, accepted := t.result.Root(), d.acceptedOnRecord()
	for _, f := range accepted {
		f.overwrite(&t.result, f.to)
	}
	if d.plan.Reprovision = d.placeExtras(&t.result, intended, accepted); d.plan.Reprovision != nil {
		return false
	}
	a := &attempt{units: units, reverted: d.Running, result: t.result.Root(), transition: t}
	if d.plan.Reprovision = d.check(a); d.plan.Reprovision != nil {
		return false
	}
	next := t.state()
	next.Records, next.Reprovisioned, next.Barred = d.state.Records, d.Target.Reprovision, d.standingBars()
	d.commit(a, next)
	d.plan.Confirm = []path.Path{nil}
	return true
}

func (d *decision) reprovisionObstacle(id unitID, units []*unit) *Problem {
	switch r := d.History.refusals[id]; {
	case d.LedgerError != nil:
		return &Problem{LedgerUnavailable, "the ledger cannot be written: " + d.LedgerError.Error()}
	case d.Target.Suspended:
		return &Problem{Suspended, "the Target is suspended"}
	case slices.ContainsFunc(units, d.barred):
		return problemRolledBack
	case d.Now.Before(d.History.busy.until):
		return d.busy()
	case r != nil && d.Now.Before(r.until):
		d.plan.wakeAt(r.until)
		return &Problem{Refused, r.message}
	}
	for _, u := range units {
		if c := d.Configs[u.config]; c.Policy.Suspended {
			return &Problem{Suspended, "Config " + c.Name + " is suspended"}
		}
	}
	return nil
}

// placeExtras leaves the accepted extra entries of user-ordered lists where the device has them.
// If it lacks one, nothing says where that stood, and a rule behind the last deny is no longer that rule.
func (d *decision) placeExtras(result *tree.Editor, intended tree.Node, accepted []*fix) *Problem {
	placed := map[string]bool{}
	for _, f := range accepted {
		if f.Reason != Extra || f.to.Kind() != tree.Entry || !f.to.Schema().OrderedByUser {
			continue
		}
		switch p := listOf(f.Path); {
		case !d.Running.Get(f.Path).Exists() && result.Get(p).LongerThan(1):
			return &Problem{Blocked, fmt.Sprintf("%s: the Deviation %s does not say where this entry stood in its list; "+
				"reject it, and add it to the Config once the device is reprovisioned", f.Text, f.Config)}
		case !placed[p.Qualified()]:
			placed[p.Qualified()] = true
			result.Set(p, tree.Place(result.Get(p), intended.Get(p), d.Running.Get(p)))
		}
	}
	return nil
}

// acceptedOnRecord returns the values in the entries that stand as plumb
// recorded them. After a reset, the Deviations alone have them.
func (d *decision) acceptedOnRecord() (fixes []*fix) {
	for i, c := range d.Configs {
		vs, first := d.verdictsOf(i), len(fixes)
		for at, v := range vs.at {
			p, err := path.ParsePrinted(d.Root, v.path)
			if err != nil || len(p) == 0 || c.Gone || v.causeAt(d.Now, d.Target.HoldUntil) != "" || c.Policy.action(p, d.held()) != Accept {
				continue
			}
			if d.recordedByOwner(c.Name, p, at) {
				continue
			}
			f := &fix{Drift: &Drift{Path: p, Text: v.path, Config: c.Name, Reason: v.entry.Reason}}
			if v.entry.Value != nil {
				var errs []*path.Error
				if f.to, errs = codec.DecodeIntent(d.Root, p, v.entry.Value); len(errs) > 0 {
					continue
				}
			}
			// The digest also tells a missing value from one too large to show.
			if f.value = f.to; valueDigest(d.Key, f.Drift) == v.value {
				fixes = append(fixes, f)
			}
		}
		slices.SortFunc(fixes[first:], func(a, b *fix) int { return strings.Compare(a.Text, b.Text) })
	}
	return fixes
}

// recordedByOwner reports whether the leaf at p has moved to another Config, and
// has an entry there. What is left in the Deviation of the first is out of date.
func (d *decision) recordedByOwner(config string, p path.Path, at digest) bool {
	owner := d.applied.Owner(p)
	if !d.applied.Tree.Get(p).IsValue() || owner.Name == config {
		return false
	}
	_, recorded := d.verdictsOf(d.config(owner.Name)).at[at]
	return recorded
}
