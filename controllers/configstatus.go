package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/deviation"
	"github.com/plumb-net/plumb/internal/manifest"
)

const (
	mostPlanned = 100
	mostSecrets = 1000

	// maxStatusValue bounds a value in a Config's status.
	maxStatusValue = 1 << 10
)

// reported returns a Config's place in the latest report, or -1 if that is of another version of it.
func (p *pass) reported(c *v1alpha1.Config) int {
	if p.report == nil {
		return -1
	}
	facts := p.report.Input.Configs
	i, ok := slices.BinarySearchFunc(facts, c.Name, func(f deviation.Config, name string) int { return strings.Compare(f.Name, name) })
	if !ok || facts[i].UID != string(c.UID) || facts[i].Generation != c.Generation || facts[i].Deleting != (c.DeletionTimestamp != nil) {
		return -1
	}
	// A Secret changes the intent, and not the generation.
	if co := p.notes.compiled[c.UID]; co.Compiled != nil && co.fault() == nil && facts[i].Intent != co.Intent {
		return -1
	}
	return i
}

func (p *pass) reportConfig(ctx context.Context, c *v1alpha1.Config) error {
	var out *deviation.Outcome
	i := p.reported(c)
	if i >= 0 && p.plan() != nil && !p.plan().Outcomes[i].Checking {
		out = &p.plan().Outcomes[i]
	}
	if c.DeletionTimestamp == nil {
		// The Deviation goes first, so that whoever waits for the Config finds it current.
		err := p.reportDeviation(ctx, c, out)
		if isBehind(err) {
			return err
		}
		// If it cannot be written at all, as under a quota, the status must still tell of the drift.
		return errors.Join(err, p.setConfigStatus(ctx, c, p.configStatus(c, out)))
	}
	if !slices.Contains(c.Finalizers, v1alpha1.FinalizerRelease) {
		return nil
	}
	if out != nil && out.Applied.IsZero() || i >= 0 && p.report.Failure != nil && p.needsNoDevice(c) {
		return p.releaseConfig(ctx, c)
	}
	var err error
	if d := p.deviations[c.Name]; d != nil && d.DeletionTimestamp != nil {
		err = p.dropDeviation(ctx, d)
	}
	return errors.Join(err, p.setConfigStatus(ctx, c, p.configStatus(c, out)))
}

// needsNoDevice reports whether a Config can be deleted while its device is away.
func (p *pass) needsNoDevice(c *v1alpha1.Config) bool {
	return c.Spec.DeletionPolicy == v1alpha1.DeletionOrphan && p.report.OrphansNoted || p.report.InLedger != nil && !p.report.InLedger[c.Name]
}

func (p *pass) configStatus(c *v1alpha1.Config, out *deviation.Outcome) v1alpha1.ConfigStatus {
	status := *c.Status.DeepCopy()
	st, known := p.configState(c, out)
	// A Config that waits for its turn at a new secret is as it should be.
	if st.reason == v1alpha1.ReasonSecretChanged && isReady(c.Generation, c.Status.Status) {
		if st.kind = ready; out != nil {
			out = new(*out)
			out.Current = true
		}
	}
	if known {
		setState(&status.Status, c.Generation, st)
	}
	status.Mode = new(manifest.Mode(c, p.target, p.revertive))
	if until, _ := manifest.HoldUntil(p.target); time.Now().Before(until) {
		status.Mode = &v1alpha1.Mode{Name: v1alpha1.ModeNonRevertive, Source: v1alpha1.ModeFromHold}
	}
	if p.refreshed() && (out != nil || p.obstacle() != nil) {
		status.LastHandledReconcile = c.Annotations[v1alpha1.AnnotationReconcile]
	}
	switch obstacle := p.obstacle(); {
	case obstacle != nil:
		setCondition(&status.Status, v1alpha1.ConditionInSync, metav1.ConditionUnknown, obstacle.reason, p.ofTarget(*obstacle).message)
	case out != nil && p.plan().Lost:
		setCondition(&status.Status, v1alpha1.ConditionInSync, metav1.ConditionFalse, v1alpha1.ReasonConfigLost, deviation.ProblemLost.Message)
	case out != nil:
		describeOutcome(&status, out)
		if at, ok := p.report.Reverted[c.Name]; ok {
			status.LastRevert = asStored(at)
		}
	}
	return status
}

// configState returns how a Config stands, or false if its status says so already.
func (p *pass) configState(c *v1alpha1.Config, out *deviation.Outcome) (state, bool) {
	seen := c.Status.ObservedGeneration == c.Generation
	switch fault, obstacle := p.notes.compiled[c.UID].fault(), p.obstacle(); {
	case p.input != nil && fault != nil && c.DeletionTimestamp == nil:
		return *fault, true
	case obstacle != nil:
		// What was applied stays applied while the device is away.
		return p.ofTarget(*obstacle), !seen || !meta.IsStatusConditionTrue(c.Status.Conditions, v1alpha1.ConditionReady)
	case out == nil && p.report != nil && p.report.Plan.Wait != "":
		return progressing(p.report.Plan.Wait), !seen
	case out == nil && c.DeletionTimestamp != nil:
		return progressing("releasing its config"), !seen
	case out == nil:
		return progressing("applying"), !seen
	case out.Problem != nil:
		st := problemState(out.Problem)
		if len(out.Preview) > 0 {
			st.message += "; status.plan shows " + counted(len(out.Preview), "change", "changes")
		}
		return st, true
	case p.plan().Lost:
		return problemState(deviation.ProblemLost), true
	case !out.Current:
		return progressing("applying"), !seen
	default:
		return state{ready, v1alpha1.ReasonApplied, "applied"}, true
	}
}

func (p *pass) ofTarget(st state) state {
	st.message = fmt.Sprintf("Target %s: %s", p.key.Name, st.message)
	return st
}

func describeOutcome(status *v1alpha1.ConfigStatus, out *deviation.Outcome) {
	s := &status.Status
	status.Deviations = int32(len(out.Accepted) + len(out.Pending))
	switch {
	case len(out.Pending) > 0:
		st := pendingState(out.Pending)
		setCondition(s, v1alpha1.ConditionInSync, metav1.ConditionFalse, st.reason, st.message)
	case len(out.Accepted) > 0:
		setCondition(s, v1alpha1.ConditionInSync, metav1.ConditionFalse, v1alpha1.ReasonDeviated,
			counted(len(out.Accepted), "deviation is", "deviations are")+" accepted; see Deviation "+out.Name)
	case out.Applied.IsZero() || !out.Current || out.Problem != nil:
		setCondition(s, v1alpha1.ConditionInSync, metav1.ConditionFalse, v1alpha1.ReasonNotApplied, "this generation is not applied")
	default:
		setCondition(s, v1alpha1.ConditionInSync, metav1.ConditionTrue, v1alpha1.ReasonInSync, "the device has what the Config says")
	}
	if !out.Applied.IsZero() {
		status.LastApplied = asStored(out.Applied)
	}
	status.Shadowed, status.Pinned, status.Secrets, status.Plan = nil, nil, nil, nil
	for _, secret := range out.Secrets[:min(len(out.Secrets), mostSecrets)] {
		status.Secrets = append(status.Secrets, v1alpha1.SecretStatus{Path: secret.Text, Check: v1alpha1.SecretCheck(secret.Check)})
	}
	for _, shadow := range out.Shadowed {
		status.Shadowed = append(status.Shadowed, v1alpha1.Shadowed{Path: shadow.Path.String(), By: shadow.By.Name})
	}
	for _, pin := range out.Pinned[:min(len(out.Pinned), mostListed)] {
		_, value := pin.Shown()
		status.Pinned = append(status.Pinned, v1alpha1.Pinned{Path: pin.Text, Value: statusValue(value)})
	}
	for _, e := range out.Preview[:min(len(out.Preview), mostPlanned)] {
		from, to := e.Shown()
		status.Plan = append(status.Plan, v1alpha1.PlannedChange{
			Path: e.Text, Op: v1alpha1.Op(e.Op), Sensitive: e.Sensitive, From: statusValue(from), To: statusValue(to),
		})
	}
}

func pendingState(pending []deviation.Pending) state {
	st := problemState(pending[0].Problem)
	st.message = fmt.Sprintf("%s: %s", pending[0].Text, strings.TrimPrefix(st.message, pending[0].Text+": "))
	if len(pending) > 1 {
		st.message += fmt.Sprintf(" (%d more are pending)", len(pending)-1)
	}
	return st
}

func statusValue(shown []byte) *v1alpha1.Value {
	return manifest.Value(deviation.UpTo(maxStatusValue, shown))
}

// setConfigStatus stores a status, with an Event if it newly says that something failed.
func (p *pass) setConfigStatus(ctx context.Context, c *v1alpha1.Config, status v1alpha1.ConfigStatus) error {
	was := meta.FindStatusCondition(c.Status.Conditions, v1alpha1.ConditionReady)
	now := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	// The API server would decode the items only to ignore them, and they are most of a Config.
	items := c.Spec.Config
	c.Spec.Config = nil
	err := setStatus(ctx, p.cluster, c, &c.Status, status)
	if c.Spec.Config = items; err != nil {
		return err
	}
	if now != nil && now.Status == metav1.ConditionFalse && (was == nil || was.Reason != now.Reason) {
		p.event(c, corev1.EventTypeWarning, now.Reason, "Apply", now.Message)
	}
	return nil
}

func (p *pass) noTarget() state {
	return state{retrying, v1alpha1.ReasonTargetNotFound, "there is no Target " + p.key.Name}
}

// reportNoTarget says that a Config's Target is not there. If its ledger goes
// too, the status must keep no trace of it, or a new Target would seem to have lost one.
func (p *pass) reportNoTarget(ctx context.Context, c *v1alpha1.Config, erase bool) error {
	status := v1alpha1.ConfigStatus{Status: *c.Status.Status.DeepCopy()}
	if !erase {
		status.LastApplied, status.LastRevert = c.Status.LastApplied, c.Status.LastRevert
	}
	st := p.noTarget()
	setState(&status.Status, c.Generation, st)
	setCondition(&status.Status, v1alpha1.ConditionInSync, metav1.ConditionUnknown, st.reason, st.message)
	return p.setConfigStatus(ctx, c, status)
}
