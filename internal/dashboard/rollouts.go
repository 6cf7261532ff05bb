package dashboard

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/health"
)

// A rollout is how one ConfigSet stands.
type rollout struct {
	*v1alpha1.ConfigSet
	Phase, Message string
	State          health.State // that it is coloured and sorted by
}

func rolloutOf(s *v1alpha1.ConfigSet) rollout {
	r := rollout{ConfigSet: s, Phase: v1alpha1.ReasonProgressing, Message: "waiting for the operator", State: health.Progressing}
	ready := meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != s.Generation {
		return r
	}
	r.Phase, r.Message = ready.Reason, ready.Message
	var phase v1alpha1.RolloutPhase
	if s.Status.Rollout != nil {
		phase = s.Status.Rollout.Phase
	}
	switch {
	case meta.IsStatusConditionTrue(s.Status.Conditions, v1alpha1.ConditionReady):
		r.State = health.InSync
	case phase == v1alpha1.PhaseComplete, phase == "":
		// The last rollout is not what is wrong.
		if phase = ""; meta.IsStatusConditionFalse(s.Status.Conditions, v1alpha1.ConditionReady) {
			r.State = health.Failing
		}
	case phase == v1alpha1.PhaseHalted, phase == v1alpha1.PhaseRollingBack, phase == v1alpha1.PhaseRolledBack:
		r.State = health.Failing
	}
	r.Phase = cmp.Or(string(phase), r.Phase)
	return r
}

// A segment is a part of a progress bar. X and Width are percentages.
type segment struct {
	State    health.State
	X, Width string
}

// Bar returns the shares of the Targets that are done, changing and failed.
func (r rollout) Bar() (bar []segment) {
	s := r.Status.Rollout
	if s.Total == 0 {
		return nil
	}
	share := func(n int32) string { return fmt.Sprintf("%.2f%%", 100*float64(n)/float64(s.Total)) }
	return []segment{
		{health.InSync, share(0), share(s.Done)},
		{health.Progressing, share(s.Done), share(s.Changing)},
		{health.Failing, share(s.Done + s.Changing), share(s.Failed)},
	}
}

// A step is one wave of a rollout, as it is shown.
type step struct {
	Percent       int32
	Hold          string
	Done, Current bool
}

// Steps returns the waves, if the ConfigSet has any.
func (r rollout) Steps() (steps []step) {
	if r.Spec.Rollout == nil {
		return nil
	}
	complete, current := r.Status.Rollout.Phase == v1alpha1.PhaseComplete, int(r.Status.Rollout.Step)-1
	for i, s := range r.Spec.Rollout.Steps {
		steps = append(steps, step{Percent: s.Percent, Done: complete || i < current, Current: !complete && i == current})
		if s.Hold != nil {
			steps[i].Hold = duration.HumanDuration(s.Hold.Duration)
		}
	}
	return steps
}

type rolloutsPage struct {
	Namespaces []string
	Rows       []rollout
	Pager      pager
}

func (v *visit) rollouts() error {
	m, err := v.mirror()
	if err != nil {
		return err
	}
	sets, err := m.sets.list(v.ctx, v.namespace)
	if err != nil {
		return err
	}
	var p rolloutsPage
	if p.Namespaces, err = v.namespaces(); err != nil {
		return err
	}
	words := v.search()
	for _, s := range sets {
		if r := rolloutOf(s); words.finds(s.Name, r.Phase, r.Message) {
			p.Rows = append(p.Rows, r)
		}
	}
	slices.SortFunc(p.Rows, func(a, b rollout) int {
		return cmp.Or(health.Compare(a.State, b.State), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	p.Rows, p.Pager = paged(p.Rows, v.query)
	return v.showLive("rollouts", "Rollouts", "rollouts", p)
}
