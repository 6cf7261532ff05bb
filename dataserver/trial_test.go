package dataserver_test

import (
	"maps"
	"testing"
	"time"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/sim"
)

// cutsOff makes an MTU of 100 lock plumb out.
func (r *rig) cutsOff(reach sim.Cut) {
	if err := r.device.LockOutWhen(mtu, "100", reach); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) awaitProblem(kind deviation.ProblemKind) {
	r.t.Helper()
	r.await("a problem", func(report *dataserver.Report) bool {
		return report.Plan != nil && report.Plan.Outcomes[0].Problem != nil && report.Plan.Outcomes[0].Problem.Kind == kind
	})
}

// dieAt kills the server when it next reaches a point, and returns once that has happened.
func (r *rig) dieAt(point string) {
	r.t.Helper()
	r.trap.Store(&point)
	r.hand()
	r.eventually("plumb to reach "+point, func() bool { return r.trap.Load() == nil })
	r.server.Close()
}

func TestWriteIsConfirmedAfterANewConnection(t *testing.T) {
	overBoth(t, func(t *testing.T, r *rig) {
		r.input.Target.ConfirmTimeout = time.Hour
		r.apply(deviation.Revert, port(9000))
		r.byHand(mtu, "1400")
		r.awaitValue(mtu, "9000")
		r.reread()
		if r.wantWrites(2); r.onTrial() || r.dials.Load() != 3 {
			t.Errorf("on trial: %t, after %d connections; want false and 3", r.onTrial(), r.dials.Load())
		}
	})
}

func TestLockOutIsRolledBackAndNotRepeated(t *testing.T) {
	for name, reach := range map[string]sim.Cut{"new connections": sim.NewConnections, "all connections": sim.AllConnections} {
		t.Run(name, func(t *testing.T) {
			overBoth(t, func(t *testing.T, r *rig) {
				r.apply(deviation.Accept, port(9000))
				r.cutsOff(reach)
				r.input.Target.ConfirmTimeout = time.Second
				r.configure(deviation.Accept, port(100))
				r.hand()
				r.awaitProblem(deviation.RolledBack)
				r.reread()
				r.server.Close()
				r.start()
				r.hand()
				r.awaitProblem(deviation.RolledBack)
				r.awaitValue(mtu, "9000")
				if r.wantWrites(2); r.drifted.Load() {
					t.Error("the rollback was taken for drift")
				}

				r.device.NeverLockOut()
				r.input.Target.ConfirmTimeout, r.input.Target.Retry = time.Hour, "again"
				r.hand()
				r.awaitValue(mtu, "100")
			})
		})
	}
}

func TestLockOutIsNotRepeatedAfterADeathBeforeTheConfirmation(t *testing.T) {
	overBoth(t, func(_ *testing.T, r *rig) {
		r.apply(deviation.Accept, port(9000))
		r.cutsOff(sim.NewConnections)
		r.input.Target.ConfirmTimeout = time.Second
		r.configure(deviation.Accept, port(100))
		r.dieAt(afterTry)
		r.start()
		r.hand()
		r.awaitProblem(deviation.RolledBack)
		r.awaitValue(mtu, "9000")
		r.wantWrites(2)
	})
}

func TestGoodWriteIsConfirmedAfterADeath(t *testing.T) {
	overBoth(t, func(t *testing.T, r *rig) {
		r.input.Target.ConfirmTimeout = time.Hour
		r.configure(deviation.Accept, port(9000))
		r.dieAt(afterTry)
		if !r.onTrial() {
			t.Fatal("the device waits for no confirmation")
		}
		r.start()
		if out := r.answer().Plan.Outcomes[0]; !out.Current || r.onTrial() {
			t.Errorf("applied: %t, on trial: %t", out.Current, r.onTrial())
		}
		r.wantWrites(1)
	})
}

func TestWriteThatWasNeverSentIsSentAfterTheDeadline(t *testing.T) {
	overBoth(t, func(_ *testing.T, r *rig) {
		r.input.Target.ConfirmTimeout = 4 * time.Second
		r.configure(deviation.Accept, port(9000))
		r.dieAt(beforeTry)
		r.start()
		r.hand()
		r.awaitFailure(dataserver.Unconfirmed)
		r.wantWrites(0)
		r.awaitValue(mtu, "9000")
	})
}

func TestDeletionsThatNeedNoDeviceDoNotWaitForAConfirmation(t *testing.T) {
	r := newRig(t)
	r.apply(deviation.Accept, port(9000))
	r.input.Target.ConfirmTimeout = time.Hour
	r.configure(deviation.Accept, port(4000))
	r.dieAt(beforeTry)
	orphan := r.input.Configs[0]
	orphan.Deleting, orphan.Policy.Deletion = true, deviation.Orphan
	r.input.Configs = []deviation.Config{orphan, {Name: "never-applied", UID: "2", Generation: 1, Deleting: true}}
	r.start()
	r.hand()
	if report := r.awaitFailure(dataserver.Unconfirmed); !report.OrphansNoted || !maps.Equal(report.InLedger, map[string]bool{"a": true}) {
		t.Errorf("orphans noted: %t, in the ledger: %v", report.OrphansNoted, report.InLedger)
	}
	_, stored, err := ledger.Open(t.Context(), &r.store, r.input.Link.Schema.Root())
	if err != nil {
		t.Fatal(err)
	}
	if !stored.State.Record("a").Orphaned || !stored.Flight.Next.Record("a").Orphaned {
		t.Error("the ledger does not have the orphan for both outcomes of the write")
	}
	r.wantWrites(1)
}

func (r *rig) onTrial() bool {
	_, waiting := r.device.OnTrial()
	return waiting
}
