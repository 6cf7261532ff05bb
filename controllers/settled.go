package controllers

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
)

// recordSettled puts a loop's last report in the Deviations, if that has settled
// a rejection or an edit. Only the loop knows of those, and the next owner would
// carry them out again. All else it finds for itself.
//
// It uses neither the cache nor the notes, so it may run beside a pass.
func (r *targetReconciler) recordSettled(ctx context.Context, key client.ObjectKey) error {
	p := &pass{targetReconciler: r, key: key, notes: &notes{}, report: r.data.Report(dataserver.ID(key))}
	plan := p.plan()
	if plan == nil || plan.Lost || len(plan.Settled) == 0 {
		return nil
	}
	p.input = p.report.Input
	var errs []error
	for i, fact := range p.input.Configs {
		if out := &plan.Outcomes[i]; fact.Deviation != nil && !out.Checking {
			errs = append(errs, retry.RetryOnConflict(retry.DefaultRetry, func() error { return p.recordOutcome(ctx, fact, out) }))
		}
	}
	return errors.Join(errs...)
}

func (p *pass) recordOutcome(ctx context.Context, fact deviation.Config, out *deviation.Outcome) error {
	var (
		c v1alpha1.Config
		d v1alpha1.Deviation
	)
	key := client.ObjectKey{Namespace: p.key.Namespace, Name: fact.Name}
	if found, err := find(ctx, p.live, key, &d); !found || d.Spec.TargetName != p.key.Name {
		return err
	}
	if found, err := find(ctx, p.live, key, &c); !found || string(c.UID) != fact.UID || c.DeletionTimestamp != nil {
		return err
	}
	p.deviations = map[string]*v1alpha1.Deviation{d.Name: &d}
	return p.reportDeviation(ctx, &c, out)
}

// recordAllSettled does that for every loop, and returns the first error.
func (r *targetReconciler) recordAllSettled(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(targetWorkers)
	for _, id := range r.data.IDs() {
		group.Go(func() error { return r.recordSettled(ctx, client.ObjectKey(id)) })
	}
	return group.Wait()
}
