package deviation

import (
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

type driftMemo struct {
	applied *intent.Merged
	sorted  []*ownedDrift
}

// An ownedDrift is drift as a memo holds it.
type ownedDrift struct {
	Drift
	from   *difference
	config int  // the position that its Config had in the facts
	sealed bool // whether its intent is a secret
}

func compareDrift(a, b *ownedDrift) int {
	if c := strings.Compare(a.Text, b.Text); c != 0 {
		return c
	}
	return strings.Compare(a.Config, b.Config)
}

// compare finds the drift: where running differs from the intents last applied.
func (d *decision) compare() {
	m := &d.memo
	now := view{want: d.applied.Tree, have: d.Running, scope: d.applied.Scope}
	var fresh []*ownedDrift
	config := -1
	own := func(diff *difference) {
		attribute(d.Key, &d.applied.Sum, diff, func(dr Drift) {
			config = d.configNear(config+1, dr.Config)
			fresh = append(fresh, &ownedDrift{dr, diff, config, isSealed(dr.intended)})
		})
	}
	cp, reowned := comparison{begun: own}, m.drift.applied != d.applied
	if reowned {
		// Any of them may have another owner.
		cp.begun, m.drift = func(*difference) {}, driftMemo{applied: d.applied}
	}
	if now != m.view {
		m.view, m.differences = now, cp.compare(nil, now, m.view, m.differences)
	}
	if reowned {
		for _, diff := range m.differences.appendAll(nil) {
			own(diff)
		}
	}
	if len(fresh)+len(cp.ended) > 0 {
		m.drift.sorted = updateDrift(m.drift.sorted, fresh, cp.ended)
	}
	d.drift = m.drift.sorted
}

// updateDrift returns the sorted drift with some more, and without that of the differences that are over.
func updateDrift(sorted, fresh []*ownedDrift, over []*difference) []*ownedDrift {
	slices.SortFunc(fresh, compareDrift)
	if len(sorted) == 0 {
		return fresh
	}
	ended := make(map[*difference]bool, len(over))
	for _, diff := range over {
		ended[diff] = true
	}
	next := make([]*ownedDrift, 0, len(sorted)+len(fresh))
	for _, dr := range fresh {
		i, _ := slices.BinarySearchFunc(sorted, dr, compareDrift)
		next, sorted = append(append(next, sorted[:i]...), dr), sorted[i:]
	}
	return slices.DeleteFunc(append(next, sorted...), func(dr *ownedDrift) bool { return ended[dr.from] })
}

// attribute gives a difference to its owner. A missing entry or a changed order
// may have several, each with its own part.
func attribute(key ledger.Key, applied *intent.Sum, diff *difference, give func(Drift)) {
	drift := Drift{
		Path: diff.path, Text: Print(key, diff.path), qualified: diff.path.Qualified(),
		Reason: diff.reason, intended: diff.want, value: diff.have,
	}
	if s := diff.path.Last().Node; mayAccompany(s) && accompanies(applied.Tree.Get(diff.path.Parent()), s) {
		return
	}
	switch {
	case diff.reason == Extra:
		drift.Config, drift.Sensitive = applied.Owner(diff.path).Name, holdsSecret(diff.have) || secretAt(applied, diff.path)
		give(drift)
	case diff.want.IsValue():
		drift.Sensitive = holdsSecret(diff.have)
		if in := applied.Sole(diff.path); in != nil {
			drift.Config, drift.Sensitive = in.Name, drift.Sensitive || holdsSecret(diff.want)
		} else {
			drift.Config, drift.Sensitive = applied.Owner(diff.path).Name, drift.Sensitive || secretAt(applied, diff.path)
		}
		give(drift)
	case diff.want.Ordered():
		shareOrder(drift, applied.Shares(diff.path, diff.want), give)
	default:
		shareMissing(drift, applied.Shares(diff.path, diff.want), give)
	}
}

// shareMissing gives the drift of each Config that has more in a missing entry than the stronger ones.
func shareMissing(drift Drift, shares []intent.Share, give func(Drift)) {
	var claimed tree.Node
	for _, share := range shares {
		if more := tree.Merge(claimed, share.Tree); !tree.Equal(more, claimed) {
			drift.Config, drift.intended, drift.Sensitive = share.Owner.Name, share.Tree, holdsSecret(share.Tree)
			claimed = more
			give(drift)
		}
	}
}

// shareOrder gives the drift of each Config whose entries the device has in another order.
func shareOrder(drift Drift, shares []intent.Share, give func(Drift)) {
	have, holders := drift.value, map[path.Hop][]tree.Node{}
	for _, share := range shares {
		if tree.SameOrder(share.Tree, have) {
			continue
		}
		own := share.Tree.Map(tree.Node.Shell)
		entries := slices.Collect(own.All())
		// The order of entries that a stronger Config has all of is that Config's.
		rarest := slices.MinFunc(entries, func(a, b tree.Node) int { return len(holders[a.Hop()]) - len(holders[b.Hop()]) })
		if slices.ContainsFunc(holders[rarest.Hop()], func(stronger tree.Node) bool { return tree.Equal(tree.Restrict(own, stronger), own) }) {
			continue
		}
		for _, e := range entries {
			holders[e.Hop()] = append(holders[e.Hop()], own)
		}
		drift.Config, drift.intended, drift.value, drift.Sensitive = share.Owner.Name, own, tree.Restrict(have, own), holdsSecret(own)
		give(drift)
	}
}

// overwrite puts value in place of the drift.
func (dr *Drift) overwrite(running *tree.Editor, value tree.Node) {
	switch {
	case value.Kind() == tree.List:
		value = tree.Arrange(running.Get(dr.Path), value)
	case dr.Reason == Missing && value.Exists():
		// Another Config's part of the entry may be back already.
		value = tree.Overlay(running.Get(dr.Path), value)
	}
	running.Set(dr.Path, value)
}

// overwriteAll puts each value in place of its drift. An entry that comes back
// to a user-ordered list goes where its Config has it.
func (d *decision) overwriteAll(before tree.Node, applied *intent.Sum, fixes []*fix) tree.Node {
	running := before.Edit()
	var lists []string
	returned := map[string][]*fix{}
	for _, f := range fixes {
		f.overwrite(&running, f.to)
		if f.Reason == Missing && f.to.Kind() == tree.Entry && f.to.Schema().OrderedByUser {
			id := listOf(f.Path).Qualified()
			if returned[id] = append(returned[id], f); len(returned[id]) == 1 {
				lists = append(lists, id)
			}
		}
	}
	for _, id := range lists {
		if p := listOf(returned[id][0].Path); d.keepsOrder(running.Get(p)) {
			running.Set(p, placeReturned(running.Get(p), before.Get(p), applied, returned[id]))
		}
	}
	d.suitReverted(&running, before, applied, fixes)
	return running.Root()
}

// placeReturned puts the entries that the fixes have brought back to a list where their Configs have them.
func placeReturned(list, before tree.Node, applied *intent.Sum, fixes []*fix) tree.Node {
	p := listOf(fixes[0].Path)
	lineup, want, placed := list.Lineup(), applied.Tree.Get(p), make(map[string]bool, len(fixes))
	for _, f := range fixes {
		if placed[f.Config] {
			continue
		}
		placed[f.Config] = true
		for in := range applied.Setters(f.Path) {
			if in.Name == f.Config {
				lineup.Place(before, tree.Restrict(want, in.Tree.Get(p)))
				break
			}
		}
	}
	return lineup.List()
}

// A fix is a value to put in place of drift.
type fix struct {
	*Drift
	to tree.Node
}

// revert returns the fix that puts the intent back.
func (dr *Drift) revert() fix { return fix{dr, dr.intended} }

func listOf(entry path.Path) path.Path { return entry.Entry(nil) }

// Unmanaged returns the paths of the running config that no intent owns.
// A list entry or presence container is one path, and a default is none.
func Unmanaged(applied *intent.Merged, running tree.Node) []path.Path {
	return unmanaged(nil, nil, view{want: applied.Tree, have: running, scope: applied.Scope})
}

func unmanaged(found []path.Path, p path.Path, v view) []path.Path {
	for want, have := range tree.Pairs(v.want, v.have) {
		if !have.Exists() || want.IsValue() || have.IsDefault() || tree.Equal(want, have) || accompanies(v.want, have.Schema()) {
			continue
		}
		switch scope := v.scope.Below(have); {
		case scope.Whole():
		case have.Stands() && !want.Exists():
			found = append(found, have.Under(p))
		default:
			found = unmanaged(found, have.Under(p), view{want: want, have: have, scope: scope})
		}
	}
	return found
}
