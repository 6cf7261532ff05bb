package controllers

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

func TestAMappingIsRememberedOnceItIsFound(t *testing.T) {
	kind := v1alpha1.GroupVersion.WithKind("Config")
	served := meta.NewDefaultRESTMapper(nil)
	m := &mapper{RESTMapper: served}
	if _, err := m.RESTMapping(kind.GroupKind(), kind.Version); !meta.IsNoMatchError(err) {
		t.Fatalf("before the kind is served: %v", err)
	}
	served.Add(kind, meta.RESTScopeNamespace)
	first, err := m.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil || first.Resource.Resource != "configs" {
		t.Fatalf("once it is served: %v, %v", first, err)
	}
	if again, _ := m.RESTMapping(kind.GroupKind(), kind.Version); again != first {
		t.Error("the mapping was made again")
	}
	if _, err := m.RESTMapping(kind.GroupKind(), "v0"); !meta.IsNoMatchError(err) {
		t.Errorf("for another version: %v", err)
	}
}
