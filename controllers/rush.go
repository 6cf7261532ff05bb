package controllers

import (
	"sync"
	"time"

	"github.com/plumb-net/plumb/dataserver"
)

// A rush lasts while rushSize devices are reverted in each rushWindow.
const (
	rushSize   = 5
	rushWindow = 100 * time.Millisecond

	// longestRush is how long reports wait at most.
	longestRush = 2 * time.Second
)

// A rush holds back reports while many devices are being reverted. To report a
// revert takes many times the CPU of making it, and the last device should not
// wait for the status of the first. It is safe for concurrent use.
type rush struct {
	mu      sync.Mutex
	devices map[dataserver.ID]bool // those reverted in this window; nil if none is open
	since   time.Time              // zero unless there is a rush
	held    []func()
}

// reverted notes that drift on a device was overwritten.
func (r *rush) reverted(id dataserver.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.devices == nil {
		r.openWindow()
	}
	if r.devices[id] = true; len(r.devices) >= rushSize && r.since.IsZero() {
		r.since = time.Now()
	}
}

func (r *rush) openWindow() {
	r.devices = map[dataserver.ID]bool{}
	time.AfterFunc(rushWindow, func() {
		for _, report := range r.closeWindow() {
			report()
		}
	})
}

// closeWindow returns the reports that are due.
func (r *rush) closeWindow() (due []func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.devices) >= rushSize && time.Since(r.since) < longestRush {
		r.openWindow()
		return nil
	}
	due, r.held, r.devices, r.since = r.held, nil, nil, time.Time{}
	return due
}

// after calls report at once, or else when the rush is over.
func (r *rush) after(report func()) {
	r.mu.Lock()
	held := !r.since.IsZero()
	if held {
		r.held = append(r.held, report)
	}
	r.mu.Unlock()
	if !held {
		report()
	}
}
