package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/edition"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

const (
	// MaxContentSize is the most bytes of a release, and of one Target's rendered config.
	MaxContentSize = 1 << 20

	// maxNames bounds the features and the editions, as the CRD does.
	maxNames = 256
)

// Content is all of a ConfigSet that rendering reads. Revisions store it as JSON.
type Content struct {
	Template v1alpha1.ConfigTemplate `json:"template,omitzero"`
	Features []v1alpha1.Feature      `json:"features,omitempty"`
	Editions []v1alpha1.Edition      `json:"editions,omitempty"`
	Edition  v1alpha1.Name           `json:"edition,omitempty"`

	// Version is that of the release, or "".
	Version string `json:"version,omitempty"`
}

// A ContentError is a fault at one place in a ConfigSet's spec.
type ContentError struct {
	// Place leads there from the spec, by field names and list indexes.
	Place []any
	Err   error
}

func (e *ContentError) Error() string { return e.Field() + ": " + e.Err.Error() }

// Field returns the place as text, such as features[0].config[2].path.
func (e *ContentError) Field() string {
	var b strings.Builder
	for _, step := range e.Place {
		if i, isIndex := step.(int); isIndex {
			fmt.Fprintf(&b, "[%d]", i)
		} else {
			fmt.Fprintf(&b, ".%s", step)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}

func (e *ContentError) Unwrap() error { return e.Err }

// at puts an error, or the place that it has already, below a place.
func at(err error, place ...any) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*ContentError](err); ok {
		return &ContentError{slices.Concat(place, inner.Place), inner.Err}
	}
	return &ContentError{place, err}
}

// SetContent returns a copy of what a ConfigSet itself holds.
func SetContent(set *v1alpha1.ConfigSet) Content {
	spec := set.Spec.DeepCopy()
	return Content{Template: spec.Template, Features: spec.Features, Editions: spec.Editions, Edition: spec.Edition}
}

// WithRelease returns c with a release's config, features and editions in the
// place of its own. What it returns has passed Check.
func (c Content) WithRelease(version string, data []byte) (Content, error) {
	var release v1alpha1.ReleaseContent
	var err error
	switch {
	case len(data) > MaxContentSize:
		err = fmt.Errorf("it is over the limit of %d MiB", MaxContentSize>>20)
	case !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		// JSON's null would read as a release that takes all config away.
		err = errors.New("it is not a JSON object")
	default:
		err = json.Unmarshal(data, &release, json.RejectUnknownMembers(true))
	}
	if err == nil {
		c.Template.Spec.Config, c.Features, c.Editions, c.Version = release.Config, release.Features, release.Editions, version
		err = c.Check()
	}
	if err != nil {
		return Content{}, fmt.Errorf("release %s: %w", version, err)
	}
	return c, nil
}

// Select returns the features that a Target's choice comes to.
func (c Content) Select(choice v1alpha1.SetChoice) (edition.Selection, error) {
	catalog := edition.Catalog{Default: string(c.Edition)}
	for _, f := range c.Features {
		catalog.Features = append(catalog.Features, edition.Feature{Name: string(f.Name), Deprecated: f.Deprecated})
	}
	for _, e := range c.Editions {
		catalog.Editions = append(catalog.Editions, edition.Edition{Name: string(e.Name), Enable: texts(e.Enable), Disable: texts(e.Disable)})
	}
	return catalog.Select(edition.Choice{Edition: string(choice.Edition), Features: choice.Features})
}

func texts[T ~string](in []T) []string {
	out := make([]string, len(in))
	for i, text := range in {
		out[i] = string(text)
	}
	return out
}

// Check returns the first of Faults, or nil.
func (c Content) Check() error {
	if faults := c.Faults(); len(faults) > 0 {
		return faults[0]
	}
	return nil
}

// Faults returns what is wrong for every Target, each as a *ContentError. It
// repeats some of the CRD's checks, which a release has never met.
func (c Content) Faults() []error {
	errs := c.metadataFaults()
	checker := filler{}
	for i, rule := range c.Template.Spec.DeviationRules {
		_, err := checker.path(rule.Path)
		errs = append(errs, at(err, "template", "spec", "deviationRules", i, "path"))
	}
	checkItems := func(items []v1alpha1.TemplateItem, place ...any) {
		for i, item := range items {
			_, err := checker.item(item)
			errs = append(errs, at(at(err, i), place...))
		}
	}
	checkItems(c.Template.Spec.Config, c.configPlace()...)
	var features, editions []string
	for i, f := range c.Features {
		errs = append(errs, at(checkName(f.Name, features), "features", i, "name"))
		if features = append(features, string(f.Name)); i >= maxNames {
			break
		}
		checkItems(f.Config, "features", i, "config")
	}
	for i, e := range c.Editions {
		errs = append(errs, at(checkName(e.Name, editions), "editions", i, "name"), at(checkEdition(e, features), "editions", i))
		if editions = append(editions, string(e.Name)); i >= maxNames {
			break
		}
	}
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

// configPlace returns where the config that every Target gets is written.
func (c Content) configPlace() []any {
	if c.Version != "" {
		return []any{"config"}
	}
	return []any{"template", "spec", "config"}
}

func checkName(name v1alpha1.Name, before []string) error {
	switch {
	case len(before) >= maxNames:
		return fmt.Errorf("the list has more than %d entries", maxNames)
	case name == "" || validation.IsValidLabelValue(string(name)) != nil:
		return fmt.Errorf("%.70q is not a name: write up to 63 letters and digits, with dots, dashes and underscores between", name)
	case slices.Contains(before, string(name)):
		return fmt.Errorf("%q is given twice", name)
	}
	return nil
}

func checkEdition(e v1alpha1.Edition, features []string) error {
	unknown := func(name v1alpha1.Name) error {
		if slices.Contains(features, string(name)) {
			return nil
		}
		return fmt.Errorf("there is no feature %.70q%s", name, schema.DidYouMean(string(name), features))
	}
	enabled := map[v1alpha1.Name]bool{}
	for i, name := range e.Enable {
		if err := unknown(name); err != nil {
			return at(err, "enable", i)
		}
		enabled[name] = true
	}
	for i, name := range e.Disable {
		if err := unknown(name); err != nil {
			return at(err, "disable", i)
		}
		if enabled[name] {
			return at(fmt.Errorf("the edition both enables and disables %q", name), "disable", i)
		}
	}
	return nil
}

func (c Content) metadataFaults() (errs []error) {
	meta := c.Template.Metadata
	for _, key := range slices.Sorted(maps.Keys(meta.Labels)) {
		err := checkMetadataKey(key)
		if bad := validation.IsValidLabelValue(string(meta.Labels[key])); err == nil && bad != nil {
			err = errors.New(bad[0])
		}
		errs = append(errs, at(err, "template", "metadata", "labels", key))
	}
	for _, key := range slices.Sorted(maps.Keys(meta.Annotations)) {
		errs = append(errs, at(checkMetadataKey(strings.ToLower(key)), "template", "metadata", "annotations", key))
	}
	return append(errs, at(apivalidation.ValidateAnnotationsSize(meta.Annotations), "template", "metadata", "annotations"))
}

func checkMetadataKey(key string) error {
	switch bad := validation.IsQualifiedName(key); {
	case bad != nil:
		return errors.New(bad[0])
	case strings.Contains("."+key, "."+v1alpha1.GroupVersion.Group+"/"):
		return errors.New("keys under plumb.dev/ are plumb's own")
	case slices.Contains(trackingKeys, key):
		return errors.New("a GitOps tool would take the Configs for its own, and prune them; leave this key out")
	}
	return nil
}
