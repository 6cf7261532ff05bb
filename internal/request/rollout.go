package request

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
)

// A Steering gives the annotations to set on a ConfigSet, or as nil to remove.
// It is called again if the ConfigSet changes before the write.
type Steering func(*v1alpha1.ConfigSet) map[string]any

// Steer stores a request about a rollout. Answered tells when the status reflects it.
func Steer(ctx context.Context, sets dynamic.ResourceInterface, seen *v1alpha1.ConfigSet, steering Steering) error {
	backoff := retry.DefaultRetry
	// In a rollout the status changes often.
	backoff.Steps = 50
	return retry.RetryOnConflict(backoff, func() error {
		set, err := Get[v1alpha1.ConfigSet](ctx, sets, seen.Name)
		if err != nil {
			return err
		}
		if set == nil || set.UID != seen.UID {
			return fmt.Errorf("ConfigSet %s was deleted meanwhile", seen.Name)
		}
		annotations := steering(set)
		annotations[v1alpha1.AnnotationReconcile] = manifest.ReadRequest(time.Now())
		return patch(ctx, sets, set.Name, map[string]any{"metadata": map[string]any{"resourceVersion": set.ResourceVersion, "annotations": annotations}})
	})
}

// Answered reports whether a ConfigSet's status reflects its spec and every request so far.
func Answered(set *v1alpha1.ConfigSet) bool {
	asked := set.Annotations[v1alpha1.AnnotationReconcile]
	return set.Status.ObservedGeneration == set.Generation && (asked == "" || asked == set.Status.LastHandledReconcile)
}

func annotation(key string, value any) Steering {
	return func(*v1alpha1.ConfigSet) map[string]any { return map[string]any{key: value} }
}

// once makes a value that the operator has not acted on yet.
func once(revision string) string { return revision + "/" + time.Now().UTC().Format(time.RFC3339Nano) }

// Pause starts no more Targets, whatever the revision.
func Pause() Steering {
	return annotation(v1alpha1.AnnotationPause, time.Now().UTC().Format(time.RFC3339))
}

// Unpause ends a Pause.
func Unpause() Steering { return annotation(v1alpha1.AnnotationPause, nil) }

// Resume ends the halt of a revision.
func Resume(revision string) Steering { return annotation(v1alpha1.AnnotationResume, once(revision)) }

// Undo rolls a revision back.
func Undo(revision string) Steering { return annotation(v1alpha1.AnnotationUndo, once(revision)) }

// ApproveRevision lets a revision start.
func ApproveRevision(revision string) Steering {
	return annotation(v1alpha1.AnnotationApproveRevision, revision)
}

// Force takes a revision out of turn to some Targets, and to those that are
// forced already. With no Targets it means all.
func Force(revision string, targets []string) Steering {
	return func(set *v1alpha1.ConfigSet) map[string]any {
		before := set.Annotations[v1alpha1.AnnotationForce]
		if len(targets) == 0 || before == revision {
			return map[string]any{v1alpha1.AnnotationForce: revision}
		}
		all := slices.Clone(targets)
		if list, same := strings.CutPrefix(before, revision+"/"); same && list != "" {
			all = append(all, strings.Split(list, ",")...)
		}
		slices.Sort(all)
		return map[string]any{v1alpha1.AnnotationForce: revision + "/" + strings.Join(slices.Compact(all), ",")}
	}
}
