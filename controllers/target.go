package controllers

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/lease"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/live"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/targets"
	"github.com/plumb-net/plumb/targets/netconf"
)

// A targetReconciler serves a Target with its Configs and Deviations.
type targetReconciler struct {
	cluster
	revertive bool
	shard     shard
	schemas   *schemaReconciler
	data      *dataserver.Server
	audit     *auditor
	api       *live.Server // nil until it is served

	mu    sync.Mutex
	notes map[client.ObjectKey]*notes
}

func newTargetReconciler(k cluster, o Options, schemas *schemaReconciler, dial targets.Dialer, wake func(client.ObjectKey)) *targetReconciler {
	r := &targetReconciler{
		cluster: k, revertive: o.Revertive, schemas: schemas, shard: newShard(k.live, o),
		audit: newAuditor(k, o.Audit), notes: map[client.ObjectKey]*notes{},
	}
	var rush rush
	r.data = dataserver.New(dataserver.Options{
		Dial:     dial,
		Download: netconf.NewLibrary().Download,
		Store:    func(id dataserver.ID) ledger.Store { return ledgerStore{k, client.ObjectKey(id)} },
		Reported: func(id dataserver.ID) {
			r.audit.journal.Changed(id)
			rush.after(func() { wake(client.ObjectKey(id)) })
		},
		Wrote: func(id dataserver.ID, edits []deviation.Edit) {
			if slices.ContainsFunc(edits, func(e deviation.Edit) bool { return e.Cause.Reverts() }) {
				rush.reverted(id)
			}
			r.audit.wrote(id, edits)
		},
		Permit: o.permit(),
		Sent:   measureWrite,
		Log:    o.Log,
	})
	return r
}

// A pass is one reconciliation of one Target.
type pass struct {
	*targetReconciler
	key   client.ObjectKey
	notes *notes

	target     *v1alpha1.Target               // nil if there is none
	configs    []*v1alpha1.Config             // sorted by name
	deviations map[string]*v1alpha1.Deviation // by name

	// input is nil while the Schema is being compiled, and unlinked is set if it has no link.
	input    *dataserver.Input
	unlinked *state
	badSkip  []*path.Error

	// report is nil unless there is one for the current link.
	report *dataserver.Report
}

func (r *targetReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	r.audit.sendEvents(dataserver.ID(req.NamespacedName))
	t := &v1alpha1.Target{}
	if found, err := find(ctx, r, req.NamespacedName, t); err != nil {
		return reconcile.Result{}, err
	} else if !found {
		t = nil
	}
	if serve, again, err := r.route(ctx, req.NamespacedName, t); !serve {
		return finish(reconcile.Result{RequeueAfter: again}, err)
	}
	r.restrain(req.NamespacedName, t)
	p, err := r.gather(ctx, req.NamespacedName, t)
	if err != nil {
		return finish(reconcile.Result{}, err)
	}
	switch doom, err := p.doom(ctx); {
	case err != nil:
		return finish(reconcile.Result{}, err)
	case doom != spared:
		return finish(reconcile.Result{}, p.letGo(ctx, doom))
	}
	if err := p.hold(ctx); err != nil {
		return finish(reconcile.Result{}, err)
	}
	if err := p.handOver(ctx); err != nil {
		return finish(reconcile.Result{}, err)
	}
	errs := []error{p.reportTarget(ctx)}
	for _, c := range p.configs {
		errs = append(errs, p.reportConfig(ctx, c))
	}
	errs = append(errs, p.reportUnmanaged(ctx), p.sweepDeviations(ctx))
	p.count()

	var result reconcile.Result
	if p.input != nil {
		result.RequeueAfter = max(time.Until(p.input.Target.HoldUntil), 0)
	}
	return finish(result, errs...)
}

// finish does not count it as an error that the cache was behind. The change
// that it missed brings another pass, and a timer makes sure of it.
func finish(result reconcile.Result, errs ...error) (reconcile.Result, error) {
	behind := false
	errs = slices.DeleteFunc(errs, func(err error) bool {
		stale := isBehind(err)
		behind = behind || stale
		return stale || errors.Is(err, context.Canceled) || errors.Is(err, lease.ErrLost)
	})
	if err := errors.Join(errs...); err != nil {
		return reconcile.Result{}, err
	}
	if behind {
		result.RequeueAfter = time.Second
	}
	return result, nil
}

func isBehind(err error) bool {
	return errors.Is(err, errBehind) || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}

func (r *targetReconciler) gather(ctx context.Context, key client.ObjectKey, t *v1alpha1.Target) (*pass, error) {
	p := &pass{targetReconciler: r, key: key, target: t, deviations: map[string]*v1alpha1.Deviation{}}
	var (
		configs    v1alpha1.ConfigList
		deviations v1alpha1.DeviationList
	)
	own := []client.ListOption{client.InNamespace(key.Namespace), client.MatchingFields{byTarget: key.Name}}
	if err := errors.Join(r.List(ctx, &configs, append(own, client.UnsafeDisableDeepCopy)...), r.List(ctx, &deviations, own...)); err != nil {
		return nil, err
	}
	for _, c := range configs.Items {
		p.configs = append(p.configs, copyAroundValues(c))
	}
	slices.SortFunc(p.configs, func(a, b *v1alpha1.Config) int { return strings.Compare(a.Name, b.Name) })
	for i, d := range deviations.Items {
		p.deviations[d.Name] = &deviations.Items[i]
	}
	p.notes = r.notesOn(key, p.target)
	return p, p.fill(ctx)
}

// copyAroundValues is DeepCopy, but shares the bytes of the values. They are most of a Config, and are only ever replaced.
func copyAroundValues(c v1alpha1.Config) *v1alpha1.Config {
	items := slices.Clone(c.Spec.Config)
	for i, item := range items {
		if item.Value != nil {
			items[i].Value = new(*item.Value)
		}
		items[i].ValueFrom = item.ValueFrom.DeepCopy()
	}
	c.Spec.Config = nil
	own := c.DeepCopy()
	own.Spec.Config = items
	return own
}

func (p *pass) config(name string) *v1alpha1.Config {
	i, ok := slices.BinarySearchFunc(p.configs, name, func(c *v1alpha1.Config, name string) int { return strings.Compare(c.Name, name) })
	if !ok {
		return nil
	}
	return p.configs[i]
}

// hold puts on the finalizers. A Config is applied only once it has its own, or
// its deletion could go unseen.
func (p *pass) hold(ctx context.Context) error {
	if err := p.setFinalizer(ctx, p.target, v1alpha1.FinalizerLedger, true); err != nil {
		return err
	}
	for _, c := range p.configs {
		if c.DeletionTimestamp != nil {
			continue
		}
		if err := p.setFinalizer(ctx, c, v1alpha1.FinalizerRelease, true); err != nil {
			return err
		}
	}
	return nil
}
