package request

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// maxRejectTries bounds the attempts on a Deviation that keeps changing.
const maxRejectTries = 10

// ErrChanged says that what was to be rejected is no longer what the user saw.
var ErrChanged = errors.New("changed meanwhile, so nothing was rejected; look at it again")

// Seen returns a mark of the entry at a path, which changes when the entry does.
func Seen(d *v1alpha1.Deviation, path string) string {
	entry, listed := d.Spec.Deviations[path]
	var hidden string
	if listed && entry.Value == nil && entry.Reason != v1alpha1.DeviationMissing {
		// A secret or a large value is not in the entry. Only its digest tells of a change.
		hidden = d.Annotations[v1alpha1.AnnotationRecorded]
	}
	text, _ := json.Marshal([]any{d.UID, path, entry, hidden}) // It was read from JSON.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// Reject rejects the entries at some paths as d shows them or, with no paths,
// the whole Deviation. It returns the version on which it did so.
func Reject(ctx context.Context, deviations dynamic.ResourceInterface, d *v1alpha1.Deviation, paths []string) (*v1alpha1.Deviation, error) {
	seen := d
	for range maxRejectTries {
		if err := rejectOnce(ctx, deviations, d, paths); !apierrors.IsConflict(err) {
			return d, err
		}
		var err error
		if d, err = Get[v1alpha1.Deviation](ctx, deviations, seen.Name); err != nil {
			return nil, err
		}
		if d == nil || d.UID != seen.UID || slices.ContainsFunc(paths, func(path string) bool { return Seen(d, path) != Seen(seen, path) }) {
			break
		}
	}
	return nil, fmt.Errorf("Deviation %s %w", seen.Name, ErrChanged)
}

func rejectOnce(ctx context.Context, deviations dynamic.ResourceInterface, d *v1alpha1.Deviation, paths []string) error {
	switch {
	case d.DeletionTimestamp != nil:
		return nil // All of it is rejected already.
	case d.Annotations[v1alpha1.AnnotationRecorded] == "" || !slices.Contains(d.Finalizers, v1alpha1.FinalizerReject):
		return fmt.Errorf("Deviation %s lacks the annotation or finalizer that plumb gave it, so a rejection would go unseen; "+
			"try again once the operator has recorded it anew", d.Name)
	case len(paths) == 0:
		return deviations.Delete(ctx, d.Name, metav1.DeleteOptions{
			Preconditions: &metav1.Preconditions{UID: &d.UID, ResourceVersion: &d.ResourceVersion},
		})
	}
	removals := map[string]any{}
	for _, path := range paths {
		removals[path] = nil
	}
	return patch(ctx, deviations, d.Name, map[string]any{
		"metadata": map[string]any{"resourceVersion": d.ResourceVersion},
		"spec":     map[string]any{"deviations": removals},
	})
}
