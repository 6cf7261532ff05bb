package dataserver

import (
	"log/slog"
	"sync"

	"github.com/plumb-net/plumb/internal/fault"
	"github.com/plumb-net/plumb/targets"
)

// mostQueued bounds the updates that wait for a busy loop. Past it they are
// dropped for one full read.
const mostQueued = 100_000

// A feed keeps receiving from a stream while its loop reads or writes, since a
// device may hold back a reply until its notifications are taken.
type feed struct {
	signal chan struct{}
	done   chan struct{}

	mu      sync.Mutex
	updates []targets.Update
	err     error
}

func startFeed(stream targets.Stream, log *slog.Logger) *feed {
	f := &feed{signal: make(chan struct{}, 1), done: make(chan struct{})}
	go func() {
		defer close(f.done)
		err := fault.Contain(log, func() {
			for f.add(stream.Next()) {
			}
		})
		if err != nil {
			f.add(nil, err)
		}
	}()
	return f
}

func (f *feed) add(updates []targets.Update, err error) bool {
	f.mu.Lock()
	if f.updates, f.err = append(f.updates, updates...), err; len(f.updates) > mostQueued {
		f.updates = []targets.Update{{Unclear: true}}
	}
	f.mu.Unlock()
	poke(f.signal)
	return err == nil
}

// take returns the updates so far, or the error that ended the stream.
func (f *feed) take() ([]targets.Update, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	updates := f.updates
	f.updates = nil
	return updates, f.err
}

// peek returns the updates so far, and leaves them to be taken.
func (f *feed) peek() []targets.Update {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.updates
}

func (f *feed) discard() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.updates = nil
}
