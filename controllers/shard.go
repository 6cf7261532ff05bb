package controllers

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/internal/lease"
)

// A shard is the part of the Targets that one leader serves.
//
// A Target's label says which shard should serve it, and its status.lease which
// one does. A shard serves a Target only while both name it. It clears
// status.lease once it has stopped, and replaces another's only when that Lease
// has run out. Each of those writes carries the version that was read.
type shard struct {
	name string // empty for the default shard

	// claim is what it writes in status.lease. It is empty if there is no election.
	claim string

	leaseOf  func(shard string) client.ObjectKey
	duration lease.Duration
	leases   *lease.Observer
}

func newShard(live client.Reader, o Options) shard {
	d := o.Election.duration()
	s := shard{name: o.Shard, leaseOf: o.leaseOf, duration: d, leases: lease.NewObserver(live, d)}
	if o.Election.Enabled {
		s.claim = o.leaseOf(o.Shard).String()
	}
	return s
}

func shardOf(t *v1alpha1.Target) string { return t.Labels[v1alpha1.LabelShard] }

func describeShard(name string) string {
	if name == "" {
		return "the default shard"
	}
	return "shard " + name
}

func claimedLease(t *v1alpha1.Target) client.ObjectKey {
	namespace, name, _ := strings.Cut(t.Status.Lease, "/")
	return client.ObjectKey{Namespace: namespace, Name: name}
}

// route reports whether this shard serves a Target, which may be nil. If it does
// not, route takes the next step of a move, and may say when to look again.
func (r *targetReconciler) route(ctx context.Context, key client.ObjectKey, t *v1alpha1.Target) (serve bool, again time.Duration, err error) {
	if t == nil {
		serve, err = r.routeMissing(ctx, key)
		return serve, 0, err
	}
	wanted, held := shardOf(t) == r.shard.name, t.Status.Lease == r.shard.claim
	if done, err := r.stepDown(ctx, key, wanted, held); !done {
		return false, 0, err
	}
	switch {
	case wanted && held:
		err = r.confirmClaim(ctx, key, t)
		return err == nil, 0, err
	case wanted:
		again, err = r.takeUp(ctx, t)
	case held && r.shard.claim != "":
		err = r.setClaim(ctx, t, "", new(progressing("waiting for "+describeShard(shardOf(t))+" to take it up")))
	case r.shard.name == "":
		again, err = time.Duration(r.shard.duration), r.mind(ctx, key, t)
	}
	return false, again, err
}

// routeMissing leaves the objects of a Target that does not exist to the default shard.
func (r *targetReconciler) routeMissing(ctx context.Context, key client.ObjectKey) (serve bool, err error) {
	if r.forget(key); r.shard.claim == "" || r.shard.name != "" {
		return r.shard.name == "", nil
	}
	// Another shard, with a cache that is ahead, may be serving it already.
	found, err := find(ctx, r.live, key, &v1alpha1.Target{})
	if found {
		err = errBehind
	}
	return err == nil, err
}

// stepDown ends the loop of a Target that is no longer this shard's, or for a
// moment was not. It reports false until that loop has finished any write, and
// what it has settled is recorded.
func (r *targetReconciler) stepDown(ctx context.Context, key client.ObjectKey, wanted, held bool) (bool, error) {
	r.mu.Lock()
	n := r.notes[key]
	r.mu.Unlock()
	if n == nil || wanted && held && !n.leaving {
		return true, nil
	}
	if n.leaving = true; !r.data.Retire(dataserver.ID(key)) {
		return false, nil
	}
	// Without the claim, the Deviations are another's to write.
	if held {
		if err := r.recordSettled(ctx, key); err != nil {
			return false, err
		}
	}
	r.forget(key)
	return true, nil
}

// confirmClaim writes a Target's status before a leader first serves it. Another
// may have found the Lease free while this shard had no leader, and have taken
// the Target or be about to. Only one of the two writes can succeed.
//
// A write that changes nothing leaves the version as it is. So this one gives the
// term's data server, which is due anyway, or else clears it for the pass to put back.
func (r *targetReconciler) confirmClaim(ctx context.Context, key client.ObjectKey, t *v1alpha1.Target) error {
	n := r.notesOn(key, t)
	if n.claimed || r.shard.claim == "" {
		return nil
	}
	if s := &t.Status; s.DataServer == r.api.Address && s.DataServerKey == r.api.Key {
		s.DataServer, s.DataServerKey = "", ""
	} else {
		s.DataServer, s.DataServerKey = r.api.Address, r.api.Key
	}
	err := r.Status().Update(ctx, t)
	n.claimed = err == nil
	return err
}

// takeUp claims a Target, once no other shard can write to its device.
func (r *targetReconciler) takeUp(ctx context.Context, t *v1alpha1.Target) (again time.Duration, err error) {
	if t.Status.Lease != "" {
		seen, err := r.shard.leases.Glance(ctx, claimedLease(t))
		if err == nil && seen.RunOut() {
			// A leader that takes that Lease after this reading must write the Target too, in confirmClaim.
			seen, err = r.shard.leases.Look(ctx, claimedLease(t))
		}
		if apierrors.IsForbidden(err) {
			err = fmt.Errorf("the Target was last served under Lease %s; allow plumb to get that, or clear status.lease if its holder is gone: %w", t.Status.Lease, err)
		}
		if err != nil || !seen.RunOut() {
			return r.shard.duration.Retry(), err
		}
	}
	return 0, r.setClaim(ctx, t, r.shard.claim, nil)
}

func (r *targetReconciler) setClaim(ctx context.Context, t *v1alpha1.Target, claim string, st *state) error {
	status := *t.Status.DeepCopy()
	status.Lease, status.DataServer, status.DataServerKey = claim, "", ""
	if st != nil {
		setState(&status.Status, t.Generation, *st)
		status.SyncMode = ""
	}
	return setStatus(ctx, r.cluster, t, &t.Status, status)
}

// mind looks after a Target whose shard nobody runs: it says so, and lets it be deleted.
func (r *targetReconciler) mind(ctx context.Context, key client.ObjectKey, t *v1alpha1.Target) error {
	if t.Status.Lease != "" {
		if seen, err := r.shard.leases.Glance(ctx, claimedLease(t)); err != nil || !seen.Abandoned() {
			return err
		}
	}
	name := shardOf(t)
	if seen, err := r.shard.leases.Glance(ctx, r.shard.leaseOf(name)); err != nil || seen.Exists && !seen.Abandoned() {
		return err
	}
	defer r.forget(key)
	p, err := r.gather(ctx, key, t)
	if err != nil {
		return err
	}
	switch doom, err := p.doom(ctx); {
	case err != nil:
		return err
	case doom != spared:
		return p.letGo(ctx, doom)
	}
	p.unlinked = &state{retrying, v1alpha1.ReasonShardNotRunning, fmt.Sprintf(
		"nobody runs shard %s; start plumb serve --shard %[1]s, or change the label %s", name, v1alpha1.LabelShard)}
	errs := []error{p.reportTarget(ctx)}
	for _, c := range p.configs {
		errs = append(errs, p.reportConfig(ctx, c))
	}
	return errors.Join(errs...)
}
