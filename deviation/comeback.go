package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
)

// A Config that has vanished is in conflict with none. If it comes back, its record
// counts again, and must not overwrite what another has been given meanwhile.

// cede plans to take from such records what disagrees with the others, and reports whether that is due.
// Where the Config still asks for it, it is then a change, and waits like any other in conflict.
func (d *decision) cede() bool {
	var back []*intent.Intent
	for i, r := range d.records {
		if d.cameBack(i) {
			back = append(back, r.Intent)
		}
	}
	if back == nil || d.applied.Revise(back, back).Conflict() == nil {
		return false
	}
	records := slices.Clone(d.records)
	for i, r := range d.records {
		for j := 0; d.cameBack(i) && j < len(records); j++ {
			other := records[j]
			if j != i && other != nil && !d.Configs[j].Gone && other.Priority == r.Priority && (!d.cameBack(j) || !other.Applied.Before(r.Applied)) {
				records[i] = ceded(records[i], other)
			}
		}
	}
	switch {
	case slices.Equal(records, d.records):
		return false
	case d.LedgerError != nil:
		d.plan.Wait = "the ledger cannot be written: " + d.LedgerError.Error()
	default:
		next := *d.state
		next.Records = slices.DeleteFunc(records, func(r *ledger.Record) bool { return r == nil })
		d.plan.Next, d.plan.Result = &next, d.Running
	}
	return true
}

// cameBack reports whether the Config at position i has the record of an earlier one of its name.
func (d *decision) cameBack(i int) bool {
	return d.records[i] != nil && d.records[i].UID != d.Configs[i].UID && !d.Configs[i].Gone
}

// ceded returns r without the places at which it disagrees with other, or r itself if there are none.
func ceded(r, other *ledger.Record) *ledger.Record {
	for {
		at, clashes := intent.Clash(other.Tree, r.Tree)
		if !clashes {
			return r
		}
		rest := *r.Intent
		rest.Tree = rest.Tree.Delete(at)
		r = &ledger.Record{Intent: &rest, UID: r.UID, Generation: r.Generation, Applied: r.Applied}
	}
}
