package manifest

import (
	"fmt"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// Inputs is all of a Target that rendering reads, but its name. An annotation stores it as JSON.
type Inputs struct {
	Vars   map[string]v1alpha1.Value `json:"vars,omitempty"`
	Labels map[string]string         `json:"labels,omitempty"`
	Choice v1alpha1.SetChoice        `json:"choice,omitzero"`
}

// TargetInputs returns what a Target brings to a ConfigSet. It shares the Target's maps.
func TargetInputs(set string, t *v1alpha1.Target) Inputs {
	return Inputs{Vars: t.Spec.Vars, Labels: t.Labels, Choice: t.Spec.Sets[set]}
}

// Rendered is what a ConfigSet asks of one Target.
type Rendered struct {
	// Config has no namespace.
	Config *v1alpha1.Config

	// Used holds only the inputs that were read. They give the same Config.
	Used Inputs

	// Warnings names deprecated features in use, and features that the Target
	// names and the set lacks. It does not name the Target.
	Warnings []string
}

// ConfigName returns the name of the Config that a ConfigSet gives a Target:
// <set>.<target>, with a digest after it if a Config cannot be called that.
func ConfigName(set, target string) string {
	name := set + "." + target
	if len(name) <= validation.DNS1123SubdomainMaxLength && !strings.HasSuffix(name, v1alpha1.UnmanagedSuffix) {
		return name
	}
	suffix := "-" + shortDigest(name)
	return strings.TrimRight(name[:min(len(name), validation.DNS1123SubdomainMaxLength-len(suffix))], ".-") + suffix
}

// Render returns a Target's Config: the template's items, and then those of
// each feature that is on, in the order of the list. Equal arguments give
// equal bytes. An error about one item is a *ContentError.
func Render(set, target string, c Content, in Inputs) (Rendered, error) {
	selection, err := c.Select(in.Choice)
	if err != nil {
		return Rendered{}, err
	}
	config := c.emptyConfig(set, target)
	f := filler{target: target, in: &in, room: MaxContentSize}
	f.used.Choice.Edition = in.Choice.Edition
	for i := range config.Spec.DeviationRules {
		rule := &config.Spec.DeviationRules[i]
		if rule.Path, err = f.path(rule.Path); err != nil {
			return Rendered{}, at(err, "template", "spec", "deviationRules", i, "path")
		}
	}
	if err := f.addItems(config, c.Template.Spec.Config, ""); err != nil {
		return Rendered{}, at(err, c.configPlace()...)
	}
	for i, feature := range c.Features {
		if on, named := in.Choice.Features[string(feature.Name)]; named {
			put(&f.used.Choice.Features, string(feature.Name), on)
		}
		if !selection.Features[i].On {
			continue
		}
		if err := f.addItems(config, feature.Config, feature.Name); err != nil {
			return Rendered{}, at(err, "features", i, "config")
		}
	}
	return Rendered{Config: config, Used: f.used, Warnings: selection.Warnings()}, nil
}

func (c Content) emptyConfig(set, target string) *v1alpha1.Config {
	labels := map[string]string{}
	for key, value := range c.Template.Metadata.Labels {
		labels[key] = string(value)
	}
	labels[v1alpha1.LabelSet] = set
	return &v1alpha1.Config{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Config"},
		ObjectMeta: metav1.ObjectMeta{Name: ConfigName(set, target), Labels: labels, Annotations: maps.Clone(c.Template.Metadata.Annotations)},
		Spec:       v1alpha1.ConfigSpec{TargetName: target, ConfigPolicy: *c.Template.Spec.ConfigPolicy.DeepCopy(), Config: []v1alpha1.ConfigItem{}},
	}
}

func (f *filler) addItems(config *v1alpha1.Config, items []v1alpha1.TemplateItem, feature v1alpha1.Name) error {
	for i, template := range items {
		item, err := f.item(template)
		if err == nil && len(config.Spec.Config) == maxConfigItems {
			err = fmt.Errorf("the Config would have more than %d items; split the ConfigSet", maxConfigItems)
		}
		if err != nil {
			return at(err, i)
		}
		item.Feature = feature
		config.Spec.Config = append(config.Spec.Config, item)
	}
	return nil
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}
