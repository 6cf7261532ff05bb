package deviation

import (
	"maps"

	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/tree"
)

// longOrder is the length of a user-ordered list past which a draft does not keep its order.
const longOrder = 32

// A draft is the device as it would be, had some units been written one transaction
// after another. A try on top of it costs what the new units change, where one
// that took those along would cost them all again.
//
// A draft only chooses. What is written is always one attempt on the device as it is.
type draft struct {
	d       *decision
	applied *intent.Draft
	state   ledger.State
	running tree.Node

	// before is what the intents that are really applied ask for.
	before tree.Node

	taken   map[*unit]bool
	version int  // counts what it has accepted
	owns    bool // whether state.Created is its own
}

func (d *decision) newDraft() *draft {
	return &draft{d: d, applied: d.applied.Draft(), state: *d.state, running: d.Running, before: d.applied.Tree, taken: map[*unit]bool{}}
}

// fork returns a draft that starts as f, which must not change while that is in use.
func (f *draft) fork() *draft {
	return &draft{d: f.d, applied: f.applied.Draft(), state: f.state, running: f.running, before: f.before, taken: maps.Clone(f.taken)}
}

// try is decision.try, on top of the draft.
func (f *draft) try(units []*unit) (*attempt, *Problem) {
	d := f.d
	applied, state, running := d.applied, d.state, d.Running
	d.draft, d.applied, d.state, d.Running = f, &f.applied.Merged, &f.state, f.running
	defer func() { d.draft, d.applied, d.state, d.Running = nil, applied, state, running }()
	return d.try(units)
}

// accept adds an attempt that was made on the draft as it is now.
func (f *draft) accept(a *attempt) {
	f.running, f.version = a.result, f.version+1
	for _, u := range a.units {
		f.taken[u] = true
	}
	t := a.transition
	if t == nil {
		return
	}
	f.applied.Accept(t.revision)
	f.state.Found, f.state.Stay = t.found.Root(), t.stay
	if f.owns && !t.created.own {
		t.created.editInPlace(f.state.Created)
	} else {
		f.state.Created, f.owns = t.created.all(), t.created.own || len(t.created.edits) > 0
	}
}

// keepsOrder reports whether n is a user-ordered list whose order is to be worked out.
// That costs the length of the list, which a try on a draft must not.
func (d *decision) keepsOrder(n tree.Node) bool {
	return n.Ordered() && (d.draft == nil || !n.LongerThan(longOrder))
}
