package offline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
)

// maxTransactions ends a plan that does not settle. A device takes a few: its
// reverts, its changes, and those that had to wait for them.
const maxTransactions = 32

// Plan reports what applying the manifests would write to each device. The base
// is taken as applied, so what it has and the manifests lack is let go.
func Plan(r Request) (*Report, error) {
	s, files, err := start(r)
	if err != nil {
		return nil, err
	}
	s.joinBase(files)
	devices, err := s.realDevices(files)
	if err == nil {
		// A set that cannot be rendered in the base would not be let go.
		_, err = s.realDevices(s.base)
	}
	if err != nil {
		return s.invalidOr(err)
	}
	if len(files.devices) == 0 && len(s.report.Errors) == 0 {
		return nil, s.noConfig()
	}
	running, err := s.runningFiles(devices)
	if err != nil {
		return s.invalidOr(err)
	}
	files.noteSuspendedSets()
	s.report.Changes = []Change{}
	var errs []error
	for _, d := range devices {
		if err := s.compile(files, d); err != nil {
			return nil, err
		}
		if running[d] == "" {
			errs = append(errs, s.noRunning(d))
		} else {
			errs = append(errs, s.plan(files, d, running[d]))
		}
	}
	if err := errors.Join(errs...); s.report.refused() || err != nil {
		return s.invalidOr(err)
	}
	files.noteAside()
	return s.report.sorted(), nil
}

// joinBase adds to files the devices that only the base has Configs for.
func (s *session) joinBase(files *objects) {
	if s.base.incomplete {
		// What is not read would not be let go, and the plan would hide that.
		s.report.Errors = append(s.report.Errors, s.base.report.Errors...)
		return
	}
	for key, old := range s.base.configs {
		if c := files.configs[key]; c != nil && c.Spec.TargetName != "" && c.Spec.TargetName != old.Spec.TargetName {
			s.failMoved(c, old.Spec.TargetName)
		}
	}
	s.joinSets(files)
	var emptied []*device
	for _, old := range s.base.devices {
		if old.standsIn() {
			for _, c := range old.configs {
				s.noteUnselecting(c.doc)
			}
			continue
		}
		if files.device(old.ref) != nil || len(old.configs) == 0 {
			continue
		}
		d := &device{ref: old.ref, targetObject: old.targetObject}
		if t, kept := files.targets[old.ref]; kept {
			d.targetObject = t
		} else if old.doc.Object != nil {
			s.report.note("the Target %s goes too; its deletions are written only if its Configs go first", d.name)
		}
		emptied = append(emptied, d)
	}
	files.addDevices(emptied)
}

// failMoved reports a Config whose Target is not the one that it had, which the API server would refuse.
func (s *session) failMoved(c *config, from string) {
	s.report.fail(c.doc, c.spec().Field("targetName").Line, "spec.targetName", path.RuleType,
		fmt.Sprintf("this cannot be changed from %s; give the Config a new name", from))
}

// joinSets takes from the base the generated Configs whose absence from the
// files is no deletion, and notes those that the base cannot show.
func (s *session) joinSets(files *objects) {
	for _, old := range s.base.devices {
		given := files.canSelect[old.ref]
		old.configs = slices.DeleteFunc(old.configs, func(c *config) bool {
			left := c.set != nil && !given && files.sets[files.ref(c.set)] != nil
			if left {
				s.report.note("the Target %s is only in the base; deleting a Target does not change its device", old.name)
			}
			return left || files.unrendered[files.ref(c)] != nil
		})
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.base.unrendered), ref.compare) {
		if files.unrendered[key] == nil {
			s.report.note("%s cannot be rendered for every Target in the base, so there it counts as never applied", subject(s.base.unrendered[key].doc))
		}
	}
	for _, set := range s.base.sortedSets() {
		if len(set.selected) == 0 {
			s.noteUnselecting(set.doc)
		}
		s.checkUnrenderedDeletions(files, set)
	}
}

func (s *session) noteUnselecting(set manifest.Document) {
	s.report.note("%s selects no Target in the base, so it counts as never applied; are its Targets among the files?", subject(set))
}

func (s *session) plan(files *objects, d *device, file string) error {
	running, err := s.readRunning(d, file)
	if err != nil {
		return err
	}
	in := s.facts(d, running)
	if s.checkConflicts(d, in.Configs) || files.incomplete || slices.ContainsFunc(d.configs, func(c *config) bool { return c.compiled.Intent == nil }) {
		return nil
	}
	if old := s.base.device(d.ref); old != nil {
		s.assumeApplied(old, d, &in)
	}
	return s.settle(d, in)
}

// settle notes the transactions that would bring a device to rest.
func (s *session) settle(d *device, in deviation.Facts) error {
	s.progress("planning " + d.label)
	for range maxTransactions {
		plan := deviation.Dry(in)
		if !plan.Acts() {
			return s.explainWaiting(d, in, plan)
		}
		for _, e := range plan.Edits {
			from, to := e.Shown()
			s.report.Changes = append(s.report.Changes, Change{d.label, e.Config, e.Text, string(e.Op), from, to, e.Sensitive, e.Cause.Reverts()})
		}
		if in.Running = plan.Result; plan.Next != nil {
			in.Ledger = plan.Next
		}
	}
	return fmt.Errorf("Target %s: the plan does not settle in %d transactions", d.label, maxTransactions)
}

// assumeApplied gives the facts the ledger that the old Configs would have left,
// and those of them that are now deleted.
func (s *session) assumeApplied(old, d *device, in *deviation.Facts) {
	before := *in
	before.Configs = nil
	for _, c := range old.configs {
		if s.compileConfig(s.base, d.root, c); c.compiled.Intent == nil {
			s.report.note("%s is not valid in the base, so it counts as never applied", subject(c.doc))
			if d.config(c.Name) == nil {
				s.failUnknownDeletion(c.doc, c.Spec.DeletionPolicy)
			}
			continue
		}
		fact := c.fact(d)
		before.Configs = append(before.Configs, fact)
		if d.config(c.Name) == nil {
			fact.Deleting = true
			in.Configs = append(in.Configs, fact)
		}
	}
	slices.SortFunc(in.Configs, func(a, b deviation.Config) int { return strings.Compare(a.Name, b.Name) })
	in.Ledger = deviation.AsApplied(before)
	for _, c := range before.Configs {
		if in.Ledger.Record(c.Name) == nil {
			s.report.note("Target %s: Config %s disagrees with another in the base, so it counts as never applied", d.label, c.Name)
		}
	}
	// Only the real ledger knows which entries plumb made. One in which other
	// config lives, as in a physical port, was most likely there before.
	before.Ledger, before.Target.HoldUntil = in.Ledger, in.Now.AddDate(1, 0, 0)
	for _, p := range deviation.Unmanaged(deviation.Dry(before).Applied, in.Running) {
		for ; len(p) > 0; p = p.Parent() {
			delete(in.Ledger.Created, p.Qualified())
		}
	}
}

// explainWaiting says why a part of the plan cannot be written.
func (s *session) explainWaiting(d *device, in deviation.Facts, plan deviation.Plan) error {
	var errs []error
	for _, out := range plan.Outcomes {
		for _, pending := range out.Pending {
			s.report.note("Target %s: the drift at %s is not reverted: %s", d.label, pending.Text, pending.Problem.Message)
		}
		switch {
		case out.Problem == nil:
		case out.Problem.Kind == deviation.Suspended:
			s.report.note("Target %s: %s of Config %s not written, since %s", d.label, count(len(out.Preview), "change"), out.Name, out.Problem.Message)
		case d.config(out.Name) != nil && d.config(out.Name).standing:
			s.report.note("Target %s: Config %s, which is not among the files, waits: %s", d.label, out.Name, out.Problem.Message)
		default:
			errs = append(errs, fmt.Errorf("Target %s: Config %s would not be applied: %s", d.label, out.Name, out.Problem.Message))
		}
	}
	if errs != nil && !s.checkConflicts(d, in.Configs) {
		// Where the models are what objects, this says the same with lines.
		s.checkConstraints(d, in, nil, true)
	}
	return errors.Join(errs...)
}
