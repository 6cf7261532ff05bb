package deviation

import (
	"maps"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// adopt plans to take Configs as applied, without a write, and reports whether
// that is due. What differs is then drift. What the device had before is not
// known, so nothing that it has now is ever released.
func (d *decision) adopt() bool {
	next := d.state
	if d.LedgerLost || d.Ledger == nil && d.Target.FirstContact == KeepRunning {
		next = d.adopted(d.blankLedger(), d.Running)
	} else if len(next.Unadopted) > 0 {
		next = d.adopted(next, d.Running)
	}
	switch {
	case next == d.state:
		return false
	case d.LedgerError != nil:
		d.plan.Wait = "the ledger cannot be written: " + d.LedgerError.Error()
	default:
		d.plan.Next, d.plan.Result, d.plan.Confirm = next, d.Running, []path.Path{nil}
	}
	return true
}

// blankLedger returns a state in which every Config is yet to be adopted.
func (d *decision) blankLedger() *ledger.State {
	state := &ledger.State{Rebuilt: d.LedgerLost, Reprovisioned: d.Target.Reprovision}
	for _, c := range d.Configs {
		if !c.Deleting && !c.Gone {
			state.Unadopted = append(state.Unadopted, c.UID)
		}
	}
	return state
}

// adopted returns from with as many of its unadopted Configs as can be taken as
// applied, or from itself if that is none.
func (d *decision) adopted(from *ledger.State, running tree.Node) *ledger.State {
	var settled, candidates []*intent.Intent
	for _, r := range from.Records {
		settled = append(settled, r.Intent)
	}
	unadopted := make(map[string]bool, len(from.Unadopted))
	for _, uid := range from.Unadopted {
		unadopted[uid] = true
	}
	for _, c := range d.Configs {
		if c.Intent != nil && !c.Deleting && from.Record(c.Name) == nil && unadopted[c.UID] {
			candidates = append(candidates, c.Intent)
		}
	}
	intents := withoutConflicts(settled, candidates, running)
	if len(intents) == 0 {
		return from
	}
	next := *from
	next.Records, next.Unadopted, next.Created = slices.Clone(from.Records), slices.Clone(from.Unadopted), maps.Collect(maps.All(from.Created))
	for _, in := range intents {
		r := d.newRecord(d.config(in.Name))
		next.Records, unadopted[r.UID] = append(next.Records, r), false
	}
	next.Unadopted = slices.DeleteFunc(next.Unadopted, func(uid string) bool { return !unadopted[uid] })
	slices.SortFunc(next.Records, func(a, b *ledger.Record) int { return strings.Compare(a.Name, b.Name) })
	want := intent.Merge(intents).Tree
	next.Stay = tree.Merge(next.Stay, tree.Restrict(want, running))
	eachSecret(nil, want, func(p path.Path, n tree.Node) {
		if isSealed(n) && storedSecret(running, p).Exists() {
			next.Stay = next.Stay.Set(p, n)
		}
	})
	markAbsent(next.Created, nil, want, running)
	return &next
}

// withoutConflicts returns the candidates that can be had together. Of two that
// disagree, the one whose value the device has was the one applied; else the older wins.
func withoutConflicts(settled, candidates []*intent.Intent, running tree.Node) []*intent.Intent {
	sum := intent.Merge(settled)
	if sum.Revise(nil, candidates).Conflict() == nil {
		return candidates
	}
	shown := func(in *intent.Intent, p path.Path) bool {
		_, differs := intent.Clash(running.Get(p), in.Tree.Get(p))
		return in.Tree.Get(p).Exists() && running.Get(p).Exists() && !differs
	}
	slices.SortFunc(candidates, intent.Compare)
	draft, have := sum.Draft(), map[*intent.Intent]bool{}
	for _, in := range candidates {
		for losers := []*intent.Intent(nil); ; {
			r := draft.Revise(losers, []*intent.Intent{in})
			c := r.Conflict()
			if c == nil {
				draft.Accept(r)
				have[in] = true
				for _, loser := range losers {
					delete(have, loser)
				}
			}
			if c == nil || !have[c.Rival] || shown(c.Rival, c.Path) || !shown(in, c.Path) {
				break
			}
			losers = append(losers, c.Rival)
		}
	}
	return slices.DeleteFunc(candidates, func(in *intent.Intent) bool { return !have[in] })
}

// markAbsent notes the entries that only plumb can have made, if they appear.
func markAbsent(created map[string]bool, p path.Path, want, have tree.Node) {
	if want.Stands() && !have.Exists() {
		created[p.Qualified()] = true
	}
	for c := range want.All() {
		if !c.IsValue() {
			markAbsent(created, c.Under(p), c, have.Peer(c))
		}
	}
}
