package dataserver_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/sim"
	"github.com/plumb-net/plumb/internal/sim/model"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/targets"
)

func TestDeviceIsServedOnlyWithTheModelsThatItHasNow(t *testing.T) {
	r := newRigOver(t, targets.NETCONF)
	r.byHand("/", port(9000))
	r.input.Link.Download = true
	stale := r.answer()
	if stale.Failure == nil || stale.Downloaded == nil || r.reads.Load() > 0 {
		t.Fatalf("with other models than the device's, after %d reads: %+v", r.reads.Load(), stale)
	}
	r.input.Link.Schema = stale.Downloaded
	if report := r.answer(); report.Failure != nil || report.Running.Schema() != stale.Downloaded.Root() {
		t.Errorf("with the device's models: %+v", report)
	}
}

func TestAFailedDownloadSaysWhatIsAtFault(t *testing.T) {
	r := newRigOver(t, targets.NETCONF)
	hangsUp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer hangsUp.Close()
	go func() {
		for conn, err := hangsUp.Accept(); err == nil; conn, err = hangsUp.Accept() {
			conn.Close()
		}
	}()
	fails := func(want dataserver.FailureKind) {
		t.Helper()
		if f := r.answer().Failure; f == nil || f.Kind != want {
			t.Errorf("got %#v, want the kind %d", f, want)
		}
	}
	r.input.Link.Download, r.input.Link.Logins = true, []targets.Login{{Username: "nobody", Password: "wrong"}}
	fails(dataserver.LoginFailed)
	r.input.Link.Endpoint.KnownHosts = ""
	fails(dataserver.Untrusted)
	r.input.Link.Endpoint.Address, r.input.Link.Endpoint.Security = hangsUp.Addr().String(), targets.SkipVerify
	fails(dataserver.Unreachable)

	r.server.Close()
	r.download = func(context.Context, targets.Endpoint) (*schema.Schema, error) { return nil, errors.New("no modules") }
	r.start()
	fails(dataserver.DownloadFailed)
}

func TestAModuleThatIsLeftOutIsLoggedOnce(t *testing.T) {
	r := newRigOver(t, targets.NETCONF)
	r.server.Close()
	var log strings.Builder
	models, err := schema.CompileWith(model.Files(), schema.Options{LeftOut: []schema.Omission{{Module: "radio", Why: "it is broken"}}})
	if err != nil {
		t.Fatal(err)
	}
	downloads := 0
	r.log = slog.NewTextHandler(&log, nil)
	r.download = func(context.Context, targets.Endpoint) (*schema.Schema, error) {
		downloads++
		return models, nil
	}
	r.start()
	r.input.Link.Download = true
	r.input.Link.Schema = r.answer().Downloaded
	r.answer()
	r.server.Close()
	if downloads < 2 || strings.Count(log.String(), "module radio is left out: it is broken") != 1 {
		t.Errorf("after %d downloads, the log is:\n%s", downloads, &log)
	}
}

func TestDriftNamesTheUserThatTheNotificationDoes(t *testing.T) {
	r := newRigOver(t, targets.NETCONF)
	r.apply(deviation.Accept, port(9000))
	r.byHand(mtu, "1400")
	r.await("the user's name", func(report *dataserver.Report) bool {
		return accepted(report) == 1 && report.Plan.Outcomes[0].Accepted[0].ChangedBy == sim.ConsoleUser
	})
}
