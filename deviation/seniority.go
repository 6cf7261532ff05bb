package deviation

import (
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/tree"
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
			at, _ := intent.Clash(u.next.Tree, younger.next.Tree)
			bad[younger] = &Problem{Conflict, (&intent.Conflict{Path: at, Rival: u.next}).Error()}
		}
	}
	return best
}

// yielding returns the changes that are in conflict with an older one which the
// device has refused only in company, and gives each its problem. The older
// may be blameless, and must not lose its place while that is found out.
func (d *decision) yielding(units []*unit) (younger []*unit) {
	var older []*intent.Intent
	joined := map[int32]tree.Node{} // those, by priority
	for _, u := range units {
		if u.next == nil {
			continue
		}
		switch r, others := d.History.refusals[u.id], joined[u.next.Priority]; {
		case r != nil && r.size > 1:
			older, joined[u.next.Priority] = append(older, u.next), tree.Overlay(others, u.next.Tree)
		case r == nil:
			// The join is far quicker to ask, but cannot name the rival.
			if _, clashes := intent.Clash(others, u.next.Tree); !clashes {
				continue
			}
			if c := intent.FindConflict(older, []*intent.Intent{u.next}); c != nil {
				younger, u.problem = append(younger, u), &Problem{Conflict, c.Error()}
			}
		}
	}
	return younger
}
