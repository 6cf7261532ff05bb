package controllers

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

const (
	// batching gathers the reports of a burst of changes into one pass.
	batching = 50 * time.Millisecond

	targetWorkers = 8
)

// The cache's indexes.
const (
	byTarget    = "spec.targetName"
	bySchema    = "spec.schemaName"
	bySecret    = "secrets"
	byConfigMap = "configMaps"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// A waker has a Target reconciled, from any goroutine and without blocking.
// Before the queue exists there is no need: every Target is about to be.
type waker struct{ queue atomic.Pointer[queue] }

func (w *waker) wake(target client.ObjectKey) {
	if q := w.queue.Load(); q != nil {
		(*q).AddAfter(reconcile.Request{NamespacedName: target}, batching)
	}
}

func watch(ctx context.Context, mgr manager.Manager, targets *targetReconciler, schemas *schemaReconciler, w *waker) error {
	indexer := mgr.GetFieldIndexer()
	err := errors.Join(
		indexer.IndexField(ctx, &v1alpha1.Config{}, byTarget, targetOf),
		indexer.IndexField(ctx, &v1alpha1.Deviation{}, byTarget, targetOf),
		indexer.IndexField(ctx, &v1alpha1.Target{}, bySchema, schemaOf),
		indexer.IndexField(ctx, &v1alpha1.Target{}, bySecret, secretsOf),
		indexer.IndexField(ctx, &v1alpha1.Config{}, bySecret, secretsOf),
		indexer.IndexField(ctx, &v1alpha1.Schema{}, byConfigMap, configMapsOf),
		indexer.IndexField(ctx, &v1alpha1.Schema{}, bySecret, gitSecretsOf),
	)
	if err != nil {
		return err
	}
	toTarget := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []reconcile.Request {
		return []reconcile.Request{request(o.GetNamespace(), targetOf(o)[0])}
	})
	retries := func() workqueue.TypedRateLimiter[reconcile.Request] {
		return workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, 30*time.Second)
	}
	return errors.Join(
		builder.ControllerManagedBy(mgr).
			For(&v1alpha1.Target{}).
			Watches(&v1alpha1.Config{}, toTarget).
			Watches(&v1alpha1.Deviation{}, toTarget).
			Watches(&v1alpha1.Schema{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []reconcile.Request {
				return targets.targetsBy(ctx, bySchema, client.ObjectKeyFromObject(o))
			})).
			WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(targets.usersOfSecret)).
			WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
				w.queue.Store(&q)
				return nil
			})).
			WithOptions(controller.Options{MaxConcurrentReconciles: targetWorkers, RateLimiter: retries()}).
			Complete(targets),
		builder.ControllerManagedBy(mgr).
			For(&v1alpha1.Schema{}).
			Watches(&v1alpha1.Target{}, handler.EnqueueRequestsFromMapFunc(schemas.neededBy), builder.WithPredicates(
				predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.LabelChangedPredicate{}))).
			WatchesMetadata(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(schemas.schemasBy(byConfigMap))).
			WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(schemas.schemasBy(bySecret))).
			WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
				schemas.git.changed.queue.Store(&q)
				return nil
			})).
			WithOptions(controller.Options{MaxConcurrentReconciles: 2, RateLimiter: retries()}).
			Complete(schemas),
	)
}

func request(namespace, name string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: name}}
}

func targetOf(o client.Object) []string {
	if c, ok := o.(*v1alpha1.Config); ok {
		return []string{c.Spec.TargetName}
	}
	return []string{o.(*v1alpha1.Deviation).Spec.TargetName}
}

func schemaOf(o client.Object) []string { return []string{o.(*v1alpha1.Target).Spec.SchemaName} }

// secretsOf returns the Secrets whose changes matter to a Target or a Config.
func secretsOf(o client.Object) []string {
	if t, ok := o.(*v1alpha1.Target); ok {
		return append(linkSecrets(t), headName(t.Name))
	}
	var names []string
	for _, item := range o.(*v1alpha1.Config).Spec.Config {
		if item.ValueFrom != nil {
			names = append(names, item.ValueFrom.SecretKeyRef.Name)
		}
	}
	if c := o.(*v1alpha1.Config); c.Spec.SecretsDigest != "" {
		names = append(names, setKeyName(c.Labels[v1alpha1.LabelSet]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func linkSecrets(t *v1alpha1.Target) (names []string) {
	for _, ref := range t.Spec.CredentialsRefs {
		names = append(names, ref.Name)
	}
	if t.Spec.TrustRef != nil {
		names = append(names, t.Spec.TrustRef.Name)
	}
	return names
}

func configMapsOf(o client.Object) (names []string) {
	for _, s := range o.(*v1alpha1.Schema).Spec.Sources {
		if s.ConfigMap != nil {
			names = append(names, s.ConfigMap.Name)
		}
	}
	return names
}

// targetsBy returns the Targets that refer to an object. An indexed read of a
// cache that has started cannot fail.
func (k cluster) targetsBy(ctx context.Context, index string, key client.ObjectKey) (requests []reconcile.Request) {
	var list v1alpha1.TargetList
	_ = k.List(ctx, &list, client.InNamespace(key.Namespace), client.MatchingFields{index: key.Name}, client.UnsafeDisableDeepCopy)
	for i := range list.Items {
		requests = append(requests, request(key.Namespace, list.Items[i].Name))
	}
	return requests
}

func (k cluster) usersOfSecret(ctx context.Context, o client.Object) []reconcile.Request {
	requests := k.targetsBy(ctx, bySecret, client.ObjectKeyFromObject(o))
	var list v1alpha1.ConfigList
	_ = k.List(ctx, &list, client.InNamespace(o.GetNamespace()), client.MatchingFields{bySecret: o.GetName()}, client.UnsafeDisableDeepCopy)
	for i := range list.Items {
		requests = append(requests, request(o.GetNamespace(), list.Items[i].Spec.TargetName))
	}
	return requests
}

// schemasBy returns a function that finds the Schemas which refer to an object.
func (k cluster) schemasBy(index string) handler.MapFunc {
	return func(ctx context.Context, o client.Object) (requests []reconcile.Request) {
		var list v1alpha1.SchemaList
		_ = k.List(ctx, &list, client.InNamespace(o.GetNamespace()), client.MatchingFields{index: o.GetName()})
		for i := range list.Items {
			requests = append(requests, request(o.GetNamespace(), list.Items[i].Name))
		}
		return requests
	}
}
