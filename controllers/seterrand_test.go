package controllers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func TestNoTargetStartsOnAnOldGraph(t *testing.T) {
	s, c := followingSet(t)
	s.edit(func(set *v1alpha1.ConfigSet) { set.Spec.Suspend = true })
	c.offer("", "1.0.0", "1.1.0")
	s.settle()

	asked := s.set().Annotations[v1alpha1.AnnotationReconcile]
	c.offer("1.1.0", "1.0.0", "1.1.0")
	s.annotate(v1alpha1.AnnotationReconcile, asked)
	s.notes(siteSet).releases.fetch.last.at = time.Now().Add(-time.Hour)
	s.edit(func(set *v1alpha1.ConfigSet) { set.Spec.Suspend = false })
	s.pass()
	s.wantHolding("1.0.0", "leaf1")
	s.settle()
	s.wantState(v1alpha1.ReasonRolledOut, "")
}

func TestNoTargetStartsOnAnOldAnswerOfTheGate(t *testing.T) {
	var alerts atomic.Value
	alerts.Store("")
	prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"status": "success", "data": {"resultType": "vector", "result": [%s]}}`, alerts.Load())
	}))
	defer prometheus.Close()
	s := newSetSite(t, 1)
	s.create(fmt.Sprintf(`{"template": {"spec": %s}, "rollout": {"alertGate": {"prometheusURL": %q}}}`, oneLeaf("old"), prometheus.URL))

	alerts.Store(`{"metric": {"alertname": "Down"}, "value": [0, "1"]}`)
	s.notes(siteSet).gate.last.at = time.Now().Add(-time.Hour)
	s.setValue("new")
	s.settle()
	s.wantHolding("old", "leaf1")
	s.wantState(v1alpha1.ReasonAlertFiring, "Down")
}
