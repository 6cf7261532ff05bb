package offline

import (
	"slices"
	"strings"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/intent"
	"github.com/plumb-net/plumb/internal/yang/codec"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
	"github.com/plumb-net/plumb/internal/yang/validate"
)

// Validate reports all that is wrong with the manifests. A device with no saved
// config is taken to have nothing but what its Configs give it.
func Validate(r Request) (*Report, error) {
	s, files, err := start(r)
	if err != nil {
		return nil, err
	}
	if files.empty {
		// More likely a render that failed than a wish to check nothing.
		return nil, s.noConfig()
	}
	if len(files.devices) == 0 {
		// Broken models are still worth knowing of.
		if _, err := s.schema(schema.Options{}); err != nil {
			return nil, err
		}
		if len(s.report.Errors)+len(files.sets) == 0 {
			s.report.note("%v", s.noConfig())
		}
	}
	running, err := s.runningFiles(files.devices)
	if err != nil {
		return nil, err
	}
	for _, d := range files.devices {
		if err := s.validateDevice(files, d, running[d]); err != nil {
			return nil, err
		}
	}
	for _, set := range files.sortedSets() {
		if !set.renders {
			continue
		}
		if err := s.checkUnused(files, set); err != nil {
			return nil, err
		}
	}
	s.report.Errors = append(append([]Problem{}, s.report.Errors...), files.aside.Errors...)
	return s.report.sorted(), nil
}

func (s *session) validateDevice(files *objects, d *device, file string) error {
	err := s.compile(files, d)
	var running saved
	switch {
	case err != nil:
	case file != "":
		running, err = s.readRunning(d, file)
	case s.Running != "" && !d.standsIn():
		s.report.note("%v; its Configs are checked alone", s.noRunning(d))
	}
	if err != nil {
		return err
	}
	in := s.facts(d, running)
	var gaps gaps
	if files.incomplete || files.lacking[d.ref] {
		gaps = append(gaps, nil)
	}
	for i, c := range d.configs {
		in.Configs[i].Intent = c.salvage(d.root, &gaps)
	}
	if s.checkConflicts(d, in.Configs) {
		// Any winner will do to check the rest.
		for rank, i := range byStrength(in.Configs) {
			ranked := *in.Configs[i].Intent
			ranked.Priority, in.Configs[i].Intent = int32(rank), &ranked
		}
	}
	s.checkConstraints(d, in, gaps, file != "")
	return nil
}

// byStrength returns the positions of the Configs that have an intent, the strongest first.
func byStrength(configs []deviation.Config) (order []int) {
	for i, c := range configs {
		if c.Intent != nil && !c.Deleting {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return intent.Compare(configs[a].Intent, configs[b].Intent) })
	return order
}

func (d *device) config(name string) *config {
	if i, found := slices.BinarySearchFunc(d.configs, name, func(c *config, name string) int { return strings.Compare(c.Name, name) }); found {
		return d.configs[i]
	}
	return nil
}

// checkConflicts reports each place where Configs of equal priority disagree, and whether there is any.
func (s *session) checkConflicts(d *device, configs []deviation.Config) bool {
	var (
		met   *peers
		found int
	)
	var intents []*intent.Intent
	for _, i := range byStrength(configs) {
		intents = append(intents, configs[i].Intent)
	}
	orders := intent.NewDisputes(intents)
	for _, in := range intents {
		before := found
		if met == nil || met.priority != in.Priority {
			met = &peers{priority: in.Priority}
		}
		rivals := &met.disputed
		clashes := orders.Add(in) || met.undisputed.Contradict(in.Tree)
		if clashes {
			rivals = &met.all
		}
		for _, rival := range rivals.Rivals(in) {
			for rest := in.Tree; ; {
				at, clashes := intent.Clash(rival.Tree, rest)
				if !clashes {
					break
				}
				s.failConflict(d, in, &intent.Conflict{Path: at, Rival: rival})
				if rest, found = rest.Delete(at), found+1; found == codec.MaxErrors {
					return true
				}
			}
		}
		if met.all.Add(in); clashes || found > before {
			met.disputed.Add(in)
		} else {
			met.undisputed.Add(in.Tree)
		}
	}
	return found > 0
}

// peers are the Configs of one priority that have been checked.
type peers struct {
	priority      int32
	all, disputed intent.Index
	undisputed    intent.Values // of the others
}

func (s *session) failConflict(d *device, in *intent.Intent, conflict *intent.Conflict) {
	c, line := locate(d.root, []*config{d.config(in.Name)}, conflict.Path)
	rival, rivalLine := locate(d.root, []*config{d.config(conflict.Rival.Name)}, conflict.Path)
	s.fail(s.report, c, line, path.Errorf(conflict.Path, ruleConflict,
		"Config %s disagrees with Config %s (%s:%d), which has the same priority %d; make them agree, or change a priority",
		c.Name, rival.Name, rival.doc.File, rivalLine, in.Priority))
}

// checkConstraints reports what the models object to in the config that the
// Configs give together. Each error goes to the line that is nearest to it.
func (s *session) checkConstraints(d *device, in deviation.Facts, gaps gaps, hasRunning bool) {
	s.progress("checking the constraints of " + d.label)
	var configs []*config
	for _, i := range byStrength(in.Configs) {
		configs = append(configs, d.config(in.Configs[i].Name))
	}
	if len(configs) == 0 {
		return
	}
	violations := deviation.Violations(in)
	if len(violations) >= validate.MaxErrors {
		s.report.note("Target %s: the check of constraints stops at %d errors; there may be more", d.label, validate.MaxErrors)
	}
	for _, err := range violations {
		if gaps.explain(err) || slices.ContainsFunc(configs, func(c *config) bool { return c.knows(err) }) {
			continue
		}
		if !hasRunning && (err.Rule == path.RuleLeafref || err.Rule == path.RuleMandatory) {
			err.Message += "; if the device has it, add --running"
		}
		c, line := locate(d.root, configs, err.At)
		s.fail(s.report, c, line, err)
	}
}
