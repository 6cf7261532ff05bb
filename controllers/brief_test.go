package controllers

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func TestAConfigsStatusIsStoredWithoutReadingItsItemsBack(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var sent v1alpha1.Config
		err := json.NewDecoder(r.Body).Decode(&sent)
		if got := r.Method + " " + r.URL.Path; err != nil || got != "PUT /apis/plumb.dev/v1alpha1/namespaces/lab/configs/ntp/status" ||
			sent.Kind != "Config" || sent.Status.ObservedGeneration != 3 || !strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata") {
			t.Errorf("%s, accepting %s: %+v, %v", got, r.Header.Get("Accept"), sent, err)
		}
		if w.Header().Set("Content-Type", "application/json"); sent.ResourceVersion == "7" {
			fmt.Fprint(w, `{"kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1", "metadata": {"resourceVersion": "8"}}`)
			return
		}
		w.WriteHeader(http.StatusConflict)
		fmt.Fprint(w, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "Conflict", "code": 409, "message": "it has changed"}`)
	}))
	defer server.Close()
	scheme, err := newScheme()
	if err != nil {
		t.Fatal(err)
	}
	cfg := &rest.Config{Host: server.URL}
	plain, err := client.New(cfg, client.Options{Scheme: scheme})
	if err != nil {
		t.Fatal(err)
	}
	brief, err := newBriefClient(plain, cfg, server.Client())
	if err != nil {
		t.Fatal(err)
	}

	c := &v1alpha1.Config{ObjectMeta: metav1.ObjectMeta{Namespace: "lab", Name: "ntp", ResourceVersion: "7"}}
	c.Spec.TargetName, c.Status.ObservedGeneration = "leaf1", 3
	if err := brief.Status().Update(t.Context(), c); err != nil || c.ResourceVersion != "8" || c.Spec.TargetName != "leaf1" {
		t.Fatalf("the update left %+v: %v", c, err)
	}
	if err := brief.Status().Update(t.Context(), c); !apierrors.IsConflict(err) || err.Error() != "it has changed" {
		t.Errorf("the update of a version that the server does not have: %v", err)
	}
}
