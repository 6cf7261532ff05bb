package deviation

import (
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/path"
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
	records, peers := slices.Clone(d.records), map[int32]*intent.Index{}
	for _, in := range d.applied.Intents {
		if peers[in.Priority] == nil {
			peers[in.Priority] = &intent.Index{}
		}
		peers[in.Priority].Add(in)
	}
	for i, r := range d.records {
		if !d.cameBack(i) {
			continue
		}
		// seniors returns what is left of those of the intents that r must give way to, by name.
		seniors := func(intents []*intent.Intent) (trees []tree.Node) {
			slices.SortFunc(intents, func(a, b *intent.Intent) int { return strings.Compare(a.Name, b.Name) })
			for _, in := range slices.Compact(intents) {
				if j := d.config(in.Name); j != i && (!d.cameBack(j) || !records[j].Applied.Before(r.Applied)) {
					trees = append(trees, records[j].Tree)
				}
			}
			return trees
		}
		index := peers[r.Priority]
		sharers := func(p path.Path) []tree.Node { return seniors(index.Sharers(p, r.Tree.Get(p))) }
		if left := ceded(r.Tree, seniors(index.Rivals(r.Intent)), sharers); !tree.Same(left, r.Tree) {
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

// ceded returns own without what disagrees with the rivals. Of a list that is in another
// order it keeps the entries, and takes an order that suits all who share it, if there is one.
func ceded(own tree.Node, rivals []tree.Node, sharers func(list path.Path) []tree.Node) tree.Node {
	left, arranged := own.Edit(), map[string]bool{}
	for _, rival := range rivals {
		for at := range intent.Clashes(rival, own) {
			switch {
			case !rival.Get(at).Ordered():
				left.Delete(at)
			case !arranged[at.Qualified()]:
				arranged[at.Qualified()] = true
				left.Set(at, suitingAll(left.Get(at), at, sharers(at)))
			}
		}
	}
	return left.Root()
}

// suitingAll returns the list at p in an order that agrees with all the others, or nothing if there is none.
func suitingAll(list tree.Node, p path.Path, others []tree.Node) tree.Node {
	orders := make([]tree.Node, len(others))
	for i, other := range others {
		orders[i] = other.Get(p)
	}
	if list = intent.Suit(list, orders); slices.ContainsFunc(orders, func(order tree.Node) bool { return !tree.SameOrder(order, list) }) {
		return tree.Node{}
	}
	return list
}
