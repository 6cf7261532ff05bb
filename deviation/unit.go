package deviation

import (
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A unit is the smallest thing that is written or held back on its own: one
// revert, or the change or deletion of one Config.
type unit struct {
	id      unitID
	config  int // its position in the facts
	cause   Cause
	verdict VerdictID

	// fixes is the drift that the unit overwrites.
	fixes []fix

	// old and next are set for a change. Either may be nil.
	old  *ledger.Record
	next *intent.Intent

	// problem says why the unit waits.
	problem *Problem
}

// A unitID names a unit from one decision to the next.
type unitID struct {
	owner string // the name of the Config, if what is the path of its drift
	what  string
}

func (dr *Drift) revertID() unitID { return unitID{dr.Config, dr.Text} }

func (u *unit) changes() bool { return u.old != nil || u.next != nil }

// findChanges finds the Configs that differ from their records.
func (d *decision) findChanges() {
	for i := range d.Configs {
		c, out := &d.Configs[i], &d.outcomes[i]
		u := unit{config: i, old: d.records[i], cause: CauseApply}
		switch {
		case c.Gone, c.Deleting && u.old == nil, !c.Deleting && c.Intent == nil:
			continue
		case c.Deleting:
			u.cause = CauseRelease
		case u.old == nil:
			u.next = c.Intent
		case !d.sameContent(u.old.Intent, c.Intent) && !d.resealed(u.old, c):
			u.next = c.Intent
			if c.Policy.Override && !d.orphaned(i) {
				u.fixes = d.overridden(i)
			}
		case u.old.Intent != c.Intent && u.old.Priority != c.Intent.Priority:
			u.next = c.Intent
		default:
			if out.Current = true; u.old.UID != c.UID || u.old.Generation != c.Generation || !d.sameContent(u.old.Intent, c.Intent) {
				d.touched = append(d.touched, i)
			}
			continue
		}
		u.id.what = fmt.Sprintf("%s/%s/%d/%s", c.Name, c.UID, c.Generation, u.cause)
		if u.next != nil && len(u.next.Secrets) > 0 {
			// A Secret changes with no new generation.
			u.id.what += string(sum(d.Key, u.next.SecretTexts()...))
		}
		d.changes = append(d.changes, new(u))
	}
	// Where two changes cannot both be had, the older Config's goes first.
	slices.SortStableFunc(d.changes, func(a, b *unit) int { return a.intent().Created.Compare(b.intent().Created) })
}

// overridden returns what puts back every entry of a Config's Deviation, also
// those on which a user's verdict still waits.
func (d *decision) overridden(config int) (fixes []fix) {
	fixes = slices.Grow(fixes, len(d.outcomes[config].Accepted))
	for _, dr := range d.outcomes[config].Accepted {
		fixes = append(fixes, dr.revert())
	}
	for _, u := range d.reverts {
		if u.config != config || u.verdict == "" {
			continue
		}
		for _, f := range u.fixes {
			fixes = append(fixes, f.revert())
		}
	}
	return fixes
}

func (u *unit) intent() *intent.Intent {
	if u.next != nil {
		return u.next
	}
	return u.old.Intent
}

func (d *decision) sameContent(a, b *intent.Intent) bool {
	if a == b {
		return true
	}
	pair := [2]*intent.Intent{a, b}
	equal, known := d.equal[pair]
	if !known {
		equal, known = d.memo.equal[pair]
	}
	if !known {
		equal = a.Equal(b.Content)
	}
	d.equal[pair] = equal
	return equal
}

// resealed reports whether a Config differs from its record only in which values
// count as secrets, as after a change of its Schema.
func (d *decision) resealed(r *ledger.Record, c *Config) bool {
	if r.UID != c.UID || r.Generation != c.Generation || !slices.EqualFunc(r.Replaces, c.Intent.Replaces, path.Path.Equal) {
		return false
	}
	return !slices.ContainsFunc(tree.Diff(r.Tree, c.Intent.Tree), func(change tree.Change) bool {
		was, now := change.From, change.To
		return was.Kind() != tree.Leaf || now.Kind() != tree.Leaf ||
			seal(d.Key, was.Value()) != now.Value() && was.Value() != seal(d.Key, now.Value())
	})
}

// orphaned reports whether the record of the Config at position i is to be let
// go without a write. That is so under the deletion policy Orphan, and if the
// record is of a Config that vanished and this one only shares its name.
func (d *decision) orphaned(i int) bool {
	c := &d.Configs[i]
	if c.Deleting && c.Policy.Deletion == Orphan {
		return true
	}
	r := d.records[i]
	return r != nil && r.UID != c.UID && (c.Intent == nil || !d.sameContent(r.Intent, c.Intent))
}

// contents returns what the change u leads from and to.
func (u *unit) contents() (old, next intent.Content) {
	if u.old != nil {
		old = u.old.Content
	}
	if u.next != nil {
		next = u.next.Content
	}
	return old, next
}

// rescopes reports whether the change u owns other subtrees whole than it did.
func (u *unit) rescopes() bool {
	old, next := u.contents()
	return !slices.EqualFunc(old.Replaces, next.Replaces, path.Path.Equal)
}

// alters reports whether the change u asks for something else at p, or with another priority.
func (u *unit) alters(p path.Path) bool {
	old, next := u.contents()
	reranked := u.old != nil && u.next != nil && u.old.Priority != u.next.Priority
	was, now := old.Tree.Get(p), next.Tree.Get(p)
	return !tree.Equal(was, now) || reranked && now.Exists()
}
