package dataserver_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/sim/model"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/targets"
)

const mtu = "/interface[name=eth0]/mtu"

func port(mtu int) string {
	return fmt.Sprintf(`{"interface":[{"name":"eth0","mtu":%d,"description":"up"}],"system":{"hostname":"leaf1"}}`, mtu)
}

func TestDriftIsRevertedStraightFromTheNotification(t *testing.T) {
	r := newRig(t)
	r.apply(deviation.Revert, port(9000))
	// A new connection has no recent write that a notification could be older than.
	r.server.Close()
	r.start()
	r.answer()
	r.store.down.Store(true)
	reads := r.reads.Load()
	r.byHand(mtu, "1400")
	r.awaitValue(mtu, "9000")
	r.awaitStream()
	if r.wantWrites(2); r.reads.Load() != reads {
		t.Errorf("the revert took %d reads", r.reads.Load()-reads)
	}
}

func TestOwnWriteIsNotDriftHoweverLateItsEcho(t *testing.T) {
	for _, action := range []deviation.Action{deviation.Accept, deviation.Revert} {
		t.Run(fmt.Sprint(action), func(t *testing.T) {
			r := newRig(t)
			r.device.SplitNotifications(true)
			r.device.StreamState(true)
			r.apply(action, port(1000))
			r.device.HoldNotifications()
			for i := range 30 {
				r.apply(action, port(2000+i))
			}
			r.device.ReleaseNotifications()
			r.awaitStream()
			if r.wantWrites(31); r.drifted.Load() {
				t.Error("a report showed drift")
			}
		})
	}
}

func TestEntryDeletedLeafByLeafIsOneDeviation(t *testing.T) {
	r := newRig(t)
	r.device.SplitNotifications(true)
	r.apply(deviation.Accept, port(9000))
	if err := r.device.Delete("/interface[name=eth0]"); err != nil {
		t.Fatal(err)
	}
	report := r.await("drift", func(report *dataserver.Report) bool { return accepted(report) > 0 })
	if got := report.Plan.Outcomes[0].Accepted; len(got) != 1 || got[0].Text != "/interface[name=eth0]" {
		t.Errorf("the first report has %v", got)
	}
}

func TestChangeRestsOnAFreshReading(t *testing.T) {
	r := newRig(t)
	r.input.Link.Sync, r.input.Link.Interval = dataserver.Poll, time.Hour
	r.answer()
	r.byHand(mtu, "1400")
	r.apply(deviation.Accept, port(9000))
	r.input.Configs = []deviation.Config{{Name: "a", UID: "1", Generation: 9, Deleting: true}}
	r.answer()
	r.awaitValue("/", `{"interface":[{"name":"eth0","mtu":1400}]}`)
}

func TestDeviceThatCannotStreamIsPolled(t *testing.T) {
	r := newRig(t)
	r.device.RefuseOnChange(true)
	r.device.FillDefaults(true)
	r.input.Link.Interval = 20 * time.Millisecond
	r.apply(deviation.Revert, port(9000))
	r.byHand(mtu, "1400")
	r.awaitValue(mtu, "9000")
	if r.reread().Streaming {
		t.Error("the report says that it streams")
	}
	r.wantWrites(2)

	r.input.Link.Sync = dataserver.Stream
	r.hand()
	if f := r.awaitFailure(dataserver.ReadFailed).Failure; !strings.Contains(f.Error(), "sync.mode") {
		t.Errorf("the failure is %v", f)
	}
}

func TestLostReplyIsNeitherSentAgainNorDrift(t *testing.T) {
	r := newRig(t)
	r.device.LoseNextReply()
	r.apply(deviation.Accept, port(9000))
	if r.wantWrites(1); r.drifted.Load() {
		t.Error("a report showed drift")
	}
}

func TestDriftDuringADisconnectionIsHandledByTheMode(t *testing.T) {
	r := newRig(t)
	r.apply(deviation.Revert, port(9000))
	r.device.Stop()
	r.awaitFailure(dataserver.Unreachable)
	r.byHand(mtu, "1400")
	r.device.Restart()
	r.awaitValue(mtu, "9000")
	r.device.DropStreams()
	r.reread()
	r.wantWrites(2)
}

func TestFailedReadIsNotMissingConfig(t *testing.T) {
	r := newRig(t)
	r.apply(deviation.Revert, port(9000))
	r.failReads.Store(true)
	r.input.Refresh = "now"
	r.hand()
	r.awaitFailure(dataserver.ReadFailed)
	r.failReads.Store(false)
	r.await("a plan", func(report *dataserver.Report) bool { return report.Plan != nil })
	r.wantWrites(1)
}

func TestChangeWaitsForTheLedgerAndRevertsDoNot(t *testing.T) {
	r := newRig(t)
	r.apply(deviation.Revert, port(9000))
	r.store.down.Store(true)
	r.configure(deviation.Revert, port(4000))
	if p := r.answer().Plan.Outcomes[0].Problem; p == nil || p.Kind != deviation.LedgerUnavailable {
		t.Fatalf("the problem is %v", p)
	}
	r.byHand("/system/hostname", `"other"`)
	r.awaitValue("/system/hostname", `"leaf1"`)
	r.awaitValue(mtu, "9000")
	r.store.down.Store(false)
	r.awaitValue(mtu, "4000")
	r.wantWrites(3)
}

func TestLoginsAreTriedInOrderAndThenLeftAlone(t *testing.T) {
	r := newRig(t)
	good := r.input.Link.Logins[0]
	r.input.Link.Logins = []targets.Login{{Username: good.Username, Password: "old"}, {Username: good.Username, Password: "older"}}
	r.hand()
	r.awaitFailure(dataserver.LoginFailed)
	// A change that cannot mend the login is answered with no new attempt.
	r.configure(deviation.Revert, port(9000))
	if r.answer(); r.dials.Load() != 2 {
		t.Errorf("%d logins were tried", r.dials.Load())
	}
	r.input.Link.Logins = []targets.Login{r.input.Link.Logins[0], good}
	r.apply(deviation.Revert, port(9000))
}

func TestCorruptLedgerWritesNothing(t *testing.T) {
	r := newRig(t)
	if _, err := r.store.SwapHead(t.Context(), []byte("{"), ""); err != nil {
		t.Fatal(err)
	}
	r.configure(deviation.Revert, port(9000))
	r.hand()
	r.awaitFailure(dataserver.LedgerCorrupt)
	r.wantWrites(0)
}

func TestLedgerTakenOverIsReadAgainBeforeAnyChange(t *testing.T) {
	r := newRig(t)
	r.apply(deviation.Revert, port(9000))
	book, l, err := ledger.Open(t.Context(), &r.store, r.input.Link.Schema.Root())
	if err != nil {
		t.Fatal(err)
	}
	newer := *l.State.Records[0]
	newer.Generation = 9
	if err := book.Save(t.Context(), ledger.Ledger{State: &ledger.State{Records: []*ledger.Record{&newer}}}, 0); err != nil {
		t.Fatal(err)
	}
	r.configure(deviation.Revert, port(4000))
	if plan := r.answer().Plan; !strings.Contains(plan.Wait, "older") {
		t.Errorf("the plan waits for %q", plan.Wait)
	}
	r.wantWrites(1)
}

func TestSlowDeviceStallsOnlyItsOwnLoop(t *testing.T) {
	r := newRig(t)
	r.device.DelayReplies(time.Hour)
	r.configure(deviation.Revert, port(9000))
	r.hand()
	r.awaitValue(mtu, "9000")

	other := dataserver.ID{Namespace: "default", Name: "leaf2"}
	r.server.Set(other, &dataserver.Input{})
	r.eventually("the other device", func() bool { return r.server.Report(other) != nil })

	// The write that Stop cuts short is found to have landed.
	r.server.Stop(leaf1)
	if out := r.answer().Plan.Outcomes[0]; !out.Current {
		t.Errorf("the outcome is %+v", out)
	}
	r.wantWrites(1)
}

func TestDriftThatIsAcceptedCostsOneReportAndNoCall(t *testing.T) {
	const drifts = 20
	r := newRig(t)
	r.apply(deviation.Accept, port(9000))
	// A new connection has no recent write that a notification could be older than.
	r.server.Close()
	r.start()
	r.answer()
	p, _ := path.Parse(model.Schema().Root(), mtu)
	reads, reports := r.reads.Load(), r.reports.Load()
	for i := range drifts {
		r.byHand(mtu, fmt.Sprint(1000+i))
		r.await("the drift", func(report *dataserver.Report) bool { return report.Running.Get(p).Value() == fmt.Sprint(1000+i) })
	}
	r.server.Close()
	// The first input may be reported on twice, and late.
	if r.wantWrites(1); r.reads.Load() != reads || r.reports.Load()-reports > drifts+2 {
		t.Errorf("%d drifts took %d reads and %d reports", drifts, r.reads.Load()-reads, r.reports.Load()-reports)
	}
}
