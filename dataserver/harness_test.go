package dataserver_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/sim/model"
	"github.com/plumb-net/plumb/internal/sim/simtest"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/gnmi"
	"github.com/plumb-net/plumb/targets/netconf"
)

var leaf1 = dataserver.ID{Namespace: "default", Name: "leaf1"}

// A rig is a server with one simulated device, over a real protocol.
type rig struct {
	t      *testing.T
	device *simtest.Device
	store  flakyStore
	server *dataserver.Server
	input  dataserver.Input

	// dial may be replaced until the first input is handed over.
	dial targets.Dialer

	// download and log may be replaced before a start.
	download targets.Downloader
	log      slog.Handler

	// forbidden withdraws the permit to send.
	forbidden atomic.Bool

	dials, reads, reports, refreshes atomic.Int32
	failReads, failSaves             atomic.Bool

	// trap names the point at which the next confirmed commit hangs, until the server is closed.
	trap atomic.Pointer[string]

	// drifted is set once any report has shown drift, and faulted once one has shown a panic.
	drifted, faulted atomic.Bool
}

type flakyStore struct {
	ledger.Memory
	down atomic.Bool
}

func (s *flakyStore) SwapHead(ctx context.Context, data []byte, old string) (string, error) {
	if s.down.Load() {
		return "", errors.New("the store is away")
	}
	return s.Memory.SwapHead(ctx, data, old)
}

type countingSession struct {
	targets.Session
	rig *rig
}

func (s countingSession) Read(ctx context.Context, paths ...path.Path) (targets.Reading, error) {
	if s.rig.reads.Add(1); s.rig.failReads.Load() {
		return targets.Reading{}, errors.New("the reply was cut off")
	}
	return s.Session.Read(ctx, paths...)
}

const beforeTry, afterTry = "before the commit", "after the commit"

func (s countingSession) Try(ctx context.Context, changes []tree.Change, trial targets.Trial) (err error) {
	trap := s.rig.trap.Load()
	if trap == nil || *trap == afterTry {
		err = s.Session.Try(ctx, changes, trial)
	}
	if trap == nil || err != nil {
		return err
	}
	s.rig.trap.Store(nil)
	<-ctx.Done()
	return ctx.Err()
}

func (s countingSession) Save(ctx context.Context) error {
	if s.rig.failSaves.Load() {
		return fmt.Errorf("%w: the disk is full", targets.ErrRefused)
	}
	return s.Session.Save(ctx)
}

var drivers = map[targets.Protocol]targets.Dialer{targets.GNMI: gnmi.Dial, targets.NETCONF: netconf.Dial}

func overBoth(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	for name, protocol := range map[string]targets.Protocol{"gNMI": targets.GNMI, "NETCONF": targets.NETCONF} {
		t.Run(name, func(t *testing.T) { test(t, newRigOver(t, protocol)) })
	}
}

func newRig(t *testing.T) *rig { return newRigOver(t, targets.GNMI) }

func newRigOver(t *testing.T, protocol targets.Protocol) *rig {
	t.Parallel()
	r := &rig{t: t, device: simtest.StartWith(t, model.Schema(), simtest.Options{NETCONF: protocol == targets.NETCONF, Files: model.Files()})}
	r.input.Link = dataserver.Link{
		Schema: model.Schema(), Endpoint: targets.Endpoint{Protocol: protocol, Address: r.device.Address, CA: r.device.CA, KnownHosts: r.device.KnownHosts},
		Logins: []targets.Login{{Username: r.device.Username, Password: r.device.Password}},
	}
	r.dial, r.download, r.log = drivers[protocol], netconf.NewLibrary().Download, slog.DiscardHandler
	r.start()
	return r
}

func (r *rig) start() {
	var server *dataserver.Server
	server = dataserver.New(dataserver.Options{
		Dial: func(ctx context.Context, e targets.Endpoint, s *schema.Schema) (targets.Session, error) {
			r.dials.Add(1)
			session, err := r.dial(ctx, e, s)
			return countingSession{session, r}, err
		},
		Download: r.download,
		Store:    func(dataserver.ID) ledger.Store { return &r.store },
		Reported: func(id dataserver.ID) {
			r.reports.Add(1)
			switch report := server.Report(id); {
			case report == nil:
			case accepted(report) > 0:
				r.drifted.Store(true)
			case report.Failure != nil && report.Failure.Kind == dataserver.Internal:
				r.faulted.Store(true)
			}
		},
		Permit: func() error {
			if r.forbidden.Load() {
				return errors.New("not the leader")
			}
			return nil
		},
		Wrote: func(dataserver.ID, []deviation.Edit) {},
		Log:   slog.New(r.log),
	})
	r.server = server
	r.t.Cleanup(server.Close)
}

func accepted(r *dataserver.Report) int {
	if r.Plan == nil || len(r.Plan.Outcomes) == 0 {
		return 0
	}
	return len(r.Plan.Outcomes[0].Accepted)
}

// hand gives the server the rig's input, and returns it.
func (r *rig) hand() *dataserver.Input {
	in := r.input
	r.server.Set(leaf1, &in)
	return &in
}

// answer returns the server's report on the rig's input.
func (r *rig) answer() *dataserver.Report {
	r.t.Helper()
	in := r.hand()
	return r.await("a report", func(report *dataserver.Report) bool { return report.Input == in })
}

// reread has the device read in full, so that all that was under way is over.
func (r *rig) reread() *dataserver.Report {
	r.t.Helper()
	r.input.Refresh = string(r.refreshes.Add(1))
	return r.answer()
}

// configure makes the JSON the next generation of the only Config.
func (r *rig) configure(action deviation.Action, json string) {
	r.t.Helper()
	content, errs := intent.Compile(model.Schema().Root(), []intent.Item{{Path: "/", Value: []byte(json)}})
	if len(errs) > 0 {
		r.t.Fatal(errs)
	}
	c := deviation.Config{Name: "a", UID: "1", Generation: 1, Intent: &intent.Intent{Name: "a", Content: content}, Policy: deviation.Policy{Default: action}}
	if len(r.input.Configs) > 0 {
		c.Generation += r.input.Configs[0].Generation
	}
	r.input.Configs = []deviation.Config{c}
}

func (r *rig) apply(action deviation.Action, json string) {
	r.t.Helper()
	r.configure(action, json)
	in := r.hand()
	r.await("the Config to be applied", func(report *dataserver.Report) bool {
		return report.Input == in && report.Plan != nil && report.Plan.Outcomes[0].Current
	})
}

func (r *rig) eventually(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("waiting for %s; the report is %+v", what, r.server.Report(leaf1))
		}
	}
}

func (r *rig) await(what string, done func(*dataserver.Report) bool) (report *dataserver.Report) {
	r.t.Helper()
	r.eventually(what, func() bool {
		report = r.server.Report(leaf1)
		return report != nil && done(report)
	})
	return report
}

func (r *rig) awaitFailure(kind dataserver.FailureKind) *dataserver.Report {
	r.t.Helper()
	return r.await("a failure", func(report *dataserver.Report) bool { return report.Failure != nil && report.Failure.Kind == kind })
}

func (r *rig) awaitValue(at, want string) {
	r.t.Helper()
	r.eventually(at+" to be "+want, func() bool {
		got, _, _ := r.device.Get(at)
		return got == want
	})
}

// awaitStream returns once the loop has taken every notification so far.
func (r *rig) awaitStream() {
	r.t.Helper()
	marker := time.Now().Format("m150405.000000000")
	r.byHand("/system/dns/domain", `"`+marker+`"`)
	p, _ := path.Parse(model.Schema().Root(), "/system/dns/domain")
	r.await("the stream", func(report *dataserver.Report) bool { return report.Running.Get(p).Value() == marker })
}

func (r *rig) byHand(at, json string) {
	r.t.Helper()
	if err := r.device.Merge(at, json); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) wantWrites(want int) {
	r.t.Helper()
	if got := r.device.Writes(); got != want {
		r.t.Errorf("the device got %d writes, want %d", got, want)
	}
}
