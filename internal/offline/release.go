package offline

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/manifest"
)

// Release returns the content of a release, made of the one ConfigSet among
// docs. A release never changes, so it refuses what no Target could use.
func Release(docs []manifest.Document) (content []byte, notes []string, err error) {
	sets := slices.DeleteFunc(slices.Clone(docs), func(doc manifest.Document) bool {
		return !isOurs(doc) || doc.Object.GetKind() != "ConfigSet"
	})
	switch {
	case len(sets) == 0:
		return nil, nil, fmt.Errorf("the files hold no ConfigSet of %s", v1alpha1.GroupVersion)
	case len(sets) > 1:
		return nil, nil, fmt.Errorf("a release is made of one ConfigSet, and there are two at %s and %s", sets[0].Position(), sets[1].Position())
	}
	var (
		doc    = sets[0]
		report Report
		set    v1alpha1.ConfigSet
	)
	if knownKind(&report, doc) {
		admit(&report, doc, &set)
	}
	if len(report.Errors) == 0 {
		for _, fault := range manifest.SetContent(&set).Faults() {
			report.fail(doc, contentLine(doc, fault), "", "", "spec."+fault.Error())
		}
	}
	var errs []error
	for _, problem := range report.sorted().Errors {
		errs = append(errs, errors.New(problem.String()))
	}
	if errs != nil {
		return nil, nil, errors.Join(errs...)
	}
	if set.Spec.Release != nil {
		return nil, nil, fmt.Errorf("%s: it follows releases, and has no config of its own to publish", subject(doc))
	}
	if lines := slices.Compact(respelled(nil, doc.Source.Field("spec"))); len(lines) > 0 {
		notes = append(notes, Printable(subject(doc))+": YAML respells values (010 as 8, 1.10 as 1.1, on as true); if they are text, quote those on lines "+brief(lines))
	}
	content, err = json.Marshal(v1alpha1.ReleaseContent{Config: set.Spec.Template.Spec.Config, Features: set.Spec.Features, Editions: set.Spec.Editions})
	return content, notes, err
}

// contentLine returns the line of a ConfigSet that a fault of its content is at.
func contentLine(doc manifest.Document, fault error) int {
	at := doc.Source.Field("spec")
	if placed, ok := errors.AsType[*manifest.ContentError](fault); ok {
		for _, step := range placed.Place {
			if i, isIndex := step.(int); isIndex {
				at = at.Item(i)
			} else {
				at = at.Field(fmt.Sprint(step))
			}
		}
	}
	return at.Line
}
