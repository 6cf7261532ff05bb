package deviation

import (
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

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
