package controllers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/dataserver"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/manifest"
)

// obstacle returns why the device cannot be served, or nil if it can or that is not known yet.
func (p *pass) obstacle() *state {
	switch {
	case p.unlinked != nil:
		return p.unlinked
	case p.report != nil && p.report.Failure != nil:
		return new(failureState(p.key.Name, p.report.Failure))
	default:
		return nil
	}
}

// plan returns the latest state of affairs, or nil if there is none.
func (p *pass) plan() *deviation.Plan {
	if p.report == nil || p.report.Plan == nil || p.report.Plan.Wait != "" {
		return nil
	}
	return p.report.Plan
}

// refreshed reports whether the latest requests to reconcile have been acted on.
func (p *pass) refreshed() bool { return p.report != nil && p.report.Input.Refresh == p.input.Refresh }

func (p *pass) reportTarget(ctx context.Context) error {
	t := p.target
	status := *t.Status.DeepCopy()
	switch obstacle := p.obstacle(); {
	case obstacle != nil:
		setState(&status.Status, t.Generation, *obstacle)
		status.SyncMode = ""
	case p.plan() != nil && p.report.Input.Target == p.input.Target:
		describeDevice(t, &status, p.report)
	case status.ObservedGeneration != t.Generation:
		setState(&status.Status, t.Generation, progressing("reading the device"))
	}
	if p.refreshed() && (p.obstacle() != nil || p.plan() != nil) {
		status.LastHandledReconcile = t.Annotations[v1alpha1.AnnotationReconcile]
	}
	if p.api != nil && shardOf(t) == p.shard.name {
		status.DataServer, status.DataServerKey = p.api.Address, p.api.Key
	}
	describeMode(t, &status.Status)
	if p.input != nil {
		setFlag(&status.Status, v1alpha1.ConditionSkipIgnored, len(p.badSkip) > 0, v1alpha1.ReasonInvalidPath, deviation.Describe(p.badSkip))
	}
	before := t.Status.Conditions
	if err := setStatus(ctx, p.cluster, t, &t.Status, status); err != nil {
		return err
	}
	for _, kind := range []string{v1alpha1.ConditionLedgerLost, v1alpha1.ConditionConfigLost, v1alpha1.ConditionSaveFailed} {
		if c := meta.FindStatusCondition(status.Conditions, kind); c != nil && !meta.IsStatusConditionTrue(before, kind) {
			p.event(t, corev1.EventTypeWarning, c.Reason, "Sync", c.Message)
		}
	}
	return nil
}

func describeDevice(t *v1alpha1.Target, status *v1alpha1.TargetStatus, r *dataserver.Report) {
	st := state{ready, v1alpha1.ReasonConnected, "connected"}
	switch {
	case r.Plan.Reprovision != nil:
		st = problemState(r.Plan.Reprovision)
		st.message = "cannot reprovision: " + st.message
	case r.Plan.Lost:
		st = problemState(deviation.ProblemLost)
	case t.Spec.Suspend:
		st.message = "connected; writes are suspended"
	case r.Plan.Unapproved:
		st.message = "connected; the first write waits for plumb approve"
	}
	s := &status.Status
	setState(s, t.Generation, st)
	setFlag(s, v1alpha1.ConditionConfigLost, r.Plan.Lost, v1alpha1.ReasonConfigLost, deviation.ProblemLost.Message)
	setFlag(s, v1alpha1.ConditionAwaitingApproval, r.Plan.Unapproved, v1alpha1.ReasonAwaitingApproval,
		"each Config's status.plan shows what would be written; run plumb approve "+t.Name)
	setFlag(s, v1alpha1.ConditionLedgerLost, r.LedgerRebuilt, v1alpha1.ReasonLedgerLost,
		"the ledger was gone or old, and is rebuilt: differences count as drift, and what the device had is never released")

	setFlag(s, v1alpha1.ConditionSaveFailed, r.Unsaved != nil, v1alpha1.ReasonSaveFailed, fmt.Sprint(r.Unsaved))

	status.Profile, status.StartupConfig = v1alpha1.Profile(r.Traits.Profile), startupConfig(r)
	if status.SyncMode = v1alpha1.SyncPoll; r.Streaming {
		status.SyncMode = v1alpha1.SyncStream
	}
	status.LedgerSequence = max(status.LedgerSequence, r.LedgerSequence)
	status.DifferingModels = differingModels(r)
	status.UnknownNodes, status.UnknownPaths = int32(len(r.Unknown)), nil
	for _, u := range r.Unknown {
		status.UnknownPaths = append(status.UnknownPaths, oneLine(strings.TrimSuffix(u.Parent.String(), "/")+"/"+u.Name, maxMessage))
	}
	slices.Sort(status.UnknownPaths)
	status.UnknownPaths = status.UnknownPaths[:min(len(r.Unknown), mostListed)]
}

func startupConfig(r *dataserver.Report) v1alpha1.StartupConfig {
	switch {
	case !r.Input.Save:
		return ""
	case !r.Traits.Saves:
		return v1alpha1.StartupUnsupported
	case r.Unsaved != nil:
		return v1alpha1.StartupNotSaved
	default:
		return v1alpha1.StartupSaved
	}
}

func differingModels(r *dataserver.Report) (differing []v1alpha1.DifferingModel) {
	versions := make(map[string]string, len(r.Models))
	for _, m := range r.Models {
		versions[m.Name] = m.Version
	}
	for _, m := range r.Input.Link.Schema.Modules() {
		device, ours := versions[m.Name], cmp.Or(m.Version, m.Revision)
		if m.Implemented && device != "" && ours != "" && device != m.Version && device != m.Revision && len(differing) < mostListed {
			differing = append(differing, v1alpha1.DifferingModel{Name: m.Name, Device: oneLine(device, 100), Schema: ours})
		}
	}
	return differing
}

// describeMode reports a hold, and a label or hold that cannot be read.
func describeMode(t *v1alpha1.Target, s *v1alpha1.Status) {
	until, err := manifest.HoldUntil(t)
	message := "drift is accepted until " + until.Format(time.RFC3339)
	if reason := t.Annotations[v1alpha1.AnnotationHoldReason]; reason != "" {
		message += ": " + reason
	}
	setFlag(s, v1alpha1.ConditionHeld, err == nil && time.Now().Before(until), v1alpha1.ReasonHeld, message)

	reason := v1alpha1.ReasonInvalidHold
	if err == nil {
		reason, err = v1alpha1.ReasonInvalidLabel, manifest.CheckLabel(t)
	}
	setFlag(s, v1alpha1.ConditionModeUnknown, err != nil, reason, fmt.Sprint(err))
}
