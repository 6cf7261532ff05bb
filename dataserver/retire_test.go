package dataserver_test

import (
	"context"
	"testing"
	"time"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
)

// A hookedSession calls a function before each commit, confirmation and save.
type hookedSession struct {
	targets.Session
	before func(step string)
}

func (s hookedSession) Try(ctx context.Context, changes []tree.Change, trial targets.Trial) error {
	s.before("commit")
	return s.Session.Try(ctx, changes, trial)
}

func (s hookedSession) Confirm(ctx context.Context, id string) error {
	s.before("confirm")
	return s.Session.Confirm(ctx, id)
}

func (s hookedSession) Save(ctx context.Context) error {
	s.before("save")
	return s.Session.Save(ctx)
}

// writeInSteps hands over a Config that takes a commit, a confirmation and a save.
func (r *rig) writeInSteps(before func(step string)) {
	dial := r.dial
	r.dial = func(ctx context.Context, e targets.Endpoint, s *schema.Schema) (targets.Session, error) {
		session, err := dial(ctx, e, s)
		return hookedSession{session, before}, err
	}
	r.input.Save, r.input.Target.ConfirmTimeout = true, time.Hour
	r.configure(deviation.Revert, port(9000))
	r.hand()
}

// savingRig is a rig whose device has a startup config.
func savingRig(t *testing.T) *rig { return newRigOver(t, targets.NETCONF) }

func TestNothingIsSentOnceThePermitIsGone(t *testing.T) {
	for _, last := range []string{"commit", "confirm"} {
		t.Run(last, func(t *testing.T) {
			overBoth(t, func(t *testing.T, r *rig) {
				r.writeInSteps(func(step string) { r.forbidden.CompareAndSwap(false, step == last) })
				r.awaitFailure(dataserver.Unreachable)
				if last == "commit" {
					r.wantWrites(0)
				} else if !r.onTrial() {
					t.Error("the commit was confirmed")
				}
			})
		})
	}
	t.Run("save", func(t *testing.T) {
		r := savingRig(t)
		r.writeInSteps(func(step string) { r.forbidden.CompareAndSwap(false, step == "save") })
		r.awaitFailure(dataserver.Unreachable)
		if r.wantWrites(1); r.saved() {
			t.Error("the config was saved")
		}
	})
}

func TestRetiringFinishesAWriteAndBeginsNoOther(t *testing.T) {
	r := savingRig(t)
	reached, resume := make(chan struct{}), make(chan struct{})
	r.writeInSteps(func(step string) {
		if step == "confirm" {
			close(reached)
			<-resume
		}
	})
	<-reached
	late, cancel := context.WithCancel(t.Context())
	if cancel(); r.server.Retire(leaf1) || r.server.Drain(late) {
		t.Error("the loop is said to have ended in the middle of a write")
	}
	if close(resume); !r.server.Drain(t.Context()) || !r.server.Retire(leaf1) {
		t.Error("the loop has not ended")
	}
	_, stored, err := ledger.Open(t.Context(), &r.store, r.input.Link.Schema.Root())
	if err != nil || stored.Flight != nil || r.onTrial() || !r.saved() {
		t.Errorf("in flight: %v (%v), on trial: %t, saved: %t", stored.Flight, err, r.onTrial(), r.saved())
	}
	r.wantWrites(1)
}
