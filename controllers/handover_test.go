package controllers

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/tools/events"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/test/simulation/history"
	"github.com/plumb-net/plumb/test/simulation/model"
)

const hostPath = "/system/host"

var changeHost = history.Step{Kind: history.HandSet, Path: hostPath, Value: "by hand"}

// withHost runs a test in a world whose one Config is applied.
func withHost(t *testing.T, name, revertive string, test func(*testing.T, *world)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(history.History{Device: model.Data{"/system/site": "x"}}, map[string]int{})
			defer w.stop()
			w.start()
			w.take(history.Step{Kind: history.Create, Config: "a", Data: model.Data{hostPath: "intended"}, N: 100, Value: revertive})
			wantHost(t, w, "intended")
			test(t, w)
		})
	})
}

func wantHost(t *testing.T, w *world, want string) {
	t.Helper()
	if got := w.device.Config[hostPath]; got != want || w.failure != nil {
		t.Fatalf("the device has %q, want %q (%v)", got, want, w.failure)
	}
}

func (w *world) moveTo(shard string) {
	target := w.target().DeepCopy()
	target.Labels = map[string]string{v1alpha1.LabelShard: shard}
	w.check(w.api.Update(target))
}

func TestARejectionIsNotCarriedOutAgainByTheNextOwner(t *testing.T) {
	for how, leave := range map[string]func(*testing.T, *world){
		"a stop": func(t *testing.T, w *world) {
			drain(t.Context(), w.operator.targets, Options{Log: slog.New(slog.DiscardHandler)})
		},
		"a move": func(_ *testing.T, w *world) {
			w.moveTo("east")
			w.operator.syncCaches()
			w.operator.pass()
			w.operator.pass()
			w.moveTo("")
		},
	} {
		for _, reject := range []history.Kind{history.Reject, history.RejectAll} {
			withHost(t, how+" after "+string(reject), "false", func(t *testing.T, w *world) {
				w.take(changeHost)
				w.take(history.Step{Kind: reject, Hasty: true})
				w.operator.syncCaches()
				w.operator.pass()
				wantHost(t, w, "intended")
				leave(t, w)
				w.stop()
				w.do(changeHost)
				w.start()
				w.run(reaction)
				wantHost(t, w, changeHost.Value)
			})
		}
	}
}

func TestAStopSendsTheEventsOfTheLastWrites(t *testing.T) {
	withHost(t, "a revert", "true", func(t *testing.T, w *world) {
		recorder := events.NewFakeRecorder(1)
		w.operator.targets.audit.events = recorder
		w.do(changeHost)
		w.run(batching / 2)
		wantHost(t, w, "intended")
		if len(recorder.Events) > 0 {
			t.Fatal("a pass came before the stop")
		}
		drain(t.Context(), w.operator.targets, Options{Log: slog.New(slog.DiscardHandler)})
		if len(recorder.Events) != 1 || !strings.Contains(<-recorder.Events, "Reverted") {
			t.Error("the revert left no Event")
		}
	})
}

func TestAShardThatIsBehindHeedsASuspensionOrHoldAndLiftsNone(t *testing.T) {
	pause, hold := history.Step{Kind: history.Pause}, history.Step{Kind: history.Hold, Time: time.Hour}
	for name, test := range map[string]struct{ before, after []history.Step }{
		"suspended": {after: []history.Step{pause}},
		"held":      {after: []history.Step{hold}},
		"resumed":   {before: []history.Step{pause}, after: []history.Step{pause}},
	} {
		withHost(t, name, "true", func(t *testing.T, w *world) {
			for _, s := range test.before {
				w.take(s)
			}
			w.take(history.Step{Kind: history.StaleCache, Value: "Config"})
			w.take(history.Step{Kind: history.Priority, Config: "a", N: 10})
			w.operator.targets.shard.name = "east"
			w.moveTo("east")
			for _, s := range append(test.after, changeHost) {
				w.take(s)
			}
			wantHost(t, w, changeHost.Value)
		})
	}
}
