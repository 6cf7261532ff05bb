// Package lease says when a replica may write, and when another has stopped.
//
// The holder of a Lease counts from before it asked for a renewal, and stops
// after two thirds of the Lease's duration. Everyone else counts from after
// they saw that renewal, and waits for all of it. No two clocks are compared.
//
// A Lock's Get, Create and Update belong to one elector. All else is safe for
// concurrent use.
package lease

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// A Duration is how long a Lease lasts without a renewal. The other timings follow from it.
type Duration time.Duration

// Tenure is how long one renewal lets its holder write.
func (d Duration) Tenure() time.Duration { return time.Duration(d) * 2 / 3 }

// Retry is the time between two renewals, or two looks at another's Lease.
func (d Duration) Retry() time.Duration { return time.Duration(d) * 2 / 15 }

// Why a replica may not write.
var (
	ErrStandby = errors.New("this replica is not the leader")
	ErrLost    = errors.New("this replica has lost its Lease")
)

// A Lock is an elector's lock for one term: a time as standby, and then perhaps
// one as leader. A term that has ended stays so, even if the Lease could still
// be renewed, since others may have written meanwhile.
type Lock struct {
	resourcelock.Interface
	duration Duration

	term context.Context
	end  context.CancelCauseFunc

	traced func(context.Context) bool

	read   time.Time     // when the Lease was last read
	lasts  time.Duration // the longest that it is known to have lasted; zero if it may never have existed
	missed time.Time     // since when it has been gone

	mu       sync.Mutex
	deadline time.Time // zero on a standby
	timer    *time.Timer
	resigned bool
}

// NewLock begins a term. If the Lease is not there and this term has never seen
// it, traced is asked whether anything else shows that it has existed.
func NewLock(inner resourcelock.Interface, d Duration, traced func(context.Context) bool) *Lock {
	l := &Lock{Interface: inner, duration: d, traced: traced}
	l.term, l.end = context.WithCancelCause(context.Background())
	return l
}

// Check returns nil if this replica may write now. It reads the clock, since
// in a process that was frozen no timer has fired yet.
func (l *Lock) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.check()
}

func (l *Lock) check() error {
	if l.deadline.IsZero() && l.term.Err() == nil {
		return ErrStandby
	}
	// Only the wall clock runs on while a machine is suspended.
	if now := time.Now(); !now.Before(l.deadline) || !now.Round(0).Before(l.deadline) {
		l.End(fmt.Sprintf("it was not renewed for %v", l.duration.Tenure().Round(time.Millisecond)))
	}
	return context.Cause(l.term)
}

// Done is closed when the term ends.
func (l *Lock) Done() <-chan struct{} { return l.term.Done() }

// Err returns why the term has ended, or nil.
func (l *Lock) Err() error {
	if err := l.Check(); !errors.Is(err, ErrStandby) {
		return err
	}
	return nil
}

// End ends the term, and leaves the Lease to run out.
func (l *Lock) End(why string) { l.end(fmt.Errorf("%w: %s", ErrLost, why)) }

// Resign says that no write is under way or will be, so the elector may give the Lease up.
func (l *Lock) Resign() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.resigned = true
}

// Get reads the Lease.
func (l *Lock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	if err := l.Err(); err != nil {
		return nil, nil, err
	}
	record, raw, err := l.Interface.Get(ctx)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, nil, err
	}
	leading := !errors.Is(l.Check(), ErrStandby)
	if !leading && !l.read.IsZero() && time.Since(l.read) > time.Duration(l.duration) {
		// What it has cached may be as old, and is no ground to take over on.
		l.end(errors.New("this standby was out of touch with the API server"))
	}
	if l.read = time.Now(); err != nil {
		return nil, nil, err
	}
	l.missed = time.Time{}
	l.lasts = max(l.lasts, time.Duration(l.duration), time.Duration(record.LeaseDurationSeconds)*time.Second)
	if holder := record.HolderIdentity; leading && holder != l.Identity() {
		l.End(fmt.Sprintf("its holder is now %q", holder))
	}
	// The elector tells a renewal by these bytes, which have whole seconds only.
	return record, record.RenewTime.AppendFormat(raw, time.RFC3339Nano), nil
}

// Create takes a Lease that does not exist. If it was deleted under another
// holder, that one may not know yet, and may have renewed it until just now.
func (l *Lock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	if errors.Is(l.Check(), ErrStandby) {
		if l.missed.IsZero() {
			l.missed = time.Now()
		}
		if l.lasts == 0 && l.traced(ctx) {
			l.lasts = time.Duration(l.duration)
		}
		if time.Since(l.missed) < l.lasts {
			return errors.New("the Lease was deleted, and has not run out yet")
		}
	}
	return l.renew(func() error { return l.Interface.Create(ctx, record) })
}

// Update takes, renews or gives up the Lease.
func (l *Lock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	if record.HolderIdentity != "" {
		return l.renew(func() error { return l.Interface.Update(ctx, record) })
	}
	l.mu.Lock()
	free := l.check() == nil && l.resigned
	l.mu.Unlock()
	if !free {
		return errors.New("the Lease is left to run out")
	}
	l.End("it has stopped")
	return l.Interface.Update(ctx, record)
}

func (l *Lock) renew(write func() error) error {
	deadline := time.Now().Add(l.duration.Tenure())
	if err := l.Err(); err != nil {
		return err
	}
	if err := write(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		// An answer that comes after the old deadline is too late.
		if err := l.check(); err != nil {
			return err
		}
		l.timer.Stop()
	}
	l.deadline, l.timer = deadline, time.AfterFunc(time.Until(deadline), func() { _ = l.Check() })
	return l.check()
}
