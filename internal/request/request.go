// Package request stores what a user asks of the operator, from the command line
// or the dashboard: a rejection, a hold, or a turn in a rollout. Each is one write with
// the user's own client, so RBAC governs it. Nothing here waits for the answer.
//
// It keeps no state, and is safe for concurrent use.
package request

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// Get reads an object of type T. It returns nil if there is none.
func Get[T any](ctx context.Context, objects dynamic.ResourceInterface, name string) (*T, error) {
	found, err := objects.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	object := new(T)
	return object, runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, object)
}

// Annotate sets annotations, or removes those that are nil. It fails if another
// object has taken the name.
func Annotate(ctx context.Context, objects dynamic.ResourceInterface, name string, uid types.UID, annotations map[string]any) error {
	return patch(ctx, objects, name, map[string]any{"metadata": map[string]any{"uid": uid, "annotations": annotations}})
}

func patch(ctx context.Context, objects dynamic.ResourceInterface, name string, merge map[string]any) error {
	body, err := json.Marshal(merge)
	if err == nil {
		_, err = objects.Patch(ctx, name, types.MergePatchType, body, metav1.PatchOptions{})
	}
	return err
}
