package offline

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	install "github.com/plumb-net/plumb/config"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// The API server's own validator would bring most of that server with it, and
// knows no lines. So the CRDs that plumb installs are read here instead.

// shapes returns the shape of each of plumb's kinds. A CRD is parsed on first use.
var shapes = sync.OnceValue(func() map[string]func() *shape {
	all := map[string]func() *shape{}
	files, _ := fs.Glob(install.CRDs, "crd/*.yaml") // The pattern is valid.
	for _, file := range files {
		text, _ := fs.ReadFile(install.CRDs, file) // It is part of the binary.
		_, kind, _ := strings.Cut(string(text), "\n    kind: ")
		kind, _, _ = strings.Cut(kind, "\n")
		all[kind] = sync.OnceValue(func() *shape { return parseCRD(text) })
	}
	return all
})

func parseCRD(text []byte) *shape {
	var crd struct {
		Spec struct {
			Versions []struct {
				Schema struct{ OpenAPIV3Schema shape }
			}
		}
	}
	if err := yaml.Unmarshal(text, &crd); err != nil {
		panic(err) // It is part of the binary.
	}
	root := &crd.Spec.Versions[0].Schema.OpenAPIV3Schema
	root.Properties["metadata"] = metadataShape()
	// Whatever a file says of the status is dropped unread.
	root.Properties["status"] = &shape{Untyped: true}
	root.Required = append(root.Required, "metadata")
	return root
}

// metadataShape is what a CRD leaves to the API server to know.
func metadataShape() *shape {
	text := &shape{Type: "string"}
	metadata := &shape{Type: "object", Required: []string{"name"}, Properties: map[string]*shape{}}
	for f := range reflect.TypeFor[metav1.ObjectMeta]().Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); f.Type.Kind() {
		case reflect.String:
			metadata.Properties[name] = text
		case reflect.Map:
			metadata.Properties[name] = &shape{Type: "object", AdditionalProperties: text}
		default:
			metadata.Properties[name] = &shape{Untyped: true}
		}
	}
	return metadata
}

// isOurs reports whether doc is meant to be of one of plumb's kinds, though its apiVersion may be mistyped.
func isOurs(doc manifest.Document) bool {
	group, _, _ := strings.Cut(strings.ToLower(doc.Object.GetAPIVersion()), "/")
	if group == v1alpha1.GroupVersion.Group {
		return true
	}
	near := group == v1alpha1.GroupVersion.Version || strings.Contains(group, "plumb") || schema.DidYouMean(group, []string{v1alpha1.GroupVersion.Group}) != ""
	return near && shapes()[doc.Object.GetKind()] != nil
}

// knownKind reports whether the API server would know the kind of doc, and if not says so.
func knownKind(report *Report, doc manifest.Document) bool {
	kinds := slices.Sorted(maps.Keys(shapes()))
	switch kind := doc.Object.GetKind(); {
	case doc.Object.GetAPIVersion() != v1alpha1.GroupVersion.String():
		report.fail(doc, doc.Source.Field("apiVersion").Line, "apiVersion", path.RuleUnknown,
			fmt.Sprintf("plumb has no %.80q; write %s", doc.Object.GetAPIVersion(), v1alpha1.GroupVersion))
	case !slices.Contains(kinds, kind):
		report.fail(doc, doc.Source.Field("kind").Line, "kind", path.RuleUnknown,
			fmt.Sprintf("plumb has no kind %.80q, only %s%s", kind, strings.Join(kinds, ", "), schema.DidYouMean(kind, kinds)))
	default:
		return true
	}
	return false
}

// usualObjectLimit is etcd's default for the size of a request.
const usualObjectLimit = 3 << 19

// admit reports what the API server would refuse in doc, and fills into with
// the rest, defaults included. Items of lists keep their places.
func admit(report *Report, doc manifest.Document, into metav1.Object) {
	c := shapeCheck{report: report, doc: doc}
	fields, _ := c.check(shapes()[doc.Object.GetKind()](), "", doc.Source).(map[string]any)
	delete(fields, "status")
	data, err := json.Marshal(fields)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if len(data) > usualObjectLimit {
		report.note("%s: it takes %.1f MiB, and by default Kubernetes stores no object over 1.5 MiB; split it", subject(doc), float64(len(data))/(1<<20))
	}
	if err != nil && c.faults == 0 {
		c.fail(doc.Source.Field("metadata"), "metadata", path.RuleType, "%v", err)
	}
	if into.GetName() == "" && doc.Source.Field("metadata").Field("name").Value != "" {
		return
	}
	for _, bad := range apivalidation.ValidateObjectMetaAccessor(into, into.GetNamespace() != "", apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")) {
		at := doc.Source.Field("metadata").Field(strings.TrimPrefix(bad.Field, "metadata."))
		message, _, _ := strings.Cut(bad.ErrorBody(), " (e.g.")
		c.fail(at, bad.Field, path.RuleType, "%s", message)
	}
}
