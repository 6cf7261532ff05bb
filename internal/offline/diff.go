package offline

import (
	"fmt"
	"slices"

	"github.com/plumb-net/plumb/deviation"
)

// Diff reports how one device's saved config differs from its Configs, had they been applied.
func Diff(r Request) (*Report, error) {
	s, files, err := start(r)
	if err != nil {
		return nil, err
	}
	d, file, err := s.chooseDevice(files)
	if err != nil {
		return s.invalidOr(err)
	}
	if err := s.compile(files, d); err != nil {
		return nil, err
	}
	running, err := s.readRunning(d, file)
	if err != nil {
		return nil, err
	}
	files.noteAside()
	in := s.facts(d, running)
	if s.checkConflicts(d, in.Configs); !s.report.refused() {
		s.compare(d, in)
	}
	return s.report.sorted(), nil
}

func (s *session) chooseDevice(files *objects) (_ *device, file string, err error) {
	devices := files.devices
	// A ConfigSet that is given alone can only be meant for this device.
	if len(devices) != 1 || len(files.selectable)+len(files.sets) > 0 {
		if devices, err = s.realDevices(files); err != nil {
			return nil, "", err
		}
	}
	if len(devices) == 0 {
		return nil, "", s.noConfig()
	}
	all := labels(devices)
	if s.Target != "" {
		if devices[0].standsIn() {
			devices[0].label = s.Target
		}
		devices = slices.DeleteFunc(slices.Clone(devices), func(d *device) bool { return d.label != s.Target })
	}
	if len(devices) == 0 {
		return nil, "", fmt.Errorf("no Config is for the Target %q; they are for %s", s.Target, all)
	}
	running, err := s.runningFiles(devices)
	if err != nil {
		return nil, "", err
	}
	if len(running) > 1 {
		return nil, "", fmt.Errorf("the Configs are for several Targets (%s); name one, as in: plumb diff %s", all, devices[0].label)
	}
	for d, file := range running {
		return d, file, nil
	}
	return nil, "", s.noRunning(devices[0])
}

func (s *session) compare(d *device, in deviation.Facts) {
	s.progress("comparing " + d.label)
	// Under a hold all drift is reported, and none is planned away.
	in.Target.HoldUntil = in.Now.AddDate(1, 0, 0)
	in.Ledger = deviation.AsApplied(in)
	plan := deviation.Dry(in)
	r := s.report
	r.Deviations, r.Unmanaged = []Deviation{}, []Unmanaged{}
	for _, out := range plan.Outcomes {
		for _, drift := range out.Accepted {
			intended, value := drift.Shown()
			r.Deviations = append(r.Deviations, Deviation{d.label, drift.Config, drift.Text, string(drift.Reason), intended, value, drift.Sensitive, Recorded{}})
		}
		s.noteUnverifiable(d, out)
	}
	for _, p := range deviation.Unmanaged(plan.Applied, in.Running) {
		r.Unmanaged = append(r.Unmanaged, Unmanaged{s.print(p)})
	}
}

// noteUnverifiable names the secrets that the files have and the device does not show.
func (s *session) noteUnverifiable(d *device, out deviation.Outcome) {
	c := d.config(out.Name)
	unverifiable := map[string]bool{}
	for _, secret := range out.Secrets {
		unverifiable[secret.Text] = secret.Check == deviation.Unverifiable
	}
	for _, u := range c.compiled.Unavailable {
		delete(unverifiable, s.print(u.Path))
	}
	for _, p := range c.compiled.Partial.Secrets {
		if at := s.print(p); unverifiable[at] {
			s.report.Unchecked = append(s.report.Unchecked, Problem{
				File: c.doc.File, Line: c.lineOf(d.root, p), Path: at, Message: "the device hides this value, or keeps it in a form that cannot be checked",
			})
		}
	}
}
