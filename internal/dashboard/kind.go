package dashboard

import (
	"context"
	"errors"
	"sync"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
)

// watchSeconds is how long one watch lasts. The API server checks rights only
// as a watch starts, so this is how long a viewer can outlast them.
const watchSeconds = 60

// A kind is a mirror's copy of the objects of type T. They are not to be changed.
type kind[T any] struct {
	informer cache.SharedIndexInformer
	changed  func(target types.NamespacedName)

	mu     sync.Mutex
	err    error
	failed chan struct{} // closed while err is set
}

// A kept is an object in a kind's cache.
type kept[T any] struct {
	metav1.ObjectMeta
	object *T
	target string
}

// follow copies objects until the context ends. slim drops from each what no
// page needs, and returns the name of the Target that it is about.
func follow[T any](ctx context.Context, objects dynamic.ResourceInterface, changed func(types.NamespacedName), slim func(*T) string) *kind[T] {
	k := &kind[T]{changed: changed, failed: make(chan struct{})}
	k.informer = cache.NewSharedIndexInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			list, err := objects.List(ctx, o)
			if err != nil {
				k.note(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			o.TimeoutSeconds = new(int64(watchSeconds))
			w, err := objects.Watch(ctx, o)
			k.note(err)
			return w, err
		},
	}, &unstructured.Unstructured{}, 0, nil)

	tell := func(object any) {
		var target types.NamespacedName
		if o, ok := object.(*kept[T]); ok {
			target = types.NamespacedName{Namespace: o.Namespace, Name: o.target}
		}
		changed(target)
	}
	// These fail only once the informer runs.
	_ = k.informer.SetTransform(func(object any) (any, error) { return keep(object, slim) })
	_, _ = k.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: tell, UpdateFunc: func(_, now any) { tell(now) }, DeleteFunc: tell})
	// A viewer's lack of rights is for the page to tell, and not for the operator's log.
	go k.informer.RunWithContext(logr.NewContext(ctx, logr.Discard()))
	return k
}

func keep[T any](object any, slim func(*T) string) (any, error) {
	u, ok := object.(*unstructured.Unstructured)
	if !ok {
		return object, nil
	}
	u.SetManagedFields(nil)
	unstructured.RemoveNestedField(u.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	o := &kept[T]{ObjectMeta: metav1.ObjectMeta{Namespace: u.GetNamespace(), Name: u.GetName(), ResourceVersion: u.GetResourceVersion()}, object: new(T)}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, o.object); err != nil {
		return nil, err
	}
	o.target = slim(o.object)
	return o, nil
}

// note records how a request went, but for the failures that an informer mends by asking in another way.
func (k *kind[T]) note(err error) {
	var answer apierrors.APIStatus
	if errors.As(err, &answer) && !isDenial(err) && !apierrors.IsNotFound(err) && !apierrors.IsServiceUnavailable(err) {
		return
	}
	k.mu.Lock()
	news := (err == nil) != (k.err == nil) || isDenial(err) != isDenial(k.err)
	switch {
	case k.err == nil && err != nil:
		close(k.failed)
	case k.err != nil && err == nil:
		k.failed = make(chan struct{})
	}
	k.err = err
	k.mu.Unlock()
	if news {
		k.changed(types.NamespacedName{})
	}
}

func (k *kind[T]) problem() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.err
}

// list returns the objects of one namespace, or of all, in no order. It returns
// none while the API server is away or refuses, rather than some that may be old.
func (k *kind[T]) list(ctx context.Context, namespace string) ([]*T, error) {
	for {
		k.mu.Lock()
		err, failed := k.err, k.failed
		k.mu.Unlock()
		if err != nil {
			return nil, err
		}
		if cache.IsDone(k.informer.HasSyncedChecker()) {
			break
		}
		select {
		case <-k.informer.HasSyncedChecker().Done():
		case <-failed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	var objects []*T
	for _, object := range k.informer.GetStore().List() {
		if o := object.(*kept[T]); namespace == "" || o.Namespace == namespace {
			objects = append(objects, o.object)
		}
	}
	return objects, nil
}

// get returns nil if the copy has no such object.
func (k *kind[T]) get(name types.NamespacedName) *T {
	if object, ok, _ := k.informer.GetStore().GetByKey(name.String()); ok {
		return object.(*kept[T]).object
	}
	return nil
}
