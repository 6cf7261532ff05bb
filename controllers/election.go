package controllers

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/lease"
)

const (
	// DefaultLeaseDuration is what Kubernetes' own controllers use.
	DefaultLeaseDuration = 15 * time.Second

	// stopGrace is how long a write under way may hold up a stop.
	stopGrace = 10 * time.Second

	// recordGrace is how much longer it may take to record what the writes have settled.
	recordGrace = 5 * time.Second
)

// The rights to create and update Leases are needed in one namespace only.
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get

// Election says how the replicas of a shard choose their leader.
type Election struct {
	// Enabled may be false only where one process serves all Targets.
	Enabled bool

	// Namespace holds the Leases of all shards. If empty, it is "default".
	Namespace string

	// Duration is how long a Lease lasts, in whole seconds. If zero, it is the default.
	Duration time.Duration
}

func (e Election) duration() lease.Duration {
	return lease.Duration(cmp.Or(e.Duration, DefaultLeaseDuration))
}

// leaseOf names the Lease of a shard. Neither a shard nor a namespace has a dot in its name.
func (o Options) leaseOf(shard string) client.ObjectKey {
	name := "plumb"
	if shard != "" {
		name += "-" + shard
	}
	if o.Namespace != "" {
		name += "." + o.Namespace
	}
	return client.ObjectKey{Namespace: cmp.Or(o.Election.Namespace, metav1.NamespaceDefault), Name: name}
}

// newIdentity names this process in a Lease. In a pod, the host's name is the pod's.
func newIdentity() string {
	host, _ := os.Hostname() // The rest is unique without it.
	return host + "_" + rand.Text()[:10]
}

// newLock begins a term, or returns nil if there is no election.
func newLock(cfg *rest.Config, o Options, identity string) (*lease.Lock, error) {
	if !o.Election.Enabled {
		return nil, nil
	}
	cfg, d, key := rest.CopyConfig(cfg), o.Election.duration(), o.leaseOf(o.Shard)
	cfg.Timeout = d.Tenure() / 2 // One request that hangs must not cost the Lease.
	leases, err := coordinationv1.NewForConfig(cfg)
	if err != nil {
		return nil, err
	}
	return lease.NewLock(&resourcelock.LeaseLock{
		LeaseMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Client:    signingLeases{leases.Leases(key.Namespace), o.own}, LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
	}, d, func(ctx context.Context) bool {
		scheme, err := newScheme()
		if err != nil {
			return true
		}
		live, err := client.New(cfg, client.Options{Scheme: scheme})
		return err != nil || o.mayHaveServed(ctx, live)
	}), nil
}

// mayHaveServed reports false only if no Target names this shard's Lease, as on a first install.
func (o Options) mayHaveServed(ctx context.Context, live client.Reader) bool {
	var list v1alpha1.TargetList
	err, claim := live.List(ctx, &list, client.InNamespace(o.Namespace)), o.leaseOf(o.Shard).String()
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return false // Without their CRD, there are no Targets.
	}
	return err != nil || slices.ContainsFunc(list.Items, func(t v1alpha1.Target) bool { return t.Status.Lease == claim })
}

// elect has a manager run its controllers, and change objects, only while it leads.
func (o Options) elect(cfg *rest.Config, m manager.Options) manager.Options {
	if o.lock == nil {
		return m
	}
	d := o.Election.duration()
	m.LeaderElection, m.LeaderElectionReleaseOnCancel = true, true
	m.LeaderElectionResourceLockInterface, m.LeaderElectionID = o.lock, o.leaseOf(o.Shard).Name
	m.LeaseDuration, m.RenewDeadline, m.RetryPeriod = new(time.Duration(d)), new(d.Tenure()), new(d.Retry())
	cfg.Wrap(func(next http.RoundTripper) http.RoundTripper { return leaderOnly{next, o.lock} })
	return m
}

// leaderOnly keeps a replica that was deposed from recording what it last saw.
type leaderOnly struct {
	next http.RoundTripper
	lock *lease.Lock
}

func (t leaderOnly) RoundTrip(req *http.Request) (*http.Response, error) {
	// A review of a token or of access stores nothing.
	review := strings.Contains(req.URL.Path, "/apis/authentication.k8s.io/") || strings.Contains(req.URL.Path, "/apis/authorization.k8s.io/")
	if req.Method != http.MethodGet && !review {
		if err := t.lock.Check(); err != nil {
			if req.Body != nil {
				req.Body.Close()
			}
			return nil, err
		}
	}
	return t.next.RoundTrip(req)
}

// permit returns what the devices' loops ask before they send anything, or nil.
func (o Options) permit() func() error {
	if o.lock == nil {
		return nil
	}
	return o.lock.Check
}

// runManager runs a manager until the context or the term ends. The loops stop
// first, since the manager gives up the Lease as it stops.
func runManager(ctx context.Context, mgr manager.Manager, targets *targetReconciler, o Options) error {
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	var lost <-chan struct{}
	if o.lock != nil {
		lost = o.lock.Done()
	}
	go func() {
		select {
		case <-lost:
			targets.data.Close()
			stop()
		case <-running.Done():
		}
	}()
	go func() {
		for elected := mgr.Elected(); ; elected = nil {
			select {
			case <-elected:
				if o.lock != nil {
					o.Log.Info("leading", "lease", o.lock.Describe(), "identity", o.lock.Identity())
				}
				continue
			case <-ctx.Done():
				drain(running, targets, o)
				stop()
			case <-running.Done():
			}
			return
		}
	}()
	return mgr.Start(running)
}

// drain lets the writes under way finish. One that is cut short may still land,
// so then the next leader must wait for the Lease to run out.
func drain(ctx context.Context, targets *targetReconciler, o Options) {
	writing, cancel := context.WithTimeout(ctx, stopGrace)
	defer cancel()
	finished := targets.data.Drain(writing)
	if !finished {
		o.Log.Warn("stopping with a write under way; whoever serves the device next reads what became of it")
	}
	for _, id := range targets.data.IDs() {
		targets.audit.sendEvents(id)
	}
	recording, cancel := context.WithTimeout(ctx, recordGrace)
	defer cancel()
	if err := targets.recordAllSettled(recording); err != nil {
		o.Log.Warn("stopping with a rejection that was carried out and is not recorded; if the change is made again before it is, it is reverted again", "cause", err)
	}
	switch {
	case o.lock == nil:
	case finished:
		o.lock.Resign()
	default:
		o.lock.End("it has stopped")
	}
	targets.data.Close()
}
