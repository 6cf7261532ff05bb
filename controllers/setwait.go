package controllers

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/rollout"
)

// describeWait returns how the set stands, and sets the phase.
func (p *setPass) describeWait(ctx context.Context, w rollout.Wait, status *v1alpha1.ConfigSetStatus, r *v1alpha1.RolloutStatus) (state, error) {
	who, until := some(w.Targets), w.Until.UTC().Format(time.RFC3339)
	progress := fmt.Sprintf("%d of %s done; ", r.Done, counted(int(r.Total), "Target is", "Targets are"))
	r.Phase = v1alpha1.PhaseWaiting
	switch w.For {
	case rollout.Progress:
		r.Phase = v1alpha1.PhaseProgressing
		return state{working, v1alpha1.ReasonRollingOut, progress + "waiting for " + p.explain(w.Targets, status)}, nil
	case rollout.Partner:
		return state{working, v1alpha1.ReasonRollingOut, progress + "the rest wait for their partners: " + p.explain(w.Targets, status)}, nil
	case rollout.OtherSet:
		if m := p.member(w.Targets[0]); !m.selected {
			return state{working, v1alpha1.ReasonAwaitingSet, fmt.Sprintf("%sConfigSet %s has yet to arrive at %s", progress, p.fleet.awaited(m.target), who)}, nil
		}
		return state{working, v1alpha1.ReasonRollingOut, progress + "waiting for " + p.explain(w.Targets, status)}, nil
	case rollout.Unavailable:
		return state{retrying, v1alpha1.ReasonTargetsUnavailable, progress + "no Target of this step can take the change: " + p.explain(w.Targets, status)}, nil
	case rollout.Hold:
		return state{working, v1alpha1.ReasonHolding, progress + "holding until " + until}, nil
	case rollout.Spread:
		return state{working, v1alpha1.ReasonHolding, progress + "the next starts at " + until}, nil
	case rollout.Closed:
		return state{working, v1alpha1.ReasonOutsideWindow, progress + "the next window opens at " + until}, nil
	case rollout.Gate:
		st, err := p.askGate(ctx)
		st.message = progress + st.message
		return st, err
	case rollout.Approval:
		return state{stalled, v1alpha1.ReasonAwaitingApproval, fmt.Sprintf("revision %s would change %s; run plumb rollout approve %s",
			r.Revision, counted(int(r.Total-r.Done), "Target", "Targets"), p.key.Name)}, nil
	case rollout.Sight:
		return *p.blind, nil
	case rollout.Halted:
		r.Phase = v1alpha1.PhaseHalted
		return state{stalled, v1alpha1.ReasonHalted, progress + "halted, " + p.describeHalt()}, nil
	case rollout.RollingBack:
		r.Phase = v1alpha1.PhaseRollingBack
		return state{retrying, v1alpha1.ReasonRollingBack, fmt.Sprintf("rolling %s back, %s", who, p.describeHalt())}, nil
	case rollout.RolledBack:
		r.Phase = v1alpha1.PhaseRolledBack
		return state{stalled, v1alpha1.ReasonHalted, "rolled back, " + p.describeHalt() + p.describeKept()}, nil
	case rollout.Paused:
		if p.blind != nil {
			r.Phase = v1alpha1.PhasePaused
			return *p.blind, nil
		}
		if r.Total > r.Done || status.Updated < status.Targets || !p.ledger.State.Complete {
			r.Phase = v1alpha1.PhasePaused
			return state{stalled, v1alpha1.ReasonSuspended, progress + "paused"}, nil
		}
	}
	r.Phase = v1alpha1.PhaseComplete
	return p.describeRest(status), nil
}

// explain names some Targets, with what is known of the first.
func (p *setPass) explain(names []string, status *v1alpha1.ConfigSetStatus) string {
	for _, note := range status.Attention {
		if note.Name == names[0] && note.Message != "" {
			return fmt.Sprintf("%s (%s: %s)", some(names), note.Name, note.Message)
		}
	}
	return some(names)
}

func (p *setPass) describeHalt() string {
	halt := p.ledger.State.Halt
	if halt.Undone() {
		return "since revision " + p.ledger.Revision + " was undone"
	}
	return fmt.Sprintf("since %s failed: %s", some(halt.Failed), halt.Why)
}

// describeRest returns how a set stands whose rollout has nothing left to wait for.
func (p *setPass) describeRest(status *v1alpha1.ConfigSetStatus) state {
	have := fmt.Sprintf("%d of %s it", status.Updated, counted(int(status.Targets), "Target has", "Targets have"))
	if len(status.Attention) == 0 {
		switch {
		case p.deleting():
			return progressing("deleting its Configs")
		case status.Updated < status.Targets:
			return state{working, v1alpha1.ReasonRollingOut, have + "; the rest are new, and not Ready yet or waiting for their partners"}
		case status.Targets == 0:
			return state{ready, v1alpha1.ReasonRolledOut, "it selects no Target"}
		}
		return state{ready, v1alpha1.ReasonRolledOut, have}
	}
	first := status.Attention[0]
	message := fmt.Sprintf("%s; %s: %s", have, firstOf(first.Name, len(status.Attention)), cmp.Or(first.Message, "changing"))
	switch first.State {
	case v1alpha1.TargetChanging:
		return state{working, v1alpha1.ReasonRollingOut, message}
	case v1alpha1.TargetUnavailable:
		return state{retrying, v1alpha1.ReasonTargetsUnavailable, message}
	default:
		return state{stalled, v1alpha1.ReasonTargetsFailing, message}
	}
}
