package dataserver_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/tree"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/gnmi"
)

// A faultyDriver panics, once or always, at the end of the call that is named.
type faultyDriver struct {
	in     string
	always bool
	done   atomic.Bool
	open   atomic.Int32
}

func (d *faultyDriver) leave(call string) {
	if call == d.in && (!d.done.Swap(true) || d.always) {
		panic("hunter2")
	}
}

func (d *faultyDriver) dial(ctx context.Context, e targets.Endpoint, s *schema.Schema) (targets.Session, error) {
	session, err := gnmi.Dial(ctx, e, s)
	if err == nil {
		d.open.Add(1)
	}
	return faultySession{session, d}, err
}

type faultySession struct {
	targets.Session
	*faultyDriver
}

func (s faultySession) Read(ctx context.Context, paths ...path.Path) (targets.Reading, error) {
	defer s.leave("Read")
	return s.Session.Read(ctx, paths...)
}

func (s faultySession) Write(ctx context.Context, changes []tree.Change) error {
	defer s.leave("Write")
	return s.Session.Write(ctx, changes)
}

func (s faultySession) Watch(ctx context.Context) (targets.Stream, error) {
	stream, err := s.Session.Watch(ctx)
	return faultyStream{stream, s.faultyDriver}, err
}

func (s faultySession) Close() error {
	s.open.Add(-1)
	return s.Session.Close()
}

type faultyStream struct {
	targets.Stream
	*faultyDriver
}

func (s faultyStream) Next() ([]targets.Update, error) {
	defer s.leave("Next")
	return s.Stream.Next()
}

func TestAPanicIsOneDevicesFailureAndRepeatsNoWrite(t *testing.T) {
	for _, call := range []string{"Read", "Write", "Next"} {
		t.Run(call, func(t *testing.T) {
			r, driver := newRig(t), &faultyDriver{in: call}
			log, err := os.Create(filepath.Join(t.TempDir(), "log"))
			if err != nil {
				t.Fatal(err)
			}
			defer log.Close()
			r.dial, r.log = driver.dial, slog.NewTextHandler(log, nil)
			r.start()

			r.configure(deviation.Accept, port(9000))
			r.hand()
			r.eventually("the failure", r.faulted.Load)
			r.eventually("a second connection", func() bool { return r.dials.Load() == 2 })
			r.await("the Config to be applied", func(report *dataserver.Report) bool {
				return report.Plan != nil && report.Plan.Outcomes[0].Current
			})
			r.reread()
			if r.wantWrites(1); r.drifted.Load() || driver.open.Load() != 1 {
				t.Errorf("drift was reported: %v; %d sessions are open", r.drifted.Load(), driver.open.Load())
			}
			text, err := os.ReadFile(log.Name())
			if said := string(text); err != nil || !strings.Contains(said, "faultyDriver).leave") || strings.Contains(said, "hunter2") {
				t.Errorf("want the place, and not the panic's text: %v\n%s", err, said)
			}
		})
	}
}

func TestAnOrphanReachesTheLedgerOfALoopThatKeepsPanicking(t *testing.T) {
	r := newRig(t)
	r.apply(deviation.Revert, port(9000))
	r.server.Close()
	r.dial = (&faultyDriver{in: "Read", always: true}).dial
	orphan := r.input.Configs[0]
	orphan.Deleting, orphan.Policy.Deletion = true, deviation.Orphan
	r.input.Configs = []deviation.Config{orphan}
	r.start()
	r.hand()
	report := r.awaitFailure(dataserver.Internal)
	_, stored, err := ledger.Open(t.Context(), &r.store, r.input.Link.Schema.Root())
	if err != nil || !report.OrphansNoted || !stored.State.Record("a").Orphaned {
		t.Errorf("noted: %t, but the ledger has %+v: %v", report.OrphansNoted, stored.State.Record("a"), err)
	}
}
