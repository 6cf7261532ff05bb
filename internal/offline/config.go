package offline

import (
	"errors"
	"regexp"
	"slices"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A config is a Config, and the document that it came from. Their items have the same indexes.
type config struct {
	v1alpha1.Config
	doc manifest.Document

	// These are set if a ConfigSet renders it, and doc is then the ConfigSet's.
	set       *configSet
	templates []manifest.Source // of each item
	vars      manifest.Source   // of the Target

	// standing says that only the cluster has it, and that the files leave it so.
	standing bool

	// These are set by compile.
	compiled *manifest.Compiled
	faults   []*path.Error  // in the items
	lines    map[string]int // by qualified path, once one is asked for
}

func (c *config) item(i int) manifest.Source {
	if c.set != nil {
		return c.templates[i]
	}
	return c.spec().At("config", i)
}

func (c *config) spec() manifest.Source {
	if c.set != nil {
		return c.set.spec().At("template", "spec")
	}
	return c.doc.Source.Field("spec")
}

// fact takes the operator's --revertive to have its default.
func (c *config) fact(d *device) deviation.Config {
	return deviation.Config{Name: c.Name, Intent: c.compiled.Intent, Policy: c.compiled.Policy(&c.Config, manifest.Mode(&c.Config, &d.Target, true))}
}

// compile checks a device's Configs against the models, each on its own.
func (s *session) compile(files *objects, d *device) error {
	models, err := s.modelsOf(files, d)
	if err != nil {
		return err
	}
	s.progress("checking the Configs of " + d.label)
	d.root = models.Root()
	d.compileTarget(&files.aside)
	for _, c := range d.configs {
		s.compileConfig(files, d.root, c)
	}
	return nil
}

func (d *device) compileTarget(report *Report) {
	if err := manifest.CheckLabel(&d.Target); err != nil {
		report.fail(d.doc, d.doc.Source.Field("metadata").Field("labels").Field(v1alpha1.LabelRevertive).Line, "metadata.labels", path.RuleType, err.Error())
	}
	var errs []*path.Error
	d.skip, errs = manifest.Skip(d.root, &d.Target)
	list := d.doc.Source.Field("spec").Field("validation").Field("skip")
	for _, err := range errs {
		report.fail(d.doc, list.Item(slices.Index(d.Spec.Validation.Skip, err.Path)).Line, err.Path, err.Rule, err.Message)
	}
}

// typographicKey matches a key whose quotes a word processor has replaced.
var typographicKey = regexp.MustCompile(`=\s*[“„‘]`)

func (s *session) compileConfig(files *objects, root *schema.Node, c *config) {
	c.compiled = manifest.Compile(root, &c.Config, files.secretsIn(c.Namespace))
	byItem := map[int][]*path.Error{}
	for _, err := range c.compiled.Errors {
		if err.Field == "config" {
			byItem[err.Index] = append(byItem[err.Index], err.Error)
		} else if c.Spec.DeviationRules[err.Index].Path != "" {
			s.fail(files.report, c, c.spec().At(err.Field, err.Index, "path").Line, err.Error)
		}
	}
	for i := range c.Spec.Config {
		if len(byItem[i]) >= codec.MaxErrors {
			files.report.note("%s:%d: the check of this item stops at %d errors; there may be more", c.doc.File, c.item(i).Line, codec.MaxErrors)
		}
		if typographicKey.MatchString(c.Spec.Config[i].Path) {
			files.report.note("%s:%d: the typographic quotes in this path are part of its key; write plain ones", c.doc.File, c.item(i).Field("path").Line)
		}
		for _, f := range c.checkItem(root, i, byItem[i]) {
			c.faults = append(c.faults, f.Error)
			s.fail(files.report, c, f.line, f.Error)
			s.adviseOnModels(root, f.Error)
		}
	}
	for _, u := range c.compiled.Unavailable {
		problem := Problem{File: c.doc.File, Line: c.lineOf(root, u.Path), Path: s.print(u.Path), Message: u.Err.Error()}
		if errors.As(u.Err, &absentSecret{}) {
			files.report.Unchecked = append(files.report.Unchecked, problem)
		} else {
			problem.Rule = path.RuleUnknown
			files.report.Errors = append(files.report.Errors, problem)
		}
	}
}

// fail reports an error in a Config.
func (s *session) fail(report *Report, c *config, line int, err *path.Error) {
	at := err.Path
	if err.At != nil {
		at = s.print(err.At)
	}
	problem := Problem{File: c.doc.File, Line: line, Path: at, Rule: err.Rule, Message: err.Message}
	if c.set != nil {
		problem.target = c.Spec.TargetName
	}
	report.Errors = append(report.Errors, problem)
}
