package controllers

import (
	"context"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// setBatching gathers the changes of many Targets into one pass over their sets.
const setBatching = 200 * time.Millisecond

// gathering returns how long news of an object waits for a pass over a set. A pass goes
// over every Target, so at a fixed pace a rollout would cost the square of their number.
func gathering(news client.Object, set *v1alpha1.ConfigSet) time.Duration {
	if _, isSet := news.(*v1alpha1.ConfigSet); isSet {
		return setBatching
	}
	return max(setBatching, time.Duration(min(set.Status.Targets, maxMembers))*time.Millisecond)
}

// watchSets runs the ConfigSets. The cache must hold every Target and Config whole.
func watchSets(mgr manager.Manager, k cluster, audit *auditor, others *rivals) error {
	var w waker
	r := newSetReconciler(k, audit, w.wake)

	// Sets wait for each other, so news is for every set of the namespace.
	wakeAll := func(ctx context.Context, o client.Object, q queue) {
		if _, isLedger := o.GetLabels()[v1alpha1.LabelTarget]; isLedger {
			return
		}
		var list v1alpha1.ConfigSetList
		_ = k.List(ctx, &list, client.InNamespace(o.GetNamespace()), client.UnsafeDisableDeepCopy)
		for i := range list.Items {
			q.AddAfter(request(o.GetNamespace(), list.Items[i].Name), gathering(o, &list.Items[i]))
		}
	}
	all := handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { wakeAll(ctx, e.Object, q) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { wakeAll(ctx, e.Object, q) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			if newsForSets(e.ObjectOld, e.ObjectNew) {
				wakeAll(ctx, e.ObjectNew, q)
			}
		},
	}
	own := handler.Funcs{
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) {
			q.Add(request(e.Object.GetNamespace(), e.Object.GetName()))
		},
	}
	return builder.ControllerManagedBy(mgr).
		Named("configset").
		Watches(&v1alpha1.ConfigSet{}, own).
		Watches(&v1alpha1.ConfigSet{}, all).
		Watches(&v1alpha1.Target{}, all).
		Watches(&v1alpha1.Config{}, all).
		WatchesMetadata(&corev1.Secret{}, all).
		WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
			w.queue.Store(&q)
			return nil
		})).
		WithOptions(controller.Options{RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](setBatching, 30*time.Second)}).
		Complete(others.guard(r))
}

// newsForSets leaves out the changes of status that drift makes all the time.
func newsForSets(before, after client.Object) bool {
	if before.GetGeneration() != after.GetGeneration() || before.GetUID() != after.GetUID() ||
		!maps.Equal(before.GetLabels(), after.GetLabels()) || !maps.Equal(before.GetAnnotations(), after.GetAnnotations()) {
		return true
	}
	switch after := after.(type) {
	case *v1alpha1.Target:
		return readyOf(after.Generation, before.(*v1alpha1.Target).Status.Status) != readyOf(after.Generation, after.Status.Status)
	case *v1alpha1.Config:
		return setOf(after) != "" && readyOf(after.Generation, before.(*v1alpha1.Config).Status.Status) != readyOf(after.Generation, after.Status.Status)
	case *v1alpha1.ConfigSet:
		return false
	default:
		return true
	}
}
