package deviation

import (
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
)

// mostShadows bounds the shadowed paths that are reported for one Config.
const mostShadows = 20

type shadowMemo struct {
	applied *intent.Merged
	of      map[string][]intent.Shadow
}

// conclude says how each Config stands, now that nothing is left to write.
func (d *decision) conclude() {
	waiting := slices.Concat(d.reverts, d.changes)
	d.preview(waiting)
	for _, u := range waiting {
		out := &d.outcomes[u.config]
		if u.problem == nil {
			u.problem = &Problem{Blocked, "another change undoes this one"}
		}
		if u.changes() {
			out.Checking = out.Checking || u.problem.Kind == Checking
			out.Problem = u.problem
			continue
		}
		for _, f := range u.fixes {
			out.Pending = append(out.Pending, Pending{f.Drift, u.problem})
		}
	}
	shadows := d.shadows()
	for i := range d.Configs {
		c, out := &d.Configs[i], &d.outcomes[i]
		out.Name, out.UID, out.Generation, out.Shadowed = c.Name, c.UID, c.Generation, shadows[c.Name]
		if r := d.records[i]; r != nil {
			out.Applied = r.Applied
		}
		if j := slices.IndexFunc(out.Pinned, func(dr *Drift) bool { return !dr.value.Exists() }); j >= 0 && out.Problem == nil {
			out.Problem = &Problem{NotApplied, fmt.Sprintf("%s: the device took this twice and does not have it", out.Pinned[j].Text)}
		}
	}
	d.plan.Outcomes, d.plan.units = d.outcomes, append(d.plan.units, waiting...)
}

// preview finds what the units that wait for a user's go-ahead would write.
func (d *decision) preview(waiting []*unit) {
	held := slices.DeleteFunc(slices.Clone(waiting), func(u *unit) bool {
		return u.problem == nil || u.problem.Kind != Suspended && u.problem.Kind != Unapproved
	})
	if d.plan.Lost {
		return
	}
	best, bad := d.largest(held, d.try)
	for u, problem := range bad {
		u.problem = problem
	}
	if best == nil {
		return
	}
	for edits, config := d.label(best), -1; len(edits) > 0; {
		n := 1
		for n < len(edits) && edits[n].Config == edits[0].Config {
			n++
		}
		config = d.configNear(config+1, edits[0].Config)
		if out := &d.outcomes[config]; out.Preview == nil {
			out.Preview = edits[:n:n]
		} else {
			out.Preview = append(out.Preview, edits[:n]...)
		}
		edits = edits[n:]
	}
}

func (d *decision) shadows() map[string][]intent.Shadow {
	if d.memo.shadows.applied != d.applied {
		of := map[string][]intent.Shadow{}
		for _, in := range d.applied.Intents {
			if shadows := d.applied.Shadows(in, mostShadows); shadows != nil {
				of[in.Name] = shadows
			}
		}
		d.memo.shadows = shadowMemo{d.applied, of}
	}
	return d.memo.shadows.of
}
