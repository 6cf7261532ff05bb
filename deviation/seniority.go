package deviation

import (
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
)

// Of two changes in conflict, the older wins. This file holds to that where the
// order in which they are tried does not.

// seatOlder gives a change the place of its younger rivals, if they got in while it
// still lacked what a later change brings. It returns the new best, and updates bad.
func seatOlder(units []*unit, best *attempt, bad map[*unit]*Problem, try tryFunc) *attempt {
	for i, u := range units {
		if u.next == nil || bad[u] == nil || bad[u].Kind != Conflict {
			continue
		}
		var rivals []*unit
		for _, younger := range units[i+1:] {
			if bad[younger] == nil && younger.next != nil && younger.next.Priority == u.next.Priority {
				if _, clashes := intent.Clash(u.next.Tree, younger.next.Tree); clashes {
					rivals = append(rivals, younger)
				}
			}
		}
		if rivals == nil {
			continue
		}
		better, problem := try(append(without(best.units, rivals), u))
		if problem != nil {
			continue
		}
		best = better
		delete(bad, u)
		for _, younger := range rivals {
			bad[younger] = lostTo(u, younger)
		}
	}
	return best
}

// unrivalled returns the units that are in conflict with none before them.
func unrivalled(units []*unit) (kept []*unit) {
	var intents []*intent.Intent
	for _, u := range units {
		if u.next != nil {
			intents = append(intents, u.next)
		}
	}
	// By priority, those that are kept and those that are not.
	joined, orders := map[int32][2]intent.Values{}, intent.NewDisputes(intents)
	for _, u := range units {
		if u.next == nil {
			kept = append(kept, u)
			continue
		}
		older := joined[u.next.Priority]
		if orders.Add(u.next) || older[0].Contradict(u.next.Tree) || older[1].Contradict(u.next.Tree) {
			older[1].Add(u.next.Tree)
		} else {
			kept = append(kept, u)
			older[0].Add(u.next.Tree)
		}
		joined[u.next.Priority] = older
	}
	return kept
}

// seatSeniors is seatOlder on a draft, where a change makes way by being undone.
func (w *winnower) seatSeniors(units []*unit) {
	for _, u := range units {
		var rivals, undone []*unit
		for f := w.failures[u]; len(rivals) < searchLimit; {
			rival := f.hinderer
			if f.problem.Kind != Conflict || !w.taken[rival] || w.place[rival] < w.place[u] || rival.next == nil || slices.Contains(rivals, rival) {
				break
			}
			undo := &unit{config: rival.config, old: w.d.newRecord(rival.config)}
			if rival.old != nil {
				undo.next = rival.old.Intent
			}
			rivals, undone = append(rivals, rival), append(undone, undo)
			if f = w.offer(append(slices.Clip(undone), u)); f == nil {
				w.unseat(rivals, u)
				break
			}
		}
	}
}

func (w *winnower) unseat(younger []*unit, older *unit) {
	for _, u := range younger {
		delete(w.taken, u)
		w.failures[u] = &failure{problem: lostTo(older, u)}
	}
}

// lostTo returns the problem of a change that is in conflict with an older one.
func lostTo(older, younger *unit) *Problem {
	at, _ := intent.Clash(older.next.Tree, younger.next.Tree)
	return &Problem{Conflict, (&intent.Conflict{Path: at, Rival: older.next}).Error()}
}

// yielding returns the changes that are in conflict with an older one which the
// device has refused only in company, and gives each its problem. The older
// may be blameless, and must not lose its place while that is found out.
func (d *decision) yielding(units []*unit) (younger []*unit) {
	older := intent.Merge(nil).Draft()
	for _, u := range units {
		if u.next == nil {
			continue
		}
		switch r := d.History.refusals[u.id]; {
		case r != nil && r.size > 1:
			older.Accept(older.Revise(nil, []*intent.Intent{u.next}))
		case r == nil && len(older.Intents) > 0:
			if c := older.Revise(nil, []*intent.Intent{u.next}).Conflict(); c != nil {
				younger, u.problem = append(younger, u), &Problem{Conflict, c.Error()}
			}
		}
	}
	return younger
}
