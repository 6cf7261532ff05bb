package dataserver

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// A shift lets a loop be ended between two runs of writes, and not within one.
type shift struct {
	cancel context.CancelFunc

	mu           sync.Mutex
	busy, ending bool
}

// begin reports whether the loop may write. If so, it must call rest.
func (s *shift) begin() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy = !s.ending
	return s.busy
}

func (s *shift) rest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy = false; s.ending {
		s.cancel()
	}
}

// end reports whether this is the first time that it is called.
func (s *shift) end() (first bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, s.ending = !s.ending, true; !s.busy {
		s.cancel()
	}
	return first
}

// Retire has a device's loop end once a write under way is read back, confirmed
// and saved. It reports whether the loop has ended; if not, Reported is called
// when it has. The device takes no more input until Stop has been called.
func (s *Server) Retire(id ID) (ended bool) {
	s.mu.Lock()
	l := s.loops[id]
	s.mu.Unlock()
	if l == nil {
		return true
	}
	if l.shift.end() {
		go func() {
			<-l.done
			s.opts.Reported(id)
		}()
	}
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

// Drain retires every loop and starts no more. It reports whether all had ended before the context did.
func (s *Server) Drain(ctx context.Context) bool {
	s.mu.Lock()
	loops := slices.Collect(maps.Values(s.loops))
	s.closed = true
	s.mu.Unlock()
	for _, l := range loops {
		l.shift.end()
	}
	for _, l := range loops {
		select {
		case <-l.done:
		case <-ctx.Done():
			return false
		}
	}
	return true
}
