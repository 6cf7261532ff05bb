package controllers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
	"github.com/plumb-net/plumb/internal/live"
)

func (p *setPass) start(ctx context.Context, m *member) (c change, err error) {
	if m.selected {
		o := origin{recipe: m.next.recipe, Revision: p.ledger.Revision, Series: p.ledger.Series, Before: p.trail(m), Beside: m.origin.Beside}
		o.Late = cmp.Or(p.late(m), m.origin.Late)
		if len(o.Before) == 0 || o.Before[0].Content != "" {
			o.Beside = nil
		} else if m.config == nil {
			o.Beside = p.beside(m)
		}
		c, err = p.write(ctx, m, o)
	} else {
		c = p.leave(m, p.set.Spec.Template.Spec.DeletionPolicy)
	}
	if note := c.note; p.forced(m.name) {
		c.note = func() {
			note()
			p.audit.log(dataserver.ID{Namespace: p.key.Namespace, Name: m.name}, live.AuditLine{Action: "force", Config: m.config.Name})
		}
	}
	return c, err
}

func (p *setPass) join(ctx context.Context, m *member) (change, error) {
	r, err := p.render(ctx, m, p.ledger.Completed)
	if err != nil {
		return change{}, err
	}
	if r.fault != "" {
		return change{}, errors.New(r.fault)
	}
	return p.write(ctx, m, origin{recipe: r.recipe, Late: p.late(m)})
}

// giveBack takes a member one step back.
func (p *setPass) giveBack(ctx context.Context, m *member) (change, error) {
	r, err := p.wayBack(ctx, m)
	if err != nil {
		return change{}, err
	}
	_, series, before := p.turn(m)
	o := origin{recipe: r, Before: before[:len(before)-1], Late: m.origin.Late, Beside: m.origin.Beside}
	if o.Content == "" {
		return p.leave(m, ""), nil
	}
	if len(o.Before) > 0 {
		o.Series = series
	}
	return p.write(ctx, m, o)
}

// write gives a member the Config of an origin, if its Config is still as the plan saw it.
func (p *setPass) write(ctx context.Context, m *member, o origin) (change, error) {
	c, digest, err := p.build(ctx, m.name, o.recipe)
	if err != nil {
		return change{}, err
	}
	if err := p.storeContent(ctx, o.Content); err != nil {
		return change{}, err
	}
	o.Format, o.Digest = originFormat, digest
	text, err := json.Marshal(o)
	if err != nil {
		return change{}, err
	}
	annotations := map[string]string{}
	maps.Copy(annotations, c.Annotations)
	if m.config != nil {
		for key, value := range m.config.Annotations {
			if strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") {
				annotations[key] = value
			}
		}
		c.UID, c.ResourceVersion, c.Finalizers = m.config.UID, m.config.ResourceVersion, slices.Clone(m.config.Finalizers)
	}
	annotations[v1alpha1.AnnotationOrigin], c.Annotations = string(text), annotations
	p.written[client.ObjectKeyFromObject(c)] = c.ResourceVersion
	send := func(ctx context.Context) error { return p.Update(ctx, c) }
	if m.config == nil {
		c.Finalizers = []string{v1alpha1.FinalizerRelease}
		send = func(ctx context.Context) error { return p.Create(ctx, c) }
	}
	return change{send, func() {
		m.config, m.origin = c, o
		p.notes.origins[m.name] = parsedOrigin{origin: o, text: string(text), sound: specVersion(c)}
	}}, nil
}

func specVersion(c *v1alpha1.Config) string { return fmt.Sprint(c.UID, c.Generation) }

// leave deletes a member's Config. A policy that spares the device holds even if it is not rolled out yet.
func (p *setPass) leave(m *member, policy v1alpha1.DeletionPolicy) change {
	c := m.config.DeepCopy()
	p.written[client.ObjectKeyFromObject(c)] = c.ResourceVersion
	send := func(ctx context.Context) error {
		if has := c.Spec.DeletionPolicy; policy != has && has != v1alpha1.DeletionOrphan && (policy == v1alpha1.DeletionOrphan || policy == v1alpha1.DeletionKeepDeviations) {
			c.Spec.DeletionPolicy = policy
			if err := p.Update(ctx, c); err != nil {
				return err
			}
		}
		if c.DeletionTimestamp != nil {
			return nil
		}
		return p.Delete(ctx, c, client.Preconditions{UID: &c.UID, ResourceVersion: &c.ResourceVersion})
	}
	return change{send, func() {
		if c.DeletionTimestamp == nil {
			c.DeletionTimestamp, m.config = p.stamp(), c
		}
	}}
}

// orphanAll needs no turns, since it changes no device.
func (p *setPass) orphanAll(ctx context.Context) error {
	var errs []error
	for _, m := range p.members {
		if m.config != nil {
			errs = append(errs, p.leave(m, v1alpha1.DeletionOrphan).makeNow(ctx))
		}
	}
	return errors.Join(append(errs, p.reportState(ctx, progressing("deleting its Configs, and leaving the devices as they are")))...)
}

// tidy does what waits for no turn, when the plan has written nothing.
func (p *setPass) tidy(ctx context.Context, plan rollout.Plan) error {
	if len(plan.Start)+len(plan.Join)+len(plan.Return) > 0 {
		return nil
	}
	var errs []error
	for _, m := range p.members {
		switch {
		case m.config == nil || m.config.DeletionTimestamp != nil:
		case m.target != nil:
			errs = append(errs, p.repair(ctx, m))
		case p.fleet.targets[m.name] == nil && p.blind == nil:
			errs = append(errs, p.dropStray(ctx, m))
		}
	}
	if used := p.contentsInUse(); used != nil && p.blind == nil {
		errs = append(errs, p.sweepRevisions(ctx, used))
	}
	return errors.Join(errs...)
}

// repair undoes an edit of a generated Config.
func (p *setPass) repair(ctx context.Context, m *member) error {
	o := p.notes.origins[m.name]
	if o.err != nil || o.sound == specVersion(m.config) {
		return nil //nolint:nilerr // That is the member's fault, and is reported.
	}
	c, _, err := p.build(ctx, m.name, o.recipe)
	if err != nil && !errors.Is(err, errNoRevision) {
		return err
	}
	if c != nil {
		// Whoever spares the device a deletion is not to be overruled.
		c.Spec.DeletionPolicy = m.config.Spec.DeletionPolicy
		if !sameJSON(c.Spec, m.config.Spec) {
			p.event(m.config, corev1.EventTypeWarning, "Restored", "Generate", "this Config is generated, and an edit of it was undone; change ConfigSet "+p.key.Name)
			undo, err := p.write(ctx, m, o.origin)
			if err != nil {
				return err
			}
			return undo.makeNow(ctx)
		}
	}
	o.sound = specVersion(m.config)
	p.notes.origins[m.name] = o
	return nil
}

// dropStray deletes the Config of a Target that is gone. It is made an orphan
// first, so that it releases nothing if a Target of that name comes meanwhile.
func (p *setPass) dropStray(ctx context.Context, m *member) error {
	if found, err := find(ctx, p.live, client.ObjectKey{Namespace: p.key.Namespace, Name: m.name}, &v1alpha1.Target{}); found || err != nil {
		return err
	}
	// After its CRD is put back, a Target must find the Config that it had.
	if going, err := p.groundGoing(ctx, p.key.Namespace); going || err != nil {
		return err
	}
	return p.leave(m, v1alpha1.DeletionOrphan).makeNow(ctx)
}
