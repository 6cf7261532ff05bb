package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
	"github.com/plumb-net/plumb/internal/ledger"
)

const (
	mostAttended = 50
	maxNoteText  = 500
)

var gravity = []v1alpha1.TargetState{v1alpha1.TargetFailed, v1alpha1.TargetInvalid, v1alpha1.TargetUnavailable, v1alpha1.TargetChanging}

func (p *setPass) stamp() *metav1.Time { return new(metav1.NewTime(p.now)) }

// some names the first few of many.
func some(names []string) string {
	const few = 3
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

func (p *setPass) report(ctx context.Context, wait rollout.Wait) error {
	p.lookAgain(wait.Until)
	if p.blind != nil && p.blind.kind == working && p.set.Status.ObservedGeneration == p.set.Generation && p.ledger.State.Halt == nil {
		return nil // What it said holds until there is news.
	}
	status := v1alpha1.ConfigSetStatus{
		Status: *p.set.Status.Status.DeepCopy(), Versions: p.versions(), Warnings: p.warnings(),
		LastHandledReconcile: p.set.Annotations[v1alpha1.AnnotationReconcile],
	}
	r := &v1alpha1.RolloutStatus{Revision: p.ledger.Revision, Version: p.ledgerVersion(), Since: metav1.NewTime(p.ledger.Since)}
	p.count(&status, r)
	st, err := p.describeWait(ctx, wait, &status, r)
	if err != nil {
		return err
	}
	if len(p.policy.Steps) > 0 {
		r.Step = int32(min(p.ledger.State.Step+1, len(p.policy.Steps)))
	}
	if !wait.Until.IsZero() {
		r.Until = new(metav1.NewTime(wait.Until))
	}
	if old := p.set.Status.Rollout; p.blind != nil && old != nil && old.Revision == r.Revision {
		status.Updated, r.Total, r.Version = p.set.Status.Updated, max(old.Total, r.Total), old.Version
	}
	if r.Revision != "" {
		status.Rollout = r
	}
	status.Attention = status.Attention[:min(len(status.Attention), mostAttended)]
	setState(&status.Status, p.set.Generation, st)
	return setStatus(ctx, p.cluster, p.set, &p.set.Status, status)
}

func (p *setPass) ledgerVersion() string {
	if p.blind != nil {
		return ""
	}
	return p.newestRelease()
}

// count fills in the numbers, and all the Targets that need attention.
func (p *setPass) count(status *v1alpha1.ConfigSetStatus, r *v1alpha1.RolloutStatus) {
	one := map[bool]int32{true: 1}
	for _, m := range p.present() {
		t := p.factsOf(m)
		note := v1alpha1.TargetNote{Name: m.name}
		switch fault := cmp.Or(m.fault, p.notes.refusals[m.name], p.shortOfVersion(m)); {
		case t.Work == rollout.Failed:
			note.State, note.Message = v1alpha1.TargetFailed, m.how
		case fault != "":
			note.State, note.Message = v1alpha1.TargetInvalid, fault
		case p.kept(m, t) != "":
			note.State, note.Message = v1alpha1.TargetUnavailable, p.kept(m, t)
		case t.Reach == rollout.Down && (t.Behind || t.Joining || t.Work == rollout.Changing):
			note.State, note.Message = v1alpha1.TargetUnavailable, m.away
		case t.Work == rollout.Changing:
			note.State, note.Message = v1alpha1.TargetChanging, m.how
		}
		if note.Message = oneLine(note.Message, maxNoteText); note.State != "" {
			status.Attention = append(status.Attention, note)
		}
		status.Targets += one[m.selected]
		status.Updated += one[m.next != nil && !m.behind() && note.State == ""]
		r.Total += one[t.Behind || t.Started]
		r.Done += one[t.Started && !t.Behind && t.Work == rollout.Settled]
		r.Changing += one[t.Started && t.Work == rollout.Changing]
		r.Failed += one[t.Started && t.Work == rollout.Failed]
	}
	slices.SortStableFunc(status.Attention, func(a, b v1alpha1.TargetNote) int {
		return slices.Index(gravity, a.State) - slices.Index(gravity, b.State)
	})
}

func (p *setPass) warnings() (warnings []string) {
	targets := map[string][]string{}
	for _, m := range p.members {
		for _, text := range m.warnings {
			targets[text] = append(targets[text], m.name)
		}
	}
	for _, text := range slices.Sorted(maps.Keys(targets)) {
		warnings = append(warnings, oneLine(some(targets[text])+": "+text, maxMessage))
	}
	return warnings[:min(len(warnings), mostListed)]
}

// reportState changes the conditions alone.
func (p *setPass) reportState(ctx context.Context, st state) error {
	status := *p.set.Status.DeepCopy()
	setState(&status.Status, p.set.Generation, st)
	status.LastHandledReconcile = p.set.Annotations[v1alpha1.AnnotationReconcile]
	return setStatus(ctx, p.cluster, p.set, &p.set.Status, status)
}

func (p *setPass) reportFailure(ctx context.Context, err error) error {
	if errors.Is(err, errSetLedger) || errors.Is(err, ledger.ErrNewer) {
		return p.reportState(ctx, state{stalled, v1alpha1.ReasonLedgerCorrupt, err.Error()})
	}
	return p.reportState(ctx, state{retrying, v1alpha1.ReasonLedgerUnavailable, err.Error()})
}

// announce leaves an Event for each turn that the rollout has taken since the ledger was as before.
func (p *setPass) announce(before setLedger) {
	l := p.ledger
	say := func(happened bool, kind, reason, note string) {
		if happened {
			p.event(p.set, kind, reason, "Rollout", "revision "+l.Revision+" "+note)
		}
	}
	fresh := l.Revision != before.Revision
	say(fresh, corev1.EventTypeNormal, "NewRevision", "is new")
	say(l.Resumed != before.Resumed, corev1.EventTypeNormal, "Resumed", "is resumed")
	if names, _ := p.order(v1alpha1.AnnotationForce); l.Forced != before.Forced {
		say(true, corev1.EventTypeWarning, "Forced", "is forced past windows, steps and gates on "+cmp.Or(names, "every Target"))
	}
	if l.State.Halt != nil && (before.State.Halt == nil || l.Resumed != before.Resumed || l.Undone != before.Undone) {
		say(true, corev1.EventTypeWarning, "Halted", "is halted, "+p.describeHalt())
	}
	say(l.State.Complete && (fresh || !before.State.Complete), corev1.EventTypeNormal, "RolledOut", "is rolled out")
}
