// Package v1alpha1 holds the kinds of the API group plumb.dev.
//
// Every kind is namespaced and refers only within its namespace. Defaults and
// bounds are in the CRDs, so plumb needs no webhook.
//
// +kubebuilder:object:generate=true
// +groupName=plumb.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "plumb.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&Config{}, &ConfigList{},
		&ConfigSet{}, &ConfigSetList{},
		&Deviation{}, &DeviationList{},
		&Schema{}, &SchemaList{},
		&Target{}, &TargetList{},
	)
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
