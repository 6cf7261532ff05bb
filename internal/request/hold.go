package request

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/dynamic"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// The bounds of a hold, which callers check and explain in their own terms.
const (
	MinHold       = time.Second
	MaxHoldReason = 1000 // bytes
)

// Hold has all drift on a Target accepted for a while, and returns until when.
// With a nil reason, a hold that is only made longer keeps the reason that it has.
func Hold(ctx context.Context, targets dynamic.ResourceInterface, t *v1alpha1.Target, duration time.Duration, reason *string) (time.Time, error) {
	until := time.Now().Add(duration).Add(time.Second - 1).UTC().Truncate(time.Second)
	annotations := map[string]any{v1alpha1.AnnotationHoldUntil: until.Format(time.RFC3339), v1alpha1.AnnotationHoldReason: nil}
	switch {
	case reason != nil && *reason != "":
		annotations[v1alpha1.AnnotationHoldReason] = *reason
	case reason == nil && meta.IsStatusConditionTrue(t.Status.Conditions, v1alpha1.ConditionHeld):
		delete(annotations, v1alpha1.AnnotationHoldReason)
	}
	return until, Annotate(ctx, targets, t.Name, t.UID, annotations)
}

// EndHold ends a Target's hold, which reverts what was accepted only under it.
func EndHold(ctx context.Context, targets dynamic.ResourceInterface, t *v1alpha1.Target) error {
	return Annotate(ctx, targets, t.Name, t.UID, map[string]any{v1alpha1.AnnotationHoldUntil: nil, v1alpha1.AnnotationHoldReason: nil})
}
