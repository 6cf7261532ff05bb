package lease_test

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/internal/lease"
)

const (
	duration = lease.Duration(15 * time.Second)
	tenure   = 10 * time.Second
)

type record = resourcelock.LeaderElectionRecord

var mine, theirs, nobodys = record{HolderIdentity: "me", LeaseDurationSeconds: 15}, record{HolderIdentity: "other", LeaseDurationSeconds: 30}, record{}

// A store holds one Lease.
type store struct {
	resourcelock.Interface
	record  *record
	version int
	delay   time.Duration // of the answer to a write
	traced  bool          // something else shows that the Lease has existed
}

func (*store) Identity() string { return "me" }

func (s *store) Get(context.Context) (*record, []byte, error) {
	if s.record == nil {
		return nil, nil, apierrors.NewNotFound(coordinationv1.Resource("leases"), "plumb")
	}
	return s.record, nil, nil
}

func (s *store) Create(ctx context.Context, r record) error { return s.Update(ctx, r) }

func (s *store) Update(_ context.Context, r record) error {
	s.put(r)
	time.Sleep(s.delay)
	return nil
}

func (s *store) put(r record) { s.record, s.version = &r, s.version+1 }

type reader struct {
	client.Reader
	store *store
}

func (r reader) Get(ctx context.Context, _ client.ObjectKey, o client.Object, _ ...client.GetOption) error {
	found, _, err := r.store.Get(ctx)
	if l := o.(*coordinationv1.Lease); err == nil {
		l.ResourceVersion, l.Spec = strconv.Itoa(r.store.version), resourcelock.LeaderElectionRecordToLeaseSpec(found)
	}
	return err
}

func want(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// wantCreatedAfter tries for a missing Lease each second, as an elector would.
func wantCreatedAfter(t *testing.T, l *lease.Lock, wait time.Duration) {
	t.Helper()
	start := time.Now()
	for ; time.Since(start) <= wait; time.Sleep(time.Second) {
		if _, _, _ = l.Get(t.Context()); l.Create(t.Context(), mine) == nil {
			break
		}
	}
	if took := time.Since(start); took != wait {
		t.Errorf("it tried for %v, want %v", took, wait)
	}
}

func TestLock(t *testing.T) {
	for name, test := range map[string]func(*testing.T, *lease.Lock, *store){
		"a tenure counts from the request, and ends the term": func(t *testing.T, l *lease.Lock, s *store) {
			want(t, l.Check(), lease.ErrStandby)
			s.delay = 3 * time.Second
			start := time.Now()
			want(t, l.Create(t.Context(), mine), nil)
			want(t, l.Check(), nil)
			if <-l.Done(); time.Since(start) != tenure {
				t.Errorf("the term lasted %v", time.Since(start))
			}
			want(t, l.Update(t.Context(), mine), lease.ErrLost)
			if want(t, l.Check(), lease.ErrLost); s.version != 1 {
				t.Error("a term that had ended renewed the Lease")
			}
		},
		"renewals keep it, until an answer is late": func(t *testing.T, l *lease.Lock, s *store) {
			for range 5 {
				want(t, l.Update(t.Context(), mine), nil)
				time.Sleep(tenure - time.Second)
				want(t, l.Check(), nil)
			}
			s.delay = 2 * time.Second
			want(t, l.Update(t.Context(), mine), lease.ErrLost)
		},
		"another holder ends it at once, and keeps the Lease": func(t *testing.T, l *lease.Lock, s *store) {
			want(t, l.Create(t.Context(), mine), nil)
			s.put(theirs)
			_, _, _ = l.Get(t.Context())
			want(t, l.Check(), lease.ErrLost)
			if l.Resign(); l.Update(t.Context(), nobodys) == nil || s.record.HolderIdentity != "other" {
				t.Error("it gave up another's Lease")
			}
		},
		"it is given up only after the writes have stopped": func(t *testing.T, l *lease.Lock, s *store) {
			want(t, l.Create(t.Context(), mine), nil)
			if l.Update(t.Context(), nobodys) == nil || s.record.HolderIdentity != "me" {
				t.Error("it was given up too soon")
			}
			l.Resign()
			want(t, l.Update(t.Context(), nobodys), nil)
			want(t, l.Check(), lease.ErrLost)
		},
		"a deleted Lease must run out too": func(t *testing.T, l *lease.Lock, s *store) {
			s.put(theirs)
			_, _, _ = l.Get(t.Context())
			time.Sleep(4 * time.Second)
			s.record = nil
			wantCreatedAfter(t, l, 30*time.Second)
		},
		"and so must one that this term never saw": func(t *testing.T, l *lease.Lock, s *store) {
			s.traced = true
			wantCreatedAfter(t, l, time.Duration(duration))
		},
		"a first install does not wait, nor does the holder": func(t *testing.T, l *lease.Lock, s *store) {
			wantCreatedAfter(t, l, 0)
			_, _, _ = l.Get(t.Context())
			s.record, s.traced = nil, true
			wantCreatedAfter(t, l, 0)
		},
		"a standby that was out of touch starts over": func(t *testing.T, l *lease.Lock, s *store) {
			s.put(theirs)
			_, _, _ = l.Get(t.Context())
			time.Sleep(time.Minute)
			if _, _, _ = l.Get(t.Context()); l.Err() == nil || l.Update(t.Context(), mine) == nil {
				t.Error("it took over")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &store{}
				test(t, lease.NewLock(s, duration, func(context.Context) bool { return s.traced }), s)
			})
		})
	}
}

func TestObserverWaitsByItsOwnClockForTheHoldersDuration(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &store{}
		o := lease.NewObserver(reader{store: s}, duration)
		for i, step := range []struct {
			change            func()
			wait              time.Duration
			runOut, abandoned bool
		}{
			{change: func() { s.put(theirs) }},
			{wait: 30 * time.Second},
			{wait: time.Second, runOut: true},
			{wait: 30 * time.Second, runOut: true, abandoned: true},
			{change: func() { s.put(theirs) }},
			{change: func() { s.record = nil }},
			{wait: 30 * time.Second},
			{wait: time.Second, runOut: true},
			{change: func() { s.put(nobodys) }, runOut: true},
		} {
			if time.Sleep(step.wait); step.change != nil {
				step.change()
			}
			seen, err := o.Look(t.Context(), client.ObjectKey{})
			if err != nil || seen.RunOut() != step.runOut || seen.Abandoned() != step.abandoned {
				t.Errorf("step %d: %+v, %v", i, seen, err)
			}
		}
	})
}
