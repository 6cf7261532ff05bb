package controllers

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A cluster is the operator's access to Kubernetes. The Client reads from a
// cache, which may be behind; live does not.
type cluster struct {
	client.Client
	live   client.Reader
	events events.EventRecorder
}

// find reads an object, and reports whether it exists.
func find(ctx context.Context, from client.Reader, key client.ObjectKey, o client.Object) (bool, error) {
	err := from.Get(ctx, key, o)
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return false, nil
	}
	return err == nil, err
}

// version returns the cached resourceVersion of a Secret or ConfigMap, or "" if there is none.
func (k cluster) version(ctx context.Context, kind string, key client.ObjectKey) (string, error) {
	var m metav1.PartialObjectMetadata
	m.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
	_, err := find(ctx, k, key, &m)
	return m.ResourceVersion, err
}

// setFinalizer adds or removes a finalizer, and updates o. It patches, so that
// nothing that a user wrote is sent back, and only the version that was read.
func (k cluster) setFinalizer(ctx context.Context, o client.Object, finalizer string, wanted bool) error {
	finalizers := o.GetFinalizers()
	if slices.Contains(finalizers, finalizer) == wanted {
		return nil
	}
	finalizers = slices.DeleteFunc(slices.Clone(finalizers), func(f string) bool { return f == finalizer })
	if wanted {
		finalizers = append(finalizers, finalizer)
	}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": o.GetResourceVersion(), "finalizers": finalizers}})
	if err != nil {
		return err
	}
	if err = k.Patch(ctx, o, client.RawPatch(types.MergePatchType, patch)); !wanted {
		return client.IgnoreNotFound(err)
	}
	return err
}

// setStatus stores status as the status of o, which current points into, unless it is that already.
func setStatus[S any](ctx context.Context, k cluster, o client.Object, current *S, status S) error {
	if sameJSON(*current, status) {
		return nil
	}
	*current = status
	return client.IgnoreNotFound(k.Status().Update(ctx, o))
}

// asStored returns a time as the API server would give it back, which lets sameJSON take its short way.
func asStored(t time.Time) *metav1.Time { return new(metav1.Unix(t.Unix(), 0)) }

// sameJSON compares as the API server would, which respells untyped values and cuts times.
func sameJSON(a, b any) bool {
	if reflect.DeepEqual(a, b) {
		return true
	}
	var values [2]any
	for i, v := range []any{a, b} {
		if data, err := json.Marshal(v); err != nil || json.Unmarshal(data, &values[i]) != nil {
			return false
		}
	}
	return reflect.DeepEqual(values[0], values[1])
}
