package controllers

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/plumb-net/plumb/test/simulation/history"
	"github.com/plumb-net/plumb/test/simulation/model"
)

// TestWritesPerChange counts what each kind of change costs the API server and the device. Events are not counted.
func TestWritesPerChange(t *testing.T) {
	const host, site = "/system/host", "/system/site"
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(history.History{Device: model.Data{}, Revertive: true}, map[string]int{})
		defer w.stop()
		w.start()
		w.take(history.Step{Kind: history.Create, Config: history.Names[0], Data: model.Data{host: "a"}, N: 100})
		w.take(history.Step{Kind: history.Create, Config: history.Names[1], Data: model.Data{site: "a"}, N: 100, Value: "false"})
		for _, c := range []struct {
			what        string
			step        history.Step
			api, device int
		}{
			{"an idle hour", history.Step{Kind: history.Wait, Time: time.Hour}, 0, 0},
			{"a reconnection", history.Step{Kind: history.Reboot}, 0, 0},
			{"a revert", history.Step{Kind: history.HandSet, Path: host, Value: "b"}, 1, 1},
			{"accepted drift", history.Step{Kind: history.HandSet, Path: site, Value: "b"}, 3, 0},
			{"an idle hour with a Deviation", history.Step{Kind: history.Wait, Time: time.Hour}, 0, 0},
			{"a rejection", history.Step{Kind: history.Reject}, 4, 1},
			{"unmanaged config", history.Step{Kind: history.HandSet, Path: "/system/dns", Value: "a"}, 2, 0},
			{"a change of unmanaged config", history.Step{Kind: history.HandSet, Path: "/system/dns", Value: "b"}, 0, 0},
			{"an edit of a Config", history.Step{Kind: history.SetLeaf, Config: history.Names[0], Path: host, Value: "c"}, 9, 1},
		} {
			w.apiWrites, w.deviceWrites = 0, 0
			if w.take(c.step); w.failure != nil {
				t.Fatalf("%s: %v", c.what, w.failure)
			}
			if w.apiWrites != c.api || w.deviceWrites != c.device {
				t.Errorf("%s took %d writes to the API and %d to the device, want %d and %d", c.what, w.apiWrites, w.deviceWrites, c.api, c.device)
			}
		}
	})
}
