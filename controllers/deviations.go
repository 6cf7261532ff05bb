package controllers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/manifest"
)

// reportDeviation brings a Config's Deviation up to date. Every write carries
// the version that was read, so a user's edit is never overwritten unseen.
func (p *pass) reportDeviation(ctx context.Context, c *v1alpha1.Config, out *deviation.Outcome) error {
	d := p.deviations[c.Name]
	if out == nil || p.plan().Lost {
		return p.reportFrozen(ctx, d)
	}
	if d == nil && len(out.Accepted)+len(out.Pending) == 0 {
		return nil
	}
	record := p.record(c, d, out)
	if d != nil && (record.Empty() || d.DeletionTimestamp != nil && record.Open == 0) {
		return p.dropDeviation(ctx, d)
	}
	if d == nil || d.DeletionTimestamp == nil && (record.Changed || !p.wellFormed(d, c.Name)) {
		var err error
		if d, err = p.writeDeviation(ctx, c, d, record); err != nil {
			return err
		}
	}
	return setStatus(ctx, p.cluster, d, &d.Status, deviationStatus(d, record, out))
}

func (p *pass) record(c *v1alpha1.Config, d *v1alpha1.Deviation, out *deviation.Outcome) deviation.Record {
	var (
		stored    *deviation.Stored
		acceptFor time.Duration
	)
	if d != nil {
		stored = p.stored(d)
	}
	if c.Spec.AcceptFor != nil {
		acceptFor = c.Spec.AcceptFor.Duration
	}
	return deviation.Recorder{
		Key: p.report.Key, Sequence: p.report.LedgerSequence, Settled: p.plan().Settled,
		Now: time.Now(), HoldUntil: p.input.Target.HoldUntil,
	}.Record(stored, *out, acceptFor)
}

// reportFrozen says why a Deviation cannot follow its device. Its entries are kept.
func (p *pass) reportFrozen(ctx context.Context, d *v1alpha1.Deviation) error {
	why := p.obstacle()
	if plan := p.plan(); plan != nil && plan.Lost {
		why = new(problemState(deviation.ProblemLost))
	}
	if d == nil || why == nil {
		return nil
	}
	return p.setDeviationState(ctx, d, p.ofTarget(*why))
}

func (p *pass) setDeviationState(ctx context.Context, d *v1alpha1.Deviation, st state) error {
	status := *d.Status.DeepCopy()
	setState(&status.Status, d.Generation, st)
	return setStatus(ctx, p.cluster, d, &d.Status, status)
}

func (p *pass) wellFormed(d *v1alpha1.Deviation, config string) bool {
	return d.Labels[v1alpha1.LabelTarget] == p.key.Name && d.Spec.ConfigName == config &&
		slices.Contains(d.Finalizers, v1alpha1.FinalizerReject) == (config != "")
}

// store creates or updates a Deviation. d is nil for a new one.
func (p *pass) store(ctx context.Context, d *v1alpha1.Deviation, name string, fill func(*v1alpha1.Deviation)) (*v1alpha1.Deviation, error) {
	if d == nil {
		d = &v1alpha1.Deviation{ObjectMeta: metav1.ObjectMeta{Namespace: p.key.Namespace, Name: name}}
	}
	metav1.SetMetaDataLabel(&d.ObjectMeta, v1alpha1.LabelTarget, p.key.Name)
	if fill(d); d.ResourceVersion == "" {
		return d, p.Create(ctx, d)
	}
	return d, p.Update(ctx, d)
}

func (p *pass) writeDeviation(ctx context.Context, c *v1alpha1.Config, d *v1alpha1.Deviation, record deviation.Record) (*v1alpha1.Deviation, error) {
	d, err := p.store(ctx, d, c.Name, func(d *v1alpha1.Deviation) {
		controllerutil.AddFinalizer(d, v1alpha1.FinalizerReject)
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, v1alpha1.AnnotationRecorded, record.Recorded)
		d.Spec = v1alpha1.DeviationSpec{TargetName: p.key.Name, ConfigName: c.Name, Deviations: map[string]v1alpha1.DeviationEntry{}}
		for path, e := range record.Entries {
			d.Spec.Deviations[path] = manifest.Entry(e)
		}
	})
	if apierrors.IsAlreadyExists(err) {
		err = cmp.Or(p.dropLeftover(ctx, c), err)
	}
	if err != nil {
		return nil, err
	}
	p.audit.accepted(c, record.New)
	if len(record.Dropped) > 0 {
		p.event(d, corev1.EventTypeWarning, "EntryDropped", "Record",
			"plumb did not record "+firstOf(record.Dropped[0], len(record.Dropped))+"; to set a value, write it in a Config")
	}
	return d, nil
}

// dropLeftover deletes the Deviation of an earlier Config that had this one's
// name and another Target. That Target keeps it for as long as its device is away.
func (p *pass) dropLeftover(ctx context.Context, c *v1alpha1.Config) error {
	var (
		d       v1alpha1.Deviation
		current v1alpha1.Config
	)
	key := client.ObjectKeyFromObject(c)
	if found, err := find(ctx, p.live, key, &d); !found || d.Spec.TargetName == p.key.Name {
		return err
	}
	// This Config may be the earlier one.
	if found, err := find(ctx, p.live, key, &current); !found || current.UID != c.UID {
		return err
	}
	return p.dropDeviation(ctx, &d)
}

func deviationStatus(d *v1alpha1.Deviation, record deviation.Record, out *deviation.Outcome) v1alpha1.DeviationStatus {
	status := v1alpha1.DeviationStatus{
		Status: *d.Status.Status.DeepCopy(), Count: int32(len(out.Accepted) + len(out.Pending)), Omitted: int32(record.Omitted),
	}
	for path, e := range record.Pending {
		if status.Pending == nil {
			status.Pending = map[string]v1alpha1.PendingEntry{}
		}
		status.Pending[path] = v1alpha1.PendingEntry{DeviationEntry: manifest.Entry(e.Entry), Cause: oneLine(e.Cause, maxMessage)}
	}
	st := state{ready, v1alpha1.ReasonRecorded, counted(len(out.Accepted), "deviation is", "deviations are") + " accepted"}
	switch {
	case len(out.Pending) > 0:
		st = pendingState(out.Pending)
	case record.Open > 0:
		st = progressing("carrying out " + counted(record.Open, "rejection or edit", "rejections or edits"))
	}
	setState(&status.Status, d.Generation, st)
	return status
}

func (p *pass) unmanagedName() string { return p.key.Name + v1alpha1.UnmanagedSuffix }

// reportUnmanaged lists the config that no Config owns. Whatever a user does to
// this report, it is only written again.
func (p *pass) reportUnmanaged(ctx context.Context) error {
	d := p.deviations[p.unmanagedName()]
	if p.plan() == nil {
		return p.reportFrozen(ctx, d)
	}
	report := p.findUnmanaged()
	if d != nil && (report.total == 0 || d.DeletionTimestamp != nil) {
		return p.dropDeviation(ctx, d)
	}
	if report.total == 0 {
		return nil
	}
	spec := v1alpha1.DeviationSpec{TargetName: p.key.Name, Deviations: report.entries}
	if d == nil || !sameJSON(d.Spec, spec) || !p.wellFormed(d, "") {
		var err error
		d, err = p.store(ctx, d, p.unmanagedName(), func(d *v1alpha1.Deviation) {
			controllerutil.RemoveFinalizer(d, v1alpha1.FinalizerReject)
			d.Spec = *spec.DeepCopy()
		})
		if err != nil {
			return err
		}
	}
	status := v1alpha1.DeviationStatus{Status: *d.Status.Status.DeepCopy(), Count: int32(report.total), Omitted: int32(report.total - len(report.entries))}
	setState(&status.Status, d.Generation, state{ready, v1alpha1.ReasonRecorded, fmt.Sprintf("no Config owns %s", counted(report.total, "path", "paths"))})
	return setStatus(ctx, p.cluster, d, &d.Status, status)
}

func (p *pass) findUnmanaged() unmanagedReport {
	report := unmanagedReport{applied: p.plan().Applied, running: p.report.Running, entries: map[string]v1alpha1.DeviationEntry{}}
	if last := p.notes.unmanaged; last.applied == report.applied && last.running == report.running {
		return last
	}
	var budget deviation.Budget
	paths := deviation.Unmanaged(report.applied, report.running)
	for _, path := range paths {
		text := deviation.Print(p.report.Key, path)
		if !budget.Take(text, deviation.Entry{}) {
			break
		}
		report.entries[text] = v1alpha1.DeviationEntry{Reason: v1alpha1.DeviationUnmanaged}
	}
	report.total = len(paths)
	p.notes.unmanaged = report
	return report
}
