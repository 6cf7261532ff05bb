package controllers

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// rivals finds another install of plumb, with Leases of its own, that serves
// the same namespace. A ConfigSet has no claim, so the Targets' must tell.
// It belongs to the sets' one worker.
type rivals struct {
	shard  shard
	log    *slog.Logger
	warned map[string]bool // by Lease
}

// guard has the sets of a namespace stand back while a rival holds one of its Targets.
// They get no status then, since that is the rival's to write.
func (v *rivals) guard(sets *setReconciler) reconcile.Func {
	v.warned = map[string]bool{}
	return func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
		rival, err := v.find(ctx, sets, req.Namespace)
		if err == nil && rival == "" {
			return sets.Reconcile(ctx, req)
		}
		delete(sets.notes, req.NamespacedName)
		if rival != "" && !v.warned[rival] {
			v.warned[rival] = true
			v.log.Warn("ConfigSets wait while another install of plumb holds Targets of their namespace; stop one of the two", "namespace", req.Namespace, "lease", rival)
		}
		return finish(reconcile.Result{RequeueAfter: v.shard.duration.Retry()}, err)
	}
}

// find returns a rival's Lease that has not run out, or "".
func (v *rivals) find(ctx context.Context, cache client.Reader, namespace string) (string, error) {
	if v.shard.claim == "" {
		return "", nil
	}
	var list v1alpha1.TargetList
	if err := cache.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return "", err
	}
	own := installOf(v.shard.leaseOf(""))
	for i := range list.Items {
		t := &list.Items[i]
		if t.Status.Lease == "" || installOf(claimedLease(t)) == own {
			continue
		}
		if seen, err := v.shard.leases.Glance(ctx, claimedLease(t)); err != nil {
			return "", fmt.Errorf("cannot tell whether Target %s is still served under Lease %s: %w", t.Name, t.Status.Lease, err)
		} else if !seen.RunOut() {
			return t.Status.Lease, nil
		}
	}
	return "", nil
}

// installOf returns what the Leases of all shards of one install have in common:
// their namespace, and the one that is served.
func installOf(lease client.ObjectKey) [2]string {
	_, served, _ := strings.Cut(lease.Name, ".")
	return [2]string{lease.Namespace, served}
}
