package offline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// items returns the items of a feature, or for "" of the template, and their list in the file.
func (set *configSet) items(feature v1alpha1.Name) ([]v1alpha1.TemplateItem, manifest.Source) {
	if i := slices.IndexFunc(set.Spec.Features, func(f v1alpha1.Feature) bool { return f.Name == feature }); i >= 0 {
		return set.Spec.Features[i].Config, set.spec().At("features", i, "config")
	}
	return set.Spec.Template.Spec.Config, set.spec().At("template", "spec", "config")
}

// config ties each item of a rendered Config to its place in the ConfigSet.
func (set *configSet) config(rendered *v1alpha1.Config, t targetObject) *config {
	c := &config{Config: *rendered, doc: set.doc, set: set, vars: t.doc.Source.At("spec", "vars")}
	c.Namespace = set.Namespace
	var list manifest.Source
	first := 0
	for i, item := range c.Spec.Config {
		if i == 0 || item.Feature != c.Spec.Config[i-1].Feature {
			_, list = set.items(item.Feature)
			first = i
		}
		c.templates = append(c.templates, list.Item(i-first))
	}
	return c
}

// value returns an item's value as it is written, with any variables filled in.
func (c *config) value(i int) manifest.Source {
	written := c.item(i).Field("value")
	var filled any
	if value := c.Spec.Config[i].Value; c.set == nil || value == nil || kubejson.Unmarshal(value.Raw, &filled) != nil {
		return written
	}
	return written.Filled(filled, c.vars)
}

// checkSpelling reports the variables that YAML has respelled and that become
// part of some text, where no type can tell what was meant.
func (o *objects) checkSpelling(set *configSet, t targetObject, c *config, used manifest.Inputs) {
	for _, name := range slices.Sorted(maps.Keys(used.Vars)) {
		at, variable := c.vars.Field(name), "$(vars."+name+")"
		if read, _, _ := spelling(at.Value); at.Typed() == "" || at.Typed() == read {
			continue
		}
		if slices.ContainsFunc(c.templates, func(item manifest.Source) bool { return isInText(variable, item) }) {
			o.report.fail(t.doc, at.Line, "spec.vars."+name, path.RuleType,
				fmt.Sprintf("YAML does not read this value as it is written, and the ConfigSet %s makes text of it; quote it", set.Name))
		}
	}
}

func isInText(variable string, at manifest.Source) bool {
	if text, isText := at.Value.(string); isText {
		return text != variable && strings.Contains(text, variable)
	}
	for _, member := range at.Fields() {
		if isInText(variable, member) {
			return true
		}
	}
	return slices.ContainsFunc(at.Items(), func(item manifest.Source) bool { return isInText(variable, item) })
}

// standIn is the Target for which a ConfigSet is rendered if it selects none.
const standIn = "stand-in"

// checkUnused checks the paths and types of what no Target among the files gets,
// so that a mistake in a feature shows before someone turns it on.
func (s *session) checkUnused(files *objects, set *configSet) error {
	var t targetObject
	if t.Name = standIn; len(set.selected) > 0 {
		t = set.selected[0]
	}
	models, err := s.schema(files.options(&device{ref: ref{set.Namespace, t.Name}, label: t.Name, targetObject: t}))
	if err != nil {
		return err
	}
	in := manifest.Inputs{Vars: t.Spec.Vars, Labels: t.Labels}
	// The template counts as a feature with no name.
	for _, feature := range append([]v1alpha1.Feature{{}}, set.Spec.Features...) {
		if set.used[feature.Name] {
			continue
		}
		c := set.config(&v1alpha1.Config{}, t)
		items, list := set.items(feature.Name)
		for i := range items {
			var alone manifest.Content
			alone.Template.Spec.Config = items[i : i+1]
			if rendered, err := manifest.Render(set.Name, t.Name, alone, in); err == nil {
				c.Spec.Config, c.templates = append(c.Spec.Config, rendered.Config.Spec.Config...), append(c.templates, list.Item(i))
			} else if set.used[""] || len(set.selected) == 0 {
				s.report.Unchecked = append(s.report.Unchecked, Problem{
					File: set.doc.File, Line: list.Item(i).Line, Message: "this item needs a Target's variables, and no Target among the files gets it",
				})
			}
		}
		// Its Secrets matter only once a Target has it.
		apart := &objects{report: &Report{}}
		s.compileConfig(apart, models.Root(), c)
		s.report.Errors = append(s.report.Errors, apart.report.Errors...)
	}
	return nil
}
