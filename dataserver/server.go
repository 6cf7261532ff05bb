// Package dataserver runs one loop for each device.
//
// A loop owns its device's running config, and makes every decision and write
// for it, one at a time. So a slow or dead device stalls its own loop and
// nothing else. It holds soft state only: what must survive is in the ledger.
// The package knows nothing of Kubernetes. A Server is safe for concurrent
// use, and only its Stop, Drain and Close block.
package dataserver

import (
	"context"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/targets"
)

// An ID names a device.
type ID struct{ Namespace, Name string }

func (id ID) String() string { return id.Namespace + "/" + id.Name }

// Options connects a Server to the world. The functions are called from the
// devices' loops; Reported, Wrote and Sent must not block.
type Options struct {
	Dial     targets.Dialer
	Download targets.Downloader
	Store    func(ID) ledger.Store

	// Reported is called when a device has a new Report.
	Reported func(ID)

	// Wrote is called when a device has taken a transaction.
	Wrote func(ID, []deviation.Edit)

	// Permit, if set, is asked right before anything is sent to a device.
	Permit targets.Permit

	// Sent, if set, is called when the sending of a transaction has ended, for better or worse.
	Sent func(Sent)

	Log *slog.Logger
}

// A Server keeps devices true to their inputs.
type Server struct {
	opts Options

	// hashing bounds the hash checks that run at once, over all devices.
	hashing chan struct{}
	reading turnstile

	mu     sync.Mutex
	loops  map[ID]*loop
	closed bool
}

// New returns a Server with no devices.
func New(opts Options) *Server {
	return &Server{opts: opts, hashing: make(chan struct{}, max(runtime.GOMAXPROCS(0)/2, 1)), reading: newTurnstile(), loops: map[ID]*loop{}}
}

// Set hands a device its input, and starts its loop if need be. The latest
// input wins. The caller must not change it afterwards.
func (s *Server) Set(id ID, in *Input) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.loops[id]; l != nil {
		l.inbox.put(in)
		return
	}
	if s.closed {
		return
	}
	ctx, cancel := context.WithCancel(targets.WithPermit(context.Background(), s.opts.Permit))
	l := newLoop(id, s.opts, s.hashing, s.reading, cancel)
	l.inbox.put(in)
	s.loops[id] = l
	go l.run(ctx)
}

// Report returns a device's latest report, or nil if it has none yet.
func (s *Server) Report(id ID) *Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.loops[id]; l != nil {
		return l.report.Load()
	}
	return nil
}

// IDs returns the devices that have a loop, in no order.
func (s *Server) IDs() []ID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.loops))
}

// Stop ends a device's loop, and returns once it can write no more. A write
// that is cut short is in the ledger, for the next loop to look into.
func (s *Server) Stop(id ID) {
	s.mu.Lock()
	l := s.loops[id]
	delete(s.loops, id)
	s.mu.Unlock()
	if l != nil {
		l.cancel()
		<-l.done
	}
}

// Close stops every loop.
func (s *Server) Close() {
	s.mu.Lock()
	loops := s.loops
	s.loops, s.closed = nil, true
	s.mu.Unlock()
	for _, l := range loops {
		l.cancel()
	}
	for _, l := range loops {
		<-l.done
	}
}
