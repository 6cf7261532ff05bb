// Package lab runs a whole plumb in one process: a control plane, the operator,
// and simulated devices with their Targets.
//
// All of it lives in one folder, which one lab holds at a time, and survives a
// crash. The lab makes each object once. From then on the object is the user's:
// a restart only keeps a Target's address and host key up with its device's port, and the
// built-in model up with the binary.
// It is sized for a few people, and up to MaxDevices devices.
package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"

	"github.com/plumb-net/plumb/config"
	"github.com/plumb-net/plumb/internal/controlplane"
	"github.com/plumb-net/plumb/internal/sim"
)

// The number of devices in a lab.
const (
	DefaultDevices = 3
	MaxDevices     = 1000
)

// Options describe a lab. What they leave unset stays as the lab had it.
type Options struct {
	Dir       string
	Devices   int
	Models    Models
	Revertive *bool           // true in a new lab
	Passwords *sim.SecretMode // sim.Hash in a new lab
	Protocol  *Protocol       // GNMI in a new lab
	Profile   *sim.Vendor     // sim.Generic in a new lab

	// Operate runs the operator until its context ends.
	Operate func(ctx context.Context, api *rest.Config, revertive bool, schemaRoot string) error

	// Ready is called once, when the Targets are Ready.
	Ready func(Summary)

	// Notes takes lines for the user, on what is not as they may expect.
	Notes io.Writer

	patience patience // set by tests
}

// A Summary describes a running lab.
type Summary struct {
	Kubeconfig   string // an absolute path
	Registry     string // the host and port of an OCI registry
	Devices      []string
	Revertive    bool
	DefaultModel bool
}

type lab struct {
	Options
	record *record
}

// Run runs a lab until the context ends, which is not an error.
func Run(ctx context.Context, o Options) (err error) {
	if o.Dir, err = filepath.Abs(o.Dir); err != nil {
		return err
	}
	if o.Models, err = o.Models.absolute(); err != nil {
		return err
	}
	// This comes first, since it holds the lock on the folder.
	api, err := controlplane.Start(ctx, controlplane.Options{Dir: o.Dir, CRDs: config.CRDs})
	if err != nil {
		return unlessStopped(ctx, err)
	}
	l := &lab{Options: o}
	return errors.Join(unlessStopped(ctx, l.run(ctx, api.Config())), api.Close())
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	return nil
}

func (l *lab) run(ctx context.Context, api *rest.Config) error {
	if err := l.openRecord(); err != nil {
		return err
	}
	began := time.Now()
	models, err := l.record.Models.load()
	if err != nil {
		return err
	}
	if l.patience == (patience{}) {
		l.patience = patienceFor(time.Since(began), len(l.record.Devices))
	}
	stopDevices, err := l.startDevices(models)
	if err != nil {
		return err
	}
	defer stopDevices()
	registry, stopRegistry, err := l.startRegistry()
	if err != nil {
		return fmt.Errorf("the registry: %w", err)
	}
	defer stopRegistry()

	objects, err := newObjects(api)
	if err != nil {
		return err
	}
	request, err := l.register(ctx, objects, models.sources)
	if err != nil {
		return err
	}

	// The operator stops before the devices, or it would report them unreachable.
	ctx, stop := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := l.Operate(ctx, api, l.record.Revertive, models.root); err != nil {
			stop(fmt.Errorf("the operator: %w", err))
		}
		stop(errors.New("the operator stopped"))
	}()
	defer func() {
		stop(nil)
		<-stopped
	}()

	if err := l.awaitTargets(ctx, objects, request); err != nil {
		return err
	}
	l.record.WasReady = true
	if err := l.record.save(l.Dir); err != nil {
		return err
	}
	l.Ready(Summary{
		Kubeconfig:   filepath.Join(l.Dir, "kubeconfig"),
		Registry:     registry,
		Devices:      l.record.names(),
		Revertive:    l.record.Revertive,
		DefaultModel: l.record.Models.isDefault(),
	})
	<-ctx.Done()
	return context.Cause(ctx)
}

func (l *lab) note(format string, args ...any) { fmt.Fprintf(l.Notes, format+"\n", args...) }
