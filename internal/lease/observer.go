package lease

import (
	"context"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Sighting is how a Lease stood when it was read.
type Sighting struct {
	Exists, Held bool

	// Still is how long, at least, it had not changed. Duration is how long it lasts.
	Still, Duration time.Duration
}

// RunOut reports whether nobody could write under the Lease. The holder of one
// that was deleted is given its time too.
func (s Sighting) RunOut() bool { return s.Exists && !s.Held || s.Still > s.Duration }

// Abandoned reports whether a standby has had time to take the Lease, and none has.
func (s Sighting) Abandoned() bool { return s.Still > 2*s.Duration }

// An Observer follows the Leases of others.
type Observer struct {
	live     client.Reader
	duration Duration

	mu   sync.Mutex
	seen map[client.ObjectKey]observation
}

type observation struct {
	Sighting
	version     string
	first, last time.Time // when that version was read
}

// NewObserver returns an Observer that reads past any cache. It takes a Lease
// that does not say how long it lasts to last for d.
func NewObserver(live client.Reader, d Duration) *Observer {
	return &Observer{live: live, duration: d, seen: map[client.ObjectKey]observation{}}
}

// Glance is Look, but may answer from a recent reading.
func (o *Observer) Glance(ctx context.Context, key client.ObjectKey) (Sighting, error) {
	o.mu.Lock()
	seen, ok := o.seen[key]
	o.mu.Unlock()
	if ok && time.Since(seen.last) < o.duration.Retry() {
		return seen.Sighting, nil
	}
	return o.Look(ctx, key)
}

// Look reads a Lease.
func (o *Observer) Look(ctx context.Context, key client.ObjectKey) (Sighting, error) {
	var l coordinationv1.Lease
	asked := time.Now()
	err := o.live.Get(ctx, key, &l)
	if client.IgnoreNotFound(err) != nil {
		return Sighting{}, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	seen, ok := o.seen[key]
	if seen.last = time.Now(); !ok || seen.version != l.ResourceVersion {
		seen.version, seen.first = l.ResourceVersion, seen.last
	}
	seen.Exists, seen.Still = err == nil, max(asked.Sub(seen.first), 0)
	seen.Held = l.Spec.HolderIdentity != nil && *l.Spec.HolderIdentity != ""
	if seen.Held && l.Spec.LeaseDurationSeconds != nil {
		seen.Duration = time.Duration(*l.Spec.LeaseDurationSeconds) * time.Second
	} else {
		seen.Duration = max(seen.Duration, time.Duration(o.duration))
	}
	o.seen[key] = seen
	return seen.Sighting, nil
}
