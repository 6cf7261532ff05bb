package manifest

import (
	"fmt"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
)

// RolloutPolicy returns when and how a ConfigSet's changes may spread.
func RolloutPolicy(spec v1alpha1.ConfigSetSpec) (rollout.Policy, error) {
	policy := rollout.Policy{Manual: spec.Updates.Type == v1alpha1.UpdatesManual}
	for i, w := range spec.Updates.Windows {
		var days []string
		for _, day := range w.Days {
			days = append(days, string(day))
		}
		window, err := rollout.ParseWindow(days, w.Start, w.Duration.Duration, w.TimeZone)
		if err != nil {
			return policy, fmt.Errorf("spec.updates.windows[%d]: %w", i, err)
		}
		policy.Windows = append(policy.Windows, window)
	}
	r := spec.Rollout
	if r == nil {
		return policy, nil
	}
	policy.Staged, policy.RollBack = true, r.OnFailure == v1alpha1.OnFailureRollBack
	if r.SpreadOver != nil {
		policy.SpreadOver = r.SpreadOver.Duration
	}
	for _, s := range r.Steps {
		step := rollout.Step{Percent: int(s.Percent)}
		if s.Hold != nil {
			step.Hold = s.Hold.Duration
		}
		policy.Steps = append(policy.Steps, step)
	}
	return policy, nil
}
