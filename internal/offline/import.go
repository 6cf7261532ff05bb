package offline

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
)

// An importer converts documents, and holds the result until all have succeeded.
type importer struct {
	docs    []manifest.Document
	origins map[[3]string]string // where each kind, namespace and name came from
	out     bytes.Buffer
	notes   []string
}

// Import converts SDC's Configs and ConfigSets to a YAML stream of plumb's, and
// names in notes whatever does not carry over. It converts all of them or none.
func Import(docs []manifest.Document) (configs []byte, notes []string, err error) {
	if !slices.ContainsFunc(docs, manifest.IsSDC) {
		return nil, nil, errors.New("the files hold no Config or ConfigSet of config.sdcio.dev")
	}
	im := importer{docs: docs, origins: map[[3]string]string{}}
	var errs []error
	for _, doc := range docs {
		if err := im.convert(doc); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", subject(doc), err))
		}
	}
	if errs != nil {
		return nil, nil, errors.Join(errs...)
	}
	return im.out.Bytes(), im.notes, nil
}

func (im *importer) note(doc manifest.Document, text string) {
	im.notes = append(im.notes, Printable(subject(doc)+": "+text))
}

func (im *importer) convert(doc manifest.Document) error {
	if !manifest.IsSDC(doc) {
		if doc.Object.GroupVersionKind().Group != v1alpha1.GroupVersion.Group {
			im.note(doc, "not converted; only SDC's Configs and ConfigSets are")
		}
		return nil
	}
	if set := im.setOf(doc); set != "" {
		im.note(doc, "left out, since ConfigSet "+set+" made it and is converted")
		return nil
	}
	object, lost, err := fromSDC(doc)
	if err != nil {
		return err
	}
	for _, text := range lost {
		im.note(doc, text)
	}
	if lines := slices.Compact(respelled(nil, doc.Source.Field("spec").Field("config"))); len(lines) > 0 {
		im.note(doc, "YAML respells values (010 as 8, 1.10 as 1.1, on as true), and they are printed as kubectl reads them; if they are text, quote those on lines "+brief(lines))
	}
	key := [3]string{doc.Object.GetKind(), object.GetNamespace(), object.GetName()}
	if first, taken := im.origins[key]; taken {
		return fmt.Errorf("the %s %s also comes from %s; rename one, or leave it out", key[0], object.GetName(), first)
	}
	im.origins[key] = doc.Position()
	return im.print(object)
}

func fromSDC(doc manifest.Document) (_ metav1.Object, lost []string, err error) {
	if isSet(doc) {
		return manifest.SetFromSDC(doc)
	}
	configs, lost, err := manifest.FromSDC(doc, nil)
	if err != nil {
		return nil, nil, err
	}
	return &configs[0], lost, nil
}

// respelled appends the line of each scalar that does not print as it was typed.
// Once it has been converted, no check can tell.
func respelled(lines []string, at manifest.Source) []string {
	if read, _, _ := spelling(at.Value); at.Typed() != "" && at.Typed() != read {
		return append(lines, strconv.Itoa(at.Line))
	}
	for _, item := range at.Items() {
		lines = respelled(lines, item)
	}
	for _, member := range at.Fields() {
		lines = respelled(lines, member)
	}
	return lines
}

// setOf returns the name of the ConfigSet that made doc, if that is among the files.
func (im *importer) setOf(doc manifest.Document) string {
	owners := doc.Object.GetOwnerReferences()
	i := slices.IndexFunc(owners, func(owner metav1.OwnerReference) bool {
		return owner.Kind == "ConfigSet" && slices.ContainsFunc(im.docs, func(set manifest.Document) bool {
			return set.Object.GetKind() == owner.Kind && manifest.IsSDC(set) &&
				set.Object.GetName() == owner.Name && set.Object.GetNamespace() == doc.Object.GetNamespace()
		})
	})
	if i < 0 {
		return ""
	}
	return owners[i].Name
}

// fieldOrder puts the items last, so that they do not bury the rest of the spec.
var fieldOrder = []string{
	"apiVersion", "kind", "metadata", "targetName", "targetSelector", "template", "spec", "priority", "revertive", "onRemove", "deletionPolicy", "config",
}

func inOrder(fields map[string]any) (ordered yaml.MapSlice) {
	for _, name := range fieldOrder {
		value, set := fields[name]
		if inner, isMap := value.(map[string]any); isMap && (name == "spec" || name == "template") {
			value = inOrder(inner)
		}
		if set {
			ordered = append(ordered, yaml.MapItem{Key: name, Value: value})
		}
	}
	return ordered
}

func (im *importer) print(object metav1.Object) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	text, err := yaml.Marshal(inOrder(fields))
	if err == nil {
		text, err = printableYAML(text)
	}
	if im.out.Len() > 0 {
		im.out.WriteString("---\n")
	}
	im.out.Write(text)
	return err
}
