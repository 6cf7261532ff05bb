package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/tree"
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
		if !d.cameBack(i) {
			continue
		}
		var others []tree.Node
		for j, other := range records {
			if j != i && other != nil && !d.Configs[j].Gone && other.Priority == r.Priority && (!d.cameBack(j) || !other.Applied.Before(r.Applied)) {
				others = append(others, other.Tree)
			}
		}
		if left := ceded(r.Tree, others); !tree.Same(left, r.Tree) {
			rest := *r.Intent
			rest.Tree = left
			records[i] = &ledger.Record{Intent: &rest, UID: r.UID, Generation: r.Generation, Applied: r.Applied}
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

// ceded returns own without what disagrees with the others. Of a list that is in
// another order it keeps the entries, and takes their order if there is one that suits all.
func ceded(own tree.Node, others []tree.Node) tree.Node {
	arranged := map[string]bool{}
	for i := 0; i < len(others); {
		at, clashes := intent.Clash(others[i], own)
		if !clashes {
			i++
			continue
		}
		list := own.Get(at)
		if tree.SameOrder(list, others[i].Get(at)) || arranged[at.Qualified()] {
			own = own.Delete(at)
			continue
		}
		orders := make([]tree.Node, len(others))
		for j, other := range others {
			orders[j] = other.Get(at)
		}
		own, arranged[at.Qualified()], i = own.Set(at, intent.Suit(list, orders)), true, 0
	}
	return own
}
