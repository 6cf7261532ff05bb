// Package offline answers questions about manifests with no cluster and no
// device: whether they are valid, how a saved config differs from them, and
// what they would write. It also converts SDC's manifests. A data server plans
// manifests by the same code, with the facts of its devices.
//
// It gathers from files the facts that the controllers gather from the API
// server, and leaves every decision about config to package deviation. What it
// adds is the file and line of each mistake. It holds no state between calls,
// and one device's saved config in memory at a time.
package offline

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/ledger"
	"github.com/plumb-net/plumb/internal/manifest"
	"github.com/plumb-net/plumb/internal/yang/path"
	"github.com/plumb-net/plumb/internal/yang/schema"
)

// A Request names the files to work on. The path "-" is Stdin.
type Request struct {
	// Schemas are folders of models. Include and Exclude choose among their files.
	Schemas, Include, Exclude []string

	// Files holds the manifests, and Base, for Plan, their earlier version.
	Files, Base []string
	Recursive   bool

	// Running is a saved config, or a folder with one for each Target.
	Running string

	// Target, for Diff, chooses one of several.
	Target string

	Stdin io.Reader

	// Progress, if set, is told of each step that may take long.
	Progress func(step string)
}

// A session is the work on one Request.
type session struct {
	Request
	report  *Report
	base    *objects // empty if there is none
	key     ledger.Key
	dirs    []modelDir
	models  []schema.File
	schemas map[string]*schema.Schema // by their options

	// everyModel returns the root that the models would have without Include and Exclude.
	everyModel func() *schema.Node
}

// start reads the manifests and the models' files.
func start(r Request) (*session, *objects, error) {
	s := &session{Request: r, report: &Report{}, schemas: map[string]*schema.Schema{}}
	s.everyModel = sync.OnceValue(s.compileEveryModel)
	// With a key that is known, a digest would give a short secret away.
	rand.Read(s.key[:])
	uses := 0
	for _, paths := range [][]string{r.Files, r.Base, {r.Running}} {
		if slices.Contains(paths, "-") {
			uses++
		}
	}
	if uses > 1 {
		return nil, nil, errors.New("stdin can be read once; give - to only one of -f, --base and --running")
	}
	files, base, err := s.readManifests()
	if err = errors.Join(err, s.readModels()); err != nil {
		return nil, nil, err
	}
	s.base = base
	return s, files, nil
}

func (s *session) progress(step string) {
	if s.Progress != nil {
		s.Progress(step)
	}
}

// facts returns what a decision takes to know about a device that has no ledger.
func (s *session) facts(d *device, running saved) deviation.Facts {
	in := deviation.Facts{
		Now: time.Now(), Root: d.root, Running: running.tree, Unknown: running.unknown,
		Key: s.key, Skip: d.skip, Target: manifest.Target(&d.Target), History: deviation.NewHistory(),
	}
	// These are requests to an operator, and say nothing of what the files mean.
	in.Target.FirstContact, in.Target.Reprovision = deviation.ApplyAtOnce, ""
	for _, c := range d.configs {
		in.Configs = append(in.Configs, c.fact(d))
	}
	return in
}

// print returns a path with its secret keys masked.
func (s *session) print(p path.Path) string { return deviation.Print(s.key, p) }

// realDevices returns the devices without those that stand in for the Targets
// of a ConfigSet.
func (s *session) realDevices(files *objects) ([]*device, error) {
	var errs []error
	needsTargets := func(doc manifest.Document) {
		if len(files.selectable) == 0 {
			errs = append(errs, fmt.Errorf("%s: it selects Targets by label, and the files hold none; add them with -f", subject(doc)))
		}
	}
	for _, d := range files.devices {
		if d.standsIn() {
			needsTargets(d.configs[0].doc)
		}
	}
	for _, set := range files.sortedSets() {
		if set.Spec.Release == nil {
			needsTargets(set.doc)
		}
	}
	return slices.DeleteFunc(slices.Clone(files.devices), (*device).standsIn), errors.Join(errs...)
}

// invalidOr returns the mistakes in the manifests, which may be the cause of err, or else err.
func (s *session) invalidOr(err error) (*Report, error) {
	if s.report.refused() {
		return s.report.sorted(), nil
	}
	return nil, err
}

func (s *session) noConfig() error {
	errs := []error{fmt.Errorf("there is no Config in %s", strings.Join(s.Files, ", "))}
	for _, set := range s.report.Unchecked {
		errs = append(errs, errors.New(set.String()))
	}
	return errors.Join(errs...)
}

func subject(doc manifest.Document) string {
	return fmt.Sprintf("%s: %s %s", doc.Position(), doc.Object.GetKind(), doc.Object.GetName())
}

// brief lists the first few names.
func brief(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
