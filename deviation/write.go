package deviation

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// A Write is the life of one plan that acts. Its user takes each Step in turn,
// and gives up at the first that fails: the ledger then tells what to do.
type Write struct {
	plan  *Plan
	state *ledger.State
	phase phase

	// pending is what is sent once the ledger has it in flight, and trial its confirmed commit, if any.
	pending []tree.Change
	trial   *ledger.Trial
	again   bool // it is the second try of a part

	// doubts is where the first reading differed from what was written.
	doubts []*difference

	// readings holds the device's config each time its secrets were read back.
	readings []tree.Node
}

// A Step is one thing to do. At most one field is set; none means that the Write is over.
type Step struct {
	Save *ledger.Ledger
	Send []tree.Change
	Read []path.Path

	// Confirm asks for a new connection and then, if that succeeds, for the Trial to be confirmed.
	Confirm bool
}

// Done reports whether nothing is left to do.
func (s Step) Done() bool { return s.Save == nil && s.Send == nil && s.Read == nil && !s.Confirm }

type phase uint8

const (
	announcing phase = iota
	sending
	confirming
	reading
	readingSecrets
	recordingResult
)

// Begin starts a plan, on a device with this ledger.
func Begin(plan *Plan, state *ledger.State, now time.Time) (Write, Step) {
	w := Write{plan: plan, state: state}
	w.pending = slices.Grow(w.pending, len(plan.Edits))
	for _, e := range plan.Edits {
		w.pending = append(w.pending, e.change)
	}
	switch {
	case len(plan.Edits) == 0:
		return w.finish(plan.Next)
	case plan.Next == nil && plan.trial == nil:
		return w.send()
	case state == nil:
		w.state = &ledger.State{Reprovisioned: plan.Next.Reprovisioned}
	}
	return w.announce(now)
}

// The ledger goes first: after a crash between the two writes, it is the only
// thing that tells half an apply from drift.
func (w Write) announce(now time.Time) (Write, Step) {
	w.phase, w.trial = announcing, w.plan.trial.start(w.plan.key, now, w.again)
	flight := &ledger.Flight{Next: cmp.Or(w.Landed(), w.state), Changes: w.plan.flight, Trial: w.trial}
	return w, Step{Save: &ledger.Ledger{State: w.state, Flight: flight}}
}

// Landed returns the state that holds once the device has kept the plan's
// transaction, or nil if the ledger need not be written for it.
func (w Write) Landed() *ledger.State {
	if w.plan.Next == nil && (len(w.plan.unread) > 0 || w.plan.trial != nil) {
		return withPins(w.state, w.plan.unread)
	}
	return w.plan.Next
}

// Next follows a step that succeeded. running is the device's config as it is now known.
func (w Write) Next(running tree.Node, now time.Time) (Write, Step) {
	switch w.phase {
	case announcing:
		return w.send()
	case sending, confirming:
		if w.phase == sending && w.trial != nil {
			w.phase = confirming
			return w, Step{Confirm: true}
		}
		if !w.plan.written.Exists() {
			return w.finish(w.Landed())
		}
		w.phase = reading
		return w, Step{Read: w.plan.Confirm}
	case reading:
		if w.again {
			return w.finish(w.pin(running))
		}
		return w.resend(running, now)
	case readingSecrets:
		w.readings = append(slices.Clip(w.readings), running)
		return w.finish(w.state)
	default:
		return w, Step{}
	}
}

// Refused follows a Send that the device refused.
func (w Write) Refused() (Write, Step) {
	if w.again || w.plan.Next == nil && w.trial == nil {
		return w.record(w.plan.Next)
	}
	return w.record(w.state)
}

// Planned reports whether the Send or Confirm that is due is of the plan's own
// transaction, and not of a second try of a part.
func (w Write) Planned() bool { return !w.again && (w.phase == sending || w.phase == confirming) }

// Trial returns the confirmed commit that the due Send or Confirm belongs to, or nil.
func (w Write) Trial() *ledger.Trial {
	if w.phase != sending && w.phase != confirming {
		return nil
	}
	return w.trial
}

func (w Write) send() (Write, Step) {
	w.phase = sending
	return w, Step{Send: w.pending}
}

// finish reads back the secrets that were written, and then records the state.
func (w Write) finish(state *ledger.State) (Write, Step) {
	var (
		read   []ledger.Pin
		places []path.Path
	)
	for _, pin := range unreadPins(state) {
		if pin, done := readPin(w.plan.key, pin, w.readings); done {
			read = append(read, pin)
		} else {
			places = append(places, pin.Path.Parent())
		}
	}
	if state = withPins(state, read); len(places) == 0 {
		return w.record(state)
	}
	w.phase, w.state = readingSecrets, state
	return w, Step{Read: Enclose(places)}
}

func (w Write) record(state *ledger.State) (Write, Step) {
	if w.phase = recordingResult; state == nil {
		return w, Step{}
	}
	return w, Step{Save: &ledger.Ledger{State: state}}
}

// resend writes once more what did not read back, since one reading cannot
// tell a device that rewrites a value from a person who was quick.
func (w Write) resend(running tree.Node, now time.Time) (Write, Step) {
	if w.doubts = w.readBack(running); len(w.doubts) == 0 {
		return w.finish(w.plan.Next)
	}
	again := running
	for _, diff := range w.doubts {
		again = again.Set(diff.path, tree.Either(w.plan.Result.Get(diff.path), diff.want))
	}
	if w.again, w.pending = true, tree.Diff(running, again); w.plan.trial != nil {
		return w.announce(now)
	}
	return w.send()
}

func (w Write) readBack(running tree.Node) []*difference {
	created := sync.OnceValue(w.created)
	return slices.DeleteFunc(compareOnce(view{want: w.plan.written, have: running}), func(diff *difference) bool {
		if diff.want.Kind() == tree.List || diff.want.IsValue() {
			return !diff.want.IsValue()
		}
		for p := diff.path; len(p) > 0; p = p.Parent() {
			if created()[p.Qualified()] {
				return false
			}
		}
		// An entry that was there before the write and is gone now is someone's doing.
		return true
	})
}

// created returns the qualified paths of what the write creates.
func (w Write) created() map[string]bool {
	paths := map[string]bool{}
	for _, e := range w.plan.Edits {
		if e.Op == Create {
			paths[e.change.Path.Qualified()] = true
		}
	}
	return paths
}

// pin returns the next ledger, with what read back the same way twice.
func (w Write) pin(running tree.Node) *ledger.State {
	first := make(map[string]tree.Node, len(w.doubts))
	for _, diff := range w.doubts {
		first[diff.path.Qualified()] = diff.have
	}
	var pins []ledger.Pin
	for _, diff := range w.readBack(running) {
		if have, doubted := first[diff.path.Qualified()]; doubted && tree.Equal(have, diff.have) {
			pins = append(pins, ledger.Pin{Path: diff.path, Wrote: diff.want, Reads: diff.have})
		}
	}
	return withPins(w.plan.Next, pins)
}
