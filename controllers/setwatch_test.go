package controllers

import (
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func TestALargeSetIsPassedOverLessOftenButHeedsItsUserAtOnce(t *testing.T) {
	for _, c := range []struct {
		news    client.Object
		targets int32
		want    time.Duration
	}{
		{&v1alpha1.Config{}, 3, 200 * time.Millisecond},
		{&v1alpha1.Config{}, 1000, time.Second},
		{&v1alpha1.Target{}, 50_000, 10 * time.Second},
		{&v1alpha1.ConfigSet{}, 10_000, 200 * time.Millisecond},
	} {
		if got := gathering(c.news, &v1alpha1.ConfigSet{Status: v1alpha1.ConfigSetStatus{Targets: c.targets}}); got != c.want {
			t.Errorf("news of a %T waits %v for a set of %d, want %v", c.news, got, c.targets, c.want)
		}
	}
}
