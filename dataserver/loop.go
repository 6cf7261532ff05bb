package dataserver

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/fault"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A connection that lasts this long after its first report has ended a run of failures.
const steady = 30 * time.Second

// A loop serves one device, over one connection after another.
type loop struct {
	id      ID
	opts    Options
	log     *slog.Logger
	inbox   inbox
	checker checker
	reading turnstile
	report  atomic.Pointer[Report]
	cancel  context.CancelFunc
	shift   shift
	done    chan struct{}

	// The rest belongs to the loop's goroutine.
	store      ledger.Store
	keeper     *keeper // nil until the ledger is read
	history    *deviation.History
	reverted   map[string]time.Time
	downloaded *schema.Schema
	startup    startup
	authors    authors

	unanswered int             // the writes in a row whose outcome is unknown
	unaudited  *deviation.Plan // the last of them
}

func newLoop(id ID, opts Options, hashing chan struct{}, reading turnstile, cancel context.CancelFunc) *loop {
	return &loop{
		id: id, opts: opts, log: opts.Log.With("target", id.String()), reading: reading,
		inbox: inbox{signal: make(chan struct{}, 1)}, cancel: cancel, shift: shift{cancel: cancel}, done: make(chan struct{}),
		store: opts.Store(id), history: deviation.NewHistory(),
		checker: checker{slots: hashing, signal: make(chan struct{}, 1)},
	}
}

func (l *loop) run(ctx context.Context) {
	defer close(l.done)
	l.startup.due = l.inbox.get().Unsaved
	failures := 0
	for ctx.Err() == nil {
		in, linkCtx, unlink := l.inbox.linked(ctx)
		f, served := l.connectSafely(ctx, linkCtx, in)
		if served >= steady {
			failures = 0
		}
		switch {
		case linkCtx.Err() != nil:
			failures = 0
		case served > 0 && failures == 0 && f.Kind != LoginFailed && f.Kind != Internal:
			// A connection may drop once without that being news.
			l.log.Info("connecting again", "cause", f)
			failures++
			sleep(linkCtx, redialBackoff.first)
		case l.backOff(linkCtx, in, f, failures):
			failures = 0
		default:
			failures++
		}
		unlink()
	}
}

// connectSafely takes a panic for a crash of this loop alone: what it was in the
// middle of is forgotten, and the ledger and the device tell what has happened.
func (l *loop) connectSafely(ctx, linkCtx context.Context, in *Input) (f *Failure, served time.Duration) {
	if err := fault.Contain(l.log, func() { f, served = l.connect(ctx, linkCtx, in) }); err != nil {
		l.keeper, l.history = nil, deviation.NewHistory()
		return &Failure{Internal, err}, 0
	}
	return f, served
}

// connect serves the device until that fails, and says for how long it did.
func (l *loop) connect(ctx, linkCtx context.Context, in *Input) (*Failure, time.Duration) {
	if in.Link.Download {
		if f := l.download(linkCtx, in); f != nil {
			return f, 0
		}
	}
	if in.Link.Schema == nil {
		return &Failure{Unlinked, errors.New("the device's link is incomplete")}, 0
	}
	if err := l.openLedger(linkCtx, in); err != nil {
		return failure(LedgerUnavailable, err), 0
	}
	c, err := l.dial(ctx, linkCtx, in)
	if err != nil {
		return l.broken(err), 0
	}
	defer c.close()
	if err := c.open(); err != nil {
		return l.broken(err), 0
	}
	err = c.serve()
	// The wait for a call that times out is no service.
	served := time.Nanosecond
	if !c.firstReport.IsZero() {
		served += time.Since(c.firstReport)
	}
	return l.broken(err), served
}

// broken says why a connection has ended, and lets go of a ledger that someone else has written.
func (l *loop) broken(err error) *Failure {
	if errors.Is(err, ledger.ErrConflict) {
		l.keeper = nil
		return failure(LedgerUnavailable, err)
	}
	return failure(Unreachable, err)
}

func (l *loop) openLedger(ctx context.Context, in *Input) (err error) {
	if l.keeper == nil || l.keeper.schema != in.Link.Schema {
		l.keeper, err = openKeeper(ctx, l.store, in, l.log)
	}
	return err
}

// backOff reports a failure until it is time to try again. It returns true if
// a user ended the wait.
func (l *loop) backOff(ctx context.Context, tried *Input, f *Failure, failures int) bool {
	if last := l.report.Load(); f.Kind != Unlinked && (last == nil || last.Failure == nil || last.Failure.Error() != f.Error()) {
		l.log.Warn("cannot serve the device", "cause", f)
	}
	delay := redialBackoff.wait(failures)
	if f.Kind == LoginFailed {
		delay = loginBackoff.wait(failures)
	}
	// Devices that went away together should not all be dialled together.
	timer := time.NewTimer(delay + rand.N(delay/4))
	defer timer.Stop()
	for {
		in := l.inbox.get()
		if in.Refresh != tried.Refresh || !in.Link.Equal(tried.Link) || f.Kind == LedgerCorrupt && in.LedgerVersion != tried.LedgerVersion {
			l.history.Retry()
			return true
		}
		if err := l.publishFailure(ctx, in, f); errors.Is(err, ledger.ErrConflict) {
			l.keeper = nil
		}
		select {
		case <-l.inbox.signal:
		case <-timer.C:
			return false
		case <-ctx.Done():
			return true
		}
	}
}

// publishFailure reports why the device cannot be served, and which deletions need not wait for it.
// An error means that the ledger is no longer the keeper's.
func (l *loop) publishFailure(ctx context.Context, in *Input, f *Failure) (err error) {
	r := &Report{Input: in, Failure: f, InLedger: l.inLedger(ctx, in)}
	if l.keeper != nil {
		r.OrphansNoted, err = l.keeper.noteOrphans(ctx, in.Configs)
	} else {
		r.OrphansNoted = l.markOrphans(ctx, in)
	}
	l.publish(r)
	return err
}

// markOrphans is noteOrphans for a ledger that is not open, as for want of models.
func (l *loop) markOrphans(ctx context.Context, in *Input) bool {
	uids := map[string]bool{}
	for _, c := range in.Configs {
		if isOrphan(c) {
			uids[c.UID] = true
		}
	}
	if len(uids) == 0 {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	err := ledger.MarkOrphans(ctx, l.store, uids, in.LedgerSequence)
	if err != nil {
		l.log.Warn("cannot note a deletion in the ledger", "cause", err)
	}
	return err == nil || errors.Is(err, ledger.ErrCorrupt)
}

// inLedger lets a Config that was never applied be deleted while its device is away.
func (l *loop) inLedger(ctx context.Context, in *Input) map[string]bool {
	if !slices.ContainsFunc(in.Configs, func(c deviation.Config) bool { return c.Deleting }) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	names, err := ledger.Configs(ctx, l.store)
	if err != nil {
		l.log.Warn("cannot read the ledger", "cause", err)
	}
	return names
}

func (l *loop) publish(r *Report) {
	r.Downloaded = l.downloaded
	l.report.Store(r)
	l.opts.Reported(l.id)
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
