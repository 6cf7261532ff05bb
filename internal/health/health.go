// Package health says in one word how a device stands, from the status of its
// Target and Configs, so that every summary of the fleet counts alike.
//
// It only reads its arguments, and is safe for concurrent use.
package health

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumb-net/plumb/apis/v1alpha1"
)

// A State is how a device or one of its Configs stands.
type State string

// The states.
const (
	Unreachable State = "Unreachable" // plumb cannot connect, or cannot log in
	Failing     State = "Failing"     // something is not applied or reverted, and the status says why
	Deviated    State = "Deviated"    // drift is accepted
	Progressing State = "Progressing" // plumb has yet to tell
	InSync      State = "InSync"
)

// States lists the states, the worst first.
var States = []State{Unreachable, Failing, Deviated, Progressing, InSync}

// Compare orders states, the worst first.
func Compare(a, b State) int { return cmp.Compare(slices.Index(States, a), slices.Index(States, b)) }

// A Verdict is a state and its cause.
type Verdict struct {
	State State

	// Config, Reason and Message are of the condition that decided. Config is
	// empty if that is the Target's.
	Config, Reason, Message string

	// Deviations counts those that are accepted or wait for a revert.
	Deviations int
}

var unreachable = []string{v1alpha1.ReasonUnreachable, v1alpha1.ReasonLoginFailed, v1alpha1.ReasonUntrusted, v1alpha1.ReasonUnconfirmed}

// OfTarget returns the worst verdict on a Target and its Configs. Among equals
// the Target decides, and then the first Config by name.
func OfTarget(t *v1alpha1.Target, configs []*v1alpha1.Config) Verdict {
	worst := ofReady(t.Status.Status, t.Generation)
	if worst.State == Failing && slices.Contains(unreachable, worst.Reason) {
		worst.State = Unreachable
	}
	deviations := 0
	for _, c := range configs {
		v := OfConfig(c)
		deviations += v.Deviations
		if cmp.Or(Compare(v.State, worst.State), cmp.Compare(v.Config, worst.Config)) < 0 {
			worst = v
		}
	}
	worst.Deviations = deviations
	return worst
}

// OfConfig returns the verdict on one Config.
func OfConfig(c *v1alpha1.Config) Verdict {
	v := ofReady(c.Status.Status, c.Generation)
	sync := meta.FindStatusCondition(c.Status.Conditions, v1alpha1.ConditionInSync)
	if v.State == InSync && sync != nil && sync.Status != metav1.ConditionTrue {
		v = Verdict{State: Failing, Reason: sync.Reason, Message: sync.Message}
		switch {
		case sync.Reason == v1alpha1.ReasonDeviated:
			v.State = Deviated
		case sync.Reason == v1alpha1.ReasonProgressing, sync.Status == metav1.ConditionUnknown:
			v.State = Progressing
		}
	}
	v.Config, v.Deviations = c.Name, int(c.Status.Deviations)
	return v
}

func ofReady(s v1alpha1.Status, generation int64) Verdict {
	ready := meta.FindStatusCondition(s.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != generation {
		return Verdict{State: Progressing, Reason: v1alpha1.ReasonProgressing, Message: "waiting for the operator"}
	}
	v := Verdict{State: Progressing, Reason: ready.Reason, Message: ready.Message}
	switch ready.Status {
	case metav1.ConditionTrue:
		v.State = InSync
	case metav1.ConditionFalse:
		v.State = Failing
	}
	return v
}
