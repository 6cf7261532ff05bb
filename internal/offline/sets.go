package offline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	kubelabels "k8s.io/apimachinery/pkg/labels"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A configSet is a ConfigSet, and the document that it came from.
type configSet struct {
	v1alpha1.ConfigSet
	doc manifest.Document

	content  manifest.Content
	selector kubelabels.Selector // nil if it has a mistake
	selected []targetObject

	// renders says that the files hold its content, and that it has no mistake of form.
	renders bool

	// used holds the features that some Target has, and "" if any has the template.
	used map[v1alpha1.Name]bool
}

func (set *configSet) spec() manifest.Source { return set.doc.Source.Field("spec") }

func isSet(doc manifest.Document) bool {
	return doc.Object.GetKind() == "ConfigSet" && (manifest.IsSDC(doc) || isOurs(doc))
}

// addSet reports what is wrong with a ConfigSet whatever its Targets are.
func (o *objects) addSet(doc manifest.Document) {
	set := &configSet{doc: doc, used: map[v1alpha1.Name]bool{}}
	before := len(o.report.Errors)
	admit(o.report, doc, &set.ConfigSet)
	refused := o.report.Errors[before:]
	// sound reports whether the CRD has passed some fields of the spec.
	sound := func(fields ...string) bool {
		return !slices.ContainsFunc(refused, func(p Problem) bool {
			return p.Path == "spec" || slices.ContainsFunc(fields, func(name string) bool { return strings.HasPrefix(p.Path, "spec."+name) })
		})
	}
	key := o.ref(set)
	if key.name == "" {
		key.name = doc.Position()
	}
	if first := o.sets[key]; first != nil && !isFirst(o.report, first.doc, doc) {
		return
	}
	set.Namespace, set.Name, set.content, o.sets[key] = key.namespace, key.name, manifest.SetContent(&set.ConfigSet), set
	if sound("targetSelector") {
		if selector, err := manifest.Selector(set.Spec.TargetSelector); err == nil {
			set.selector = selector
		} else {
			o.report.fail(doc, set.spec().Field("targetSelector").Line, "spec.targetSelector", path.RuleType, err.Error())
		}
	}
	if sound("updates") {
		o.checkWindows(set)
	}
	if sound("template", "feature", "edition", "release") {
		faults := set.content.Faults()
		for _, err := range faults {
			o.report.Errors = append(o.report.Errors, set.problem(err, path.RuleSyntax))
		}
		set.renders = len(faults) == 0 && set.Spec.Release == nil
	}
}

func (o *objects) checkWindows(set *configSet) {
	for i, window := range set.Spec.Updates.Windows {
		alone := v1alpha1.ConfigSetSpec{Updates: v1alpha1.Updates{Windows: []v1alpha1.Window{window}}}
		if _, err := manifest.RolloutPolicy(alone); err != nil {
			err = &manifest.ContentError{Place: []any{"updates", "windows", i}, Err: errors.Unwrap(err)}
			o.report.Errors = append(o.report.Errors, set.problem(err, path.RuleType))
		}
	}
}

// problem puts an error of rendering on its line. One with no place is about the edition.
func (set *configSet) problem(err error, rule path.Rule) Problem {
	fault := &manifest.ContentError{Place: []any{"editions"}, Err: err}
	errors.As(err, &fault)
	return Problem{File: set.doc.File, Line: set.spec().At(fault.Place...).Line, Path: "spec." + fault.Field(), Rule: rule, Message: fault.Err.Error()}
}

func (o *objects) sortedSets() (sets []*configSet) {
	for _, key := range slices.SortedFunc(maps.Keys(o.sets), ref.compare) {
		sets = append(sets, o.sets[key])
	}
	return sets
}

// renderSets adds the Configs that the ConfigSets give the Targets among the files.
func (o *objects) renderSets() {
	for _, set := range o.sortedSets() {
		for i := range o.selectable {
			at := o.ref(&o.selectable[i])
			t, ours := o.targets[at]
			if !ours {
				t.Target = o.selectable[i]
			}
			switch {
			case at.namespace != set.Namespace:
			case set.selector == nil:
				o.lacking[at] = true
			case set.selector.Matches(kubelabels.Set(t.Labels)):
				set.selected = append(set.selected, t)
				if !set.renders || !o.render(set, t) {
					o.lacking[at] = true
					o.unrendered[ref{at.namespace, manifest.ConfigName(set.Name, at.name)}] = set
				}
			}
		}
		if line, field, why := o.whyUnrendered(set); why != "" {
			o.report.Unchecked = append(o.report.Unchecked, Problem{File: set.doc.File, Line: line, Path: field, Message: why})
		}
	}
	o.noteMistypedSets()
}

// whyUnrendered explains a ConfigSet that gives no Config, though it may have no mistake.
func (o *objects) whyUnrendered(set *configSet) (line int, field, why string) {
	switch {
	case set.Spec.Release != nil:
		field, why = "release", fmt.Sprintf("the ConfigSet %s takes its config from a release; check the files that the release is pushed from", set.Name)
	case set.selector == nil || len(set.selected) > 0:
	case len(o.selectable) == 0:
		field, why = "targetSelector", fmt.Sprintf("the ConfigSet %s selects Targets by label, and the files hold none; add them with -f", set.Name)
	default:
		field, why = "targetSelector", fmt.Sprintf("the ConfigSet %s selects none of the Targets among the files, in namespace %s", set.Name, set.Namespace)
	}
	return set.spec().Field(field).Line, "spec." + field, why
}

// render adds one Target's Config, and reports whether it could.
func (o *objects) render(set *configSet, t targetObject) bool {
	rendered, err := manifest.Render(set.Name, t.Name, set.content, manifest.TargetInputs(set.Name, &t.Target))
	if err != nil {
		problem := set.problem(err, path.RuleUnknown)
		problem.target = t.Name
		o.report.Errors = append(o.report.Errors, problem)
		return false
	}
	for _, warning := range rendered.Warnings {
		o.warnings[subject(set.doc)+": "+warning] = append(o.warnings[subject(set.doc)+": "+warning], t.Name)
	}
	c := set.config(rendered.Config, t)
	set.used[""] = true
	for _, item := range c.Spec.Config {
		set.used[item.Feature] = true
	}
	o.checkSpelling(set, t, c, rendered.Used)
	// A copy of what the operator generated, as from kubectl get, is outdated by the set.
	if other := o.configs[o.ref(c)]; other != nil && other.Labels[v1alpha1.LabelSet] != set.Name {
		o.report.fail(set.doc, set.doc.Source.At("metadata", "name").Line, "metadata.name", path.RuleDuplicate,
			fmt.Sprintf("the Config %s at %s has the name that this ConfigSet would use, and is never overwritten; rename one", c.Name, other.doc.Position()))
		return false
	}
	o.configs[o.ref(c)] = c
	return true
}

// noteMistypedSets finds the choices that a slip in a ConfigSet's name leaves without effect.
func (o *objects) noteMistypedSets() {
	names := each(o.sortedSets(), func(set *configSet) string { return set.Name })
	for _, key := range slices.SortedFunc(maps.Keys(o.targets), ref.compare) {
		t := o.targets[key]
		for _, name := range slices.Sorted(maps.Keys(t.Spec.Sets)) {
			if advice := schema.DidYouMean(name, names); advice != "" && !slices.Contains(names, name) {
				o.report.note("%s: spec.sets: the files hold no ConfigSet %q%s", subject(t.doc), name, advice)
			}
		}
	}
}

// noteSets passes on what rendering warns of, each thing once.
func (o *objects) noteSets() {
	for _, warning := range slices.Sorted(maps.Keys(o.warnings)) {
		o.report.note("%s (%s)", warning, nameTargets(o.warnings[warning]))
	}
}

func (o *objects) noteSuspendedSets() {
	for _, set := range o.sortedSets() {
		if set.Spec.Suspend {
			o.report.note("%s is suspended, so its changes wait", subject(set.doc))
		}
	}
}

func nameTargets(names []string) string {
	if len(names) == 1 {
		return "Target " + names[0]
	}
	return "Targets " + brief(names)
}
