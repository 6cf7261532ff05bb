package request

import (
	"math"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func TestAHoldLastsAtLeastAsLongAsAsked(t *testing.T) {
	stored := &unstructured.Unstructured{}
	stored.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Target"))
	stored.SetName("leaf1")
	targets := fake.NewSimpleDynamicClient(runtime.NewScheme(), stored).Resource(v1alpha1.GroupVersion.WithResource("targets"))
	target := &v1alpha1.Target{}
	target.Name = "leaf1"
	for _, duration := range []time.Duration{MinHold, 1500 * time.Millisecond, math.MaxInt64} {
		earliest := time.Now().Add(duration)
		if until, err := Hold(t.Context(), targets, target, duration, nil); err != nil || until.Before(earliest) {
			t.Errorf("%v: got %v, %v; want %v or later", duration, until, err, earliest)
		}
	}
}
