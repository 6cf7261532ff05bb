// Package rollout decides which Targets of a ConfigSet may change now.
//
// Next is a pure function of the facts, the time and a small State. Who has had
// a turn is a fact and not part of the State, so a crash between any two writes
// changes nothing about who goes next.
package rollout

import "time"

// A Policy says when and how a change may spread.
type Policy struct {
	// Manual waits for approval. Windows, if any, hold the only times at which a Target starts.
	Manual  bool
	Windows []Window

	// Staged makes a failure halt the rollout. The rest needs it.
	Staged     bool
	Steps      []Step // none means one step of 100%
	SpreadOver time.Duration
	RollBack   bool
}

// A Step takes a rollout up to a share of its Targets.
type Step struct {
	Percent int
	Hold    time.Duration
}

// Facts is all that is known about one revision of a set.
type Facts struct {
	Now time.Time

	// Watching is since when the Targets have been watched without a break.
	Watching time.Time

	Policy Policy

	// Salt orders the queue. It is the same throughout a revision.
	Salt string

	Paused, Approved bool

	// Blind says that what the Targets should get is not known now, so none is Behind.
	Blind bool

	// GateShut is set unless the alert gate is known to be open.
	GateShut bool

	Targets []Target
}

// A Target is how one device stands.
type Target struct {
	Name string

	// Pair is shared by the Targets that may not change together. It may be empty.
	Pair string

	Reach Reach

	// Work is how the set's latest change to it went, in whichever revision, and Why what failed.
	Work Work
	Why  string

	// Busy says that another set is changing it.
	Busy bool

	// Behind says that the revision has a change for it which has not started, and
	// Started that it has had its turn. Between two releases it is both.
	Behind, Started bool

	// Joining says that it is new to the set, and can have the last revision that completed.
	Joining bool

	// Blocked says that its change cannot be made yet, as when it waits for another set.
	Blocked bool

	Forced bool

	// Watched says that this rollout has changed it, and so halts if it fails.
	Watched bool

	// Returnable says that a rollback has a change for it.
	Returnable bool
}

// Reach says whether a device can take a change now.
type Reach uint8

// An Unsure Target is waited for, and a Down one is passed over.
const (
	Up Reach = iota
	Unsure
	Down
)

// Work is how a change went.
type Work uint8

// A Target that has had no change is Settled.
const (
	Settled Work = iota
	Changing
	Failed
)

// A State is what a rollout must remember. It is stored as JSON.
type State struct {
	// Percent is that of the Step, by which it is found again if the steps are edited.
	Step    int `json:"step,omitempty"`
	Percent int `json:"percent,omitempty"`

	// HoldSince is when the step's Targets were all found Ready.
	HoldSince time.Time `json:"holdSince,omitzero"`

	// Owed is a hold that the revision before this one had yet to finish.
	Owed *time.Duration `json:"owed,omitempty"`

	// NextStart is the earliest time for the next Target of a spread.
	NextStart time.Time `json:"nextStart,omitzero"`

	Halt     *Halt `json:"halt,omitempty"`
	Complete bool  `json:"complete,omitempty"`
}

// A Halt ends a rollout, until a user resumes it or a newer revision replaces it.
type Halt struct {
	// Failed holds the Targets that caused it. If there are none, a user undid the revision.
	Failed []string `json:"failed,omitempty"`

	// Why is that of the first of them. It outlasts their rollback.
	Why string `json:"why,omitempty"`

	RollBack bool `json:"rollBack,omitempty"`
}

// Undone reports whether a user asked for the halt.
func (h *Halt) Undone() bool { return h != nil && len(h.Failed) == 0 }

// Amend returns the State for a revision that changes some Targets' inputs and
// nothing else. Its steps start again, but it skips neither a hold nor a halt:
// else a trickle of small edits would hurry a bad change through the fleet.
func (s State) Amend(p Policy) State {
	if s.Complete {
		return State{}
	}
	if s.Owed == nil {
		s.Owed = new(p.step(s.Step).Hold)
	}
	s.Step, s.Percent = 0, 0
	return s
}

// Resume returns the State after a user has ended a halt.
func (s State) Resume() State {
	if s.Halt != nil && s.Halt.RollBack {
		return State{}
	}
	s.Halt = nil
	return s
}

// A Plan is what to do now.
type Plan struct {
	// Start get their next change, Join the last revision that completed, and
	// Return what they had before.
	Start, Join, Return []string

	Wait Wait
}

// A Wait is what a rollout waits for, once its Plan is carried out.
type Wait struct {
	For     Cause
	Targets []string  // those that the Cause is about
	Until   time.Time // zero if unknown
}

// A Cause is a reason to wait.
type Cause uint8

// The causes.
const (
	Nothing Cause = iota
	Progress
	Partner
	OtherSet
	Unavailable
	Hold
	Spread
	Closed // no window is open
	Gate
	Approval
	Paused
	Sight // the Facts are Blind
	Halted
	RollingBack
	RolledBack
)

func (p Policy) step(i int) Step {
	if len(p.Steps) == 0 {
		return Step{Percent: 100}
	}
	return p.Steps[min(i, len(p.Steps)-1)]
}

// quota returns how many of n Targets may have started by the end of a step.
func (p Policy) quota(step, n int) int {
	if step < 0 || p.step(step).Percent == 0 {
		return 0
	}
	return min(max(n*p.step(step).Percent/100, 1), n)
}
