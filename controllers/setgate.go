package controllers

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/fleet/alerts"
)

// gateInterval is how long an answer of the alert gate holds. It is asked only while a Target waits for it.
const gateInterval = 5 * time.Second

func (p *setPass) gateQuestion() string {
	return digestOf(p.set.Spec.Rollout.AlertGate, p.set.Annotations[v1alpha1.AnnotationReconcile])
}

func (p *setPass) gateShut() bool {
	if r := p.set.Spec.Rollout; r == nil || r.AlertGate == nil {
		return false
	}
	a := p.notes.gate.latest(p.gateQuestion())
	return a == nil || a.err != nil || len(a.value) > 0 || !p.now.Before(a.at.Add(gateInterval))
}

// askGate returns how a set stands that waits for its gate.
func (p *setPass) askGate(ctx context.Context) (state, error) {
	spec := p.set.Spec.Rollout.AlertGate
	gate := alerts.Gate{URL: string(spec.PrometheusURL), Query: spec.Query}
	if ref := spec.SecretRef; ref != nil {
		s, err := p.secret(ctx, ref.Name)
		if err != nil {
			return state{}, err
		}
		for key, to := range map[string]*string{"token": &gate.Token, "username": &gate.Username, "password": &gate.Password, "ca.crt": &gate.CA} {
			value, _ := s.value(ref.Name, key)
			*to = secretText(value)
		}
		if cmp.Or(gate.Token, gate.Username, gate.CA) == "" {
			return state{retrying, v1alpha1.ReasonGateUnavailable, "the alert gate needs a Secret " + ref.Name + " with token, username or ca.crt"}, nil
		}
	}
	switch a := p.notes.gate.ask(ctx, p, p.gateQuestion(), gateInterval, gateInterval, gate.Firing); {
	case a == nil || a.err == nil && len(a.value) == 0:
		return state{working, v1alpha1.ReasonRollingOut, "asking Prometheus for alerts"}, nil
	case a.err != nil:
		return state{retrying, v1alpha1.ReasonGateUnavailable, fmt.Sprintf("no Target starts until Prometheus at %s can be asked: %v", withoutQuery(gate.URL), a.err)}, nil //nolint:nilerr // It is reported.
	default:
		return state{retrying, v1alpha1.ReasonAlertFiring, "no Target starts while this fires: " + some(a.value)}, nil
	}
}

func withoutQuery(url string) string {
	before, _, _ := strings.Cut(url, "?")
	return before
}
