package controlplane

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/config"
)

// documents returns the objects in some files of YAML.
func documents[T any](t *testing.T, pattern string) (all []*T) {
	names, err := filepath.Glob(pattern)
	check(t, err)
	for _, name := range names {
		data, err := os.ReadFile(name)
		check(t, err)
		for in := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)); ; {
			o := new(T)
			err := in.Decode(o)
			if errors.Is(err, io.EOF) {
				break
			}
			check(t, err)
			all = append(all, o)
		}
	}
	if len(all) == 0 {
		t.Fatalf("there is nothing in %s", pattern)
	}
	return all
}

func releasedObjects(t *testing.T) []*unstructured.Unstructured {
	return documents[unstructured.Unstructured](t, "../../apis/v1alpha1/testdata/*.yaml")
}

// lost returns the places at which got lacks what was stored. It may have more.
func lost(at string, stored, got any) (places []string) {
	switch stored := stored.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for name, value := range stored {
			places = append(places, lost(at+"."+name, value, got[name])...)
		}
	case []any:
		got, _ := got.([]any)
		if len(got) != len(stored) {
			return []string{at}
		}
		for i := range stored {
			places = append(places, lost(fmt.Sprint(at, "[", i, "]"), stored[i], got[i])...)
		}
	default:
		if !reflect.DeepEqual(stored, got) {
			return []string{at}
		}
	}
	return places
}

func TestReleasedObjectsPassTheCRDsAndTheGoTypesWhole(t *testing.T) {
	s, err := Start(t.Context(), Options{Dir: t.TempDir(), CRDs: config.CRDs})
	check(t, err)
	defer s.Close()
	scheme := runtime.NewScheme()
	check(t, v1alpha1.AddToScheme(scheme))
	c, err := client.New(s.Config(), client.Options{Scheme: scheme})
	check(t, err)
	for _, stored := range releasedObjects(t) {
		sent := stored.DeepCopy()
		check(t, c.Create(t.Context(), sent))
		sent.Object["status"] = stored.DeepCopy().Object["status"]
		check(t, c.Status().Update(t.Context(), sent))

		typed, err := scheme.New(stored.GroupVersionKind())
		check(t, err)
		check(t, c.Get(t.Context(), client.ObjectKeyFromObject(stored), typed.(client.Object)))
		got, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		check(t, err)
		for _, part := range []string{"spec", "status"} {
			if places := lost(part, stored.Object[part], got[part]); len(places) > 0 {
				t.Errorf("%s %s has lost %v", stored.GetKind(), stored.GetName(), places)
			}
		}
		check(t, c.Delete(t.Context(), sent))
	}
}

// unsampled returns the fields of a schema that none of some values has.
func unsampled(at string, schema *apiextensionsv1.JSONSchemaProps, values []any) (fields []string) {
	if len(values) == 0 {
		return []string{at}
	}
	var members []any
	byName := map[string][]any{}
	for _, value := range values {
		list, _ := value.([]any)
		members = append(members, list...)
		object, _ := value.(map[string]any)
		for name, member := range object {
			members, byName[name] = append(members, member), append(byName[name], member)
		}
	}
	switch {
	case schema.Items != nil:
		return unsampled(at+"[]", schema.Items.Schema, members)
	case schema.AdditionalProperties != nil:
		return unsampled(at+".*", schema.AdditionalProperties.Schema, members)
	}
	for name, field := range schema.Properties {
		fields = append(fields, unsampled(at+"."+name, &field, byName[name])...)
	}
	return fields
}

func TestEveryFieldIsInAReleasedObject(t *testing.T) {
	byKind := map[string][]any{}
	for _, o := range releasedObjects(t) {
		byKind[o.GetKind()] = append(byKind[o.GetKind()], o.Object)
	}
	for _, crd := range documents[apiextensionsv1.CustomResourceDefinition](t, "../../config/crd/*.yaml") {
		kind := crd.Spec.Names.Kind
		if fields := unsampled(kind, crd.Spec.Versions[0].Schema.OpenAPIV3Schema, byKind[kind]); len(fields) > 0 {
			t.Errorf("add a file to apis/v1alpha1/testdata that sets %v", fields)
		}
	}
}
