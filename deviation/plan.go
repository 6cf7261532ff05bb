package deviation

import (
	"time"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Plan is what must happen next. One that Acts is to be carried out by a
// Write, after which Decide is asked again. One that does not is the state of
// affairs, to be reported.
type Plan struct {
	// Wait, if set, says why nothing can be decided yet.
	Wait string

	// Absent names the Configs that the ledger has and the facts lack.
	Absent []string

	// Edits is one transaction, and Result the running config after it.
	Edits  []Edit
	Result tree.Node

	// Next is the ledger after the transaction, or nil if it does not change.
	Next *ledger.State

	// Confirm holds the places that must have just been read for the plan to
	// hold. The caller reads those that were not, and asks again.
	Confirm []path.Path

	// Lost says that the device has come back with none of its config.
	Lost bool

	// Unapproved says that a first contact waits for approval.
	Unapproved bool

	// Reprovision says why a request to reprovision waits.
	Reprovision *Problem

	// Applied is what the intents last applied ask together.
	Applied *intent.Merged

	// Outcomes has one element for each Config in the facts, in their order.
	Outcomes []Outcome

	// Settled holds the verdicts that need nothing more.
	Settled map[VerdictID]bool

	// Wake, if set, is when the same facts will give another plan.
	Wake time.Time

	// Checks holds the hash checks that the decision lacks. The caller runs them
	// off its loop, puts the results in the History, and asks again.
	Checks []HashCheck

	key     ledger.Key
	trial   *trial          // set if the transaction is a confirmed commit
	hashes  map[HashID]bool // the checks that the decision used or asked for
	unread  []ledger.Pin    // the secrets that are written
	flight  []tree.Change   // the edits, with nothing secret
	units   []*unit         // what the transaction holds or, without one, what waits
	written tree.Node       // what intents put on the device, to be read back
}

// Acts reports whether the plan changes the device or the ledger.
func (p *Plan) Acts() bool { return len(p.Edits) > 0 || p.Next != nil }

func (p *Plan) wakeAt(t time.Time) {
	if p.Wake.IsZero() || t.Before(p.Wake) {
		p.Wake = t
	}
}

// An Edit is a change to the device, and the reason for it.
type Edit struct {
	Text      string // the path, printed
	Op        Op
	Config    string
	Cause     Cause
	Sensitive bool

	// ChangedBy is the user who made the drift that the edit overwrites, if known.
	ChangedBy string

	change tree.Change
}

// An Op is a kind of Edit.
type Op string

// The kinds of edit. A new order is an update of its list.
const (
	Create Op = "create"
	Update Op = "update"
	Delete Op = "delete"
)

// A Cause is a reason to write.
type Cause string

// The causes.
const (
	CauseApply       Cause = "apply"
	CauseRelease     Cause = "release"
	CauseRevert      Cause = "revert"
	CauseReject      Cause = "reject"
	CauseExpire      Cause = "expire"
	CauseEdit        Cause = "edit"
	CauseReprovision Cause = "reprovision"
)

// Reverts reports whether the cause puts an intent back in place of drift.
func (c Cause) Reverts() bool { return c == CauseRevert || c == CauseReject || c == CauseExpire }

// An Outcome is how one Config stands.
type Outcome struct {
	Name       string
	UID        string
	Generation int64

	// Current says that what this generation asks has been applied.
	Current bool

	// Applied is when a change was last applied. It is zero if the ledger has
	// no record of the Config: not yet or, after a deletion, no longer.
	Applied time.Time

	// Problem says why a change or deletion waits, or what did not take.
	Problem *Problem

	// Checking says that the rest is not known yet, for want of a hash check.
	Checking bool

	Secrets  []Secret
	Accepted []*Drift
	Pending  []Pending
	Pinned   []*Drift
	Shadowed []intent.Shadow

	// Preview holds what would be written but for a suspension or an approval.
	Preview []Edit
}

// A Drift is a place where the device differs from the intent applied there.
// Plans and memos share it, so it must not be changed.
type Drift struct {
	Path   path.Path
	Text   string // the path, printed
	Config string
	Reason Reason

	// Sensitive says that the drift is or holds a secret.
	Sensitive bool

	// ChangedBy is the user who made the change, where the device tells.
	ChangedBy string

	qualified string

	// For a changed order, these are lists of bare entries.
	intended, value tree.Node
}

// A Reason says how a device differs.
type Reason string

// The reasons.
const (
	Changed Reason = "Changed"
	Missing Reason = "Missing"
	Extra   Reason = "Extra"
)

// Pending is drift that should be overwritten and cannot be now.
type Pending struct {
	*Drift
	Problem *Problem
}

// A Problem is why something is not written.
type Problem struct {
	Kind    ProblemKind
	Message string
}

// A ProblemKind is a class of Problem.
type ProblemKind uint8

// The kinds of problem.
const (
	Invalid           ProblemKind = iota // the result would break the models
	Conflict                             // a Config of equal priority disagrees
	Blocked                              // another Config or a deviation is in the way
	Refused                              // by the device
	NotApplied                           // the device took the write and dropped it
	Flapping                             // something keeps undoing the revert
	Suspended                            // the Config or the Target
	Unapproved                           // a first contact
	ConfigLost                           // the device was reset or replaced
	SecretUnavailable                    // a revert needs a secret that is gone
	Checking                             // a hash is being computed
	LedgerUnavailable                    // a change cannot be recorded
	Busy                                 // someone else is changing the device
	RolledBack                           // the device undid a confirmed commit
)
