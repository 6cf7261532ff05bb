package deviation

import (
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/secret"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Secret is a secret leaf that has not drifted, as far as can be told.
type Secret struct {
	Text  string // its path, printed
	Check Check
}

// A Check is how plumb knows that a device has a secret.
type Check string

// The checks, strongest first.
const (
	Checked      Check = "Checked"      // against the clear text
	Pinned       Check = "Pinned"       // the device shows what it showed after the write
	Unverifiable Check = "Unverifiable" // it shows nothing, or something new each time

	differs   Check = ""
	undecided Check = "?"
)

// A HashCheck is a costly comparison that a plan asks for. Its result goes in the History.
type HashCheck struct {
	ID               HashID
	intended, stored string
}

// A HashID names a HashCheck, and tells nothing of its texts.
type HashID struct{ intended, stored string }

// Run reports whether the stored form is one of the intended text.
func (c HashCheck) Run() bool { return secret.Check(c.intended, c.stored) }

// judge says whether the device has the sealed value want at p, which pin may be of.
func (d *decision) judge(p path.Path, want tree.Node, pin ledger.Pin) Check {
	if !tree.Equal(pin.Wrote, want) {
		pin = ledger.Pin{}
	}
	stored := storedSecret(d.Running, p)
	switch {
	case pin.Unread, !stored.Exists() && pin.Blind:
		return Unverifiable
	case !stored.Exists():
		return differs
	}
	id := HashID{want.Value(), d.sealStored(stored.Value())}
	pinned := pin.Reads.Exists() && pin.Reads.Value() == id.stored
	text, known := d.vault[want.Value()]
	form := secret.Other
	if known {
		form = secret.FormOf(text, stored.Value())
	}
	if form == secret.Checkable && stored.Schema() != want.Schema() && secret.Derived(want.Schema()) {
		form = secret.Opaque
	}
	switch {
	case form == secret.Same || id.intended == id.stored:
		return Checked
	case form == secret.Checkable, !known && d.History.hashes[id]:
		// A check that was made still stands when its Secret has gone.
		return d.checkHash(HashCheck{id, text, stored.Value()}, pinned)
	case form == secret.Hidden, pin.Blind:
		return Unverifiable
	case pinned:
		return Pinned
	case d.dry && (!known || form == secret.Opaque):
		return Unverifiable
	default:
		return differs
	}
}

func (d *decision) sealStored(text string) string {
	sealed, known := d.memo.stored[text]
	if !known {
		sealed = seal(d.Key, text)
	}
	d.stored[text] = sealed
	return sealed
}

// checkHash answers from the history, or asks. What is pinned is taken as right
// meanwhile, and checked all the same: someone may have been quicker than the pin.
func (d *decision) checkHash(c HashCheck, pinned bool) Check {
	matches, done := d.History.hashes[c.ID]
	if !d.plan.hashes[c.ID] && !done {
		d.plan.Checks = append(d.plan.Checks, c)
	}
	switch d.plan.hashes[c.ID] = true; {
	case matches, pinned && !done:
		return Checked
	case done:
		return differs
	default:
		return undecided
	}
}

// secretDrift looks into what seems drift at a sealed leaf, as every such leaf
// does, and reports whether it is. It changes dr, which must be the decision's own copy.
func (d *decision) secretDrift(dr *Drift, out *Outcome) bool {
	switch check := d.judge(dr.Path, dr.intended, d.state.Pins[dr.qualified]); check {
	case differs:
		if dr.value = storedSecret(d.Running, dr.Path); dr.value.Exists() {
			dr.Reason = Changed
		}
		return true
	case undecided:
		out.Checking, d.checking = true, true
	default:
		out.Secrets = append(out.Secrets, Secret{dr.Text, check})
	}
	return false
}

var problemChecking = &Problem{Checking, "checking the device's hashes"}

// claimSecret writes a secret, unless the device can be seen to have it.
func (t *transition) claimSecret(p path.Path, want tree.Node) {
	stored := storedIn(t.result.Get(p.Parent()), p.Last().Node)
	if !t.old.Claims(p) && !t.gone.Claims(p) {
		if t.found.Delete(p); stored.Exists() {
			t.stay = t.stay.Set(p, tree.NewLeaf(want.Schema(), ""))
		}
	}
	check := differs
	if stored.Exists() && !isSealed(stored) {
		check = t.d.judge(p, want, ledger.Pin{})
	}
	switch check {
	case undecided:
		t.checking = true
	case Checked:
		t.pins = append(t.pins, ledger.Pin{Path: p, Wrote: want, Reads: tree.NewLeaf(want.Schema(), t.d.sealStored(stored.Value()))})
	default:
		t.result.Set(p, want)
	}
}

// open puts the texts of secrets in an attempt's result, and returns a problem
// if one is not to be had. want is the intent after the attempt.
func (d *decision) open(a *attempt, want *intent.Sum) *Problem {
	problem := d.resealReordered(a, want)
	a.sealed = a.result
	sealed := a.sealed.Edit()
	for _, e := range a.edits {
		eachSecret(e.Path, sealed.Get(e.Path), func(p path.Path, n tree.Node) {
			if !isSealed(n) || !isSealed(a.result.Get(p)) {
				return
			}
			text, known := d.vault[n.Value()]
			if !known && !d.dry {
				problem = &Problem{SecretUnavailable, fmt.Sprintf("%s: the secret that was applied here is no longer available", p)}
			}
			if known {
				a.result = a.result.Set(p, tree.NewLeaf(n.Schema(), text))
			}
			a.unread = append(a.unread, ledger.Pin{Path: p, Wrote: n, Unread: true})
			// The encoding that the device shows is not that of the text being sent.
			if _, encoding := secret.Companions(n.Schema()); encoding != nil {
				q := p.Parent().Child(encoding)
				a.result, a.sealed = a.result.Set(q, want.Tree.Get(q)), a.sealed.Set(q, want.Tree.Get(q))
			}
		})
	}
	if len(a.unread) > 0 {
		a.edits = tree.Diff(d.Running, a.result)
	}
	return problem
}

// resealReordered puts the intended secrets in each list that is reordered. Its
// entries are sent again, and a stored form that is sent back may be hashed twice.
func (d *decision) resealReordered(a *attempt, want *intent.Sum) (problem *Problem) {
	for _, e := range a.edits {
		if !e.Reorders() {
			continue
		}
		eachSecret(e.Path, want.Tree.Get(e.Path), func(p path.Path, n tree.Node) {
			if !isSealed(n) || !a.result.Get(p.Parent()).Exists() {
				return
			}
			// A secret that has drifted is not overwritten by the way.
			if check := d.judge(p, n, d.state.Pins[p.Qualified()]); isSealed(a.result.Get(p)) || check != differs && check != undecided {
				for _, q := range companions(p) {
					a.result = a.result.Delete(q)
				}
				a.result = a.result.Set(p, n)
			}
		})
		eachSecret(e.Path, a.result.Get(e.Path), func(p path.Path, n tree.Node) {
			if !isSealed(n) && !isKey(n) && !tree.Equal(n, want.Tree.Get(p)) {
				problem = &Problem{Blocked, fmt.Sprintf("%s: reordering this list would send %s again, and plumb does not know that secret", e.Path, p)}
			}
		})
	}
	return problem
}

// unreadPins returns the secrets that were written and have not been read back.
func unreadPins(state *ledger.State) (pins []ledger.Pin) {
	if state == nil {
		return nil
	}
	for _, pin := range state.Pins {
		if pin.Unread {
			pins = append(pins, pin)
		}
	}
	return pins
}

// readPin completes a pin from the readings since its write, or reports that it takes another.
func readPin(key ledger.Key, pin ledger.Pin, readings []tree.Node) (ledger.Pin, bool) {
	shown := make([]tree.Node, len(readings))
	for i, running := range readings {
		shown[i] = storedSecret(running, pin.Path)
	}
	switch steady := len(slices.CompactFunc(slices.Clone(shown), tree.Equal)) < len(shown); {
	case !steady && len(shown) < 3:
		// One change between two readings may be a person's. Two are the device's.
		return pin, false
	case !steady, !shown[0].Exists(), secret.Blank(shown[0].Value()):
		pin.Blind = true
	default:
		pin.Reads = tree.NewLeaf(pin.Wrote.Schema(), seal(key, shown[0].Value()))
	}
	pin.Unread = false
	return pin, true
}
