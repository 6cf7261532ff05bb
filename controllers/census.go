package controllers

import (
	"context"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/plumb-net/plumb/apis/v1alpha1"
	"github.com/plumb-net/plumb/internal/health"
)

// censusTimeout bounds the wait of a scrape for a cache that has yet to fill.
const censusTimeout = 2 * time.Second

var (
	leaderGauge = prometheus.NewDesc("plumb_leader",
		"1 on the replica that serves the Targets of a Lease, and 0 on its standby.", []string{"lease"}, nil)
	targetsGauge = prometheus.NewDesc("plumb_targets",
		"Targets that this replica serves, by state.", []string{"state"}, nil)
	conditionsGauge = prometheus.NewDesc("plumb_target_conditions",
		"Targets on which a condition is true.", []string{"condition"}, nil)
	failingGauge = prometheus.NewDesc("plumb_failing_objects",
		"Targets, Configs and Schemas that are failing, by the reason in their status.", []string{"kind", "reason"}, nil)
	deviationsGauge = prometheus.NewDesc("plumb_deviations",
		"Deviations that are accepted, or pending a revert.", []string{"state"}, nil)
	unmanagedGauge = prometheus.NewDesc("plumb_unmanaged_paths",
		"Paths of config that no Config owns.", nil, nil)
	phaseGauge = prometheus.NewDesc("plumb_rollout_phase",
		"1 for the phase of a ConfigSet's latest rollout, with the reason of its Ready condition.", []string{"set_namespace", "set", "phase", "reason"}, nil)
	rolloutGauge = prometheus.NewDesc("plumb_rollout_targets",
		"Targets that a ConfigSet's latest rollout changes: done, changing, failed or waiting.", []string{"set_namespace", "set", "state"}, nil)
)

var countedConditions = []string{
	v1alpha1.ConditionHeld, v1alpha1.ConditionModeUnknown, v1alpha1.ConditionAwaitingApproval, v1alpha1.ConditionLedgerLost,
	v1alpha1.ConditionSkipIgnored, v1alpha1.ConditionConfigLost, v1alpha1.ConditionSaveFailed,
}

// A series is a gauge with up to two labels.
type series struct {
	gauge         *prometheus.Desc
	first, second string
}

// A share is what one Target adds to a series.
type share struct {
	series
	count int
}

// count notes what a Target adds to the gauges, so that a scrape has only to add up.
func (p *pass) count() {
	verdict := health.OfTarget(p.target, p.configs)
	shares := []share{{series{targetsGauge, string(verdict.State), ""}, 1}, {series{unmanagedGauge, "", ""}, p.notes.unmanaged.total}}
	for _, kind := range countedConditions {
		if meta.IsStatusConditionTrue(p.target.Status.Conditions, kind) {
			shares = append(shares, share{series{conditionsGauge, kind, ""}, 1})
		}
	}
	if v := health.OfTarget(p.target, nil); v.State == health.Failing || v.State == health.Unreachable {
		shares = append(shares, share{series{failingGauge, "Target", v.Reason}, 1})
	}
	for _, c := range p.configs {
		if v := health.OfConfig(c); v.State == health.Failing {
			shares = append(shares, share{series{failingGauge, "Config", v.Reason}, 1})
		}
	}
	if verdict.Deviations > 0 {
		pending := min(p.pending(), verdict.Deviations)
		shares = append(shares, share{series{deviationsGauge, "pending", ""}, pending}, share{series{deviationsGauge, "accepted", ""}, verdict.Deviations - pending})
	}
	p.notes.shares.Store(&shares)
}

// pending counts the drift that waits for a revert. While the device is away, that is as last recorded.
func (p *pass) pending() (n int) {
	if plan := p.plan(); plan != nil {
		for _, out := range plan.Outcomes {
			n += len(out.Pending)
		}
		return n
	}
	for _, d := range p.deviations {
		n += len(d.Status.Pending)
	}
	return n
}

// A census is the gauges of one term. Only a leader counts, so a sum over all replicas counts nothing twice.
type census struct {
	*targetReconciler
	elected <-chan struct{}
}

// startCensus offers the gauges until stop is called.
func startCensus(r *targetReconciler, elected <-chan struct{}) (stop func()) {
	c := &census{r, elected}
	// It fails only if a test runs two operators in one process. The first then counts.
	if metrics.Registry.Register(c) != nil {
		return func() {}
	}
	return func() { metrics.Registry.Unregister(c) }
}

func (c *census) Describe(out chan<- *prometheus.Desc) {
	for _, gauge := range []*prometheus.Desc{leaderGauge, targetsGauge, conditionsGauge, failingGauge, deviationsGauge, unmanagedGauge, phaseGauge, rolloutGauge} {
		out <- gauge
	}
}

func (c *census) Collect(out chan<- prometheus.Metric) {
	emit := func(gauge *prometheus.Desc, n int, labels ...string) {
		out <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, float64(n), labels...)
	}
	lease := c.shard.leaseOf(c.shard.name).Name
	select {
	case <-c.elected:
		emit(leaderGauge, 1, lease)
	default:
		emit(leaderGauge, 0, lease)
		return
	}
	sums := c.sums()
	if c.shard.name == "" {
		ctx, cancel := context.WithTimeout(context.Background(), censusTimeout)
		defer cancel()
		c.countSchemas(ctx, sums)
		c.countRollouts(ctx, emit)
	}
	for s, n := range sums {
		emit(s.gauge, n, strings.Fields(s.first+" "+s.second)...)
	}
}

func (c *census) sums() map[series]int {
	sums := map[series]int{{deviationsGauge, "accepted", ""}: 0, {deviationsGauge, "pending", ""}: 0, {unmanagedGauge, "", ""}: 0}
	for _, state := range health.States {
		sums[series{targetsGauge, string(state), ""}] = 0
	}
	for _, kind := range countedConditions {
		sums[series{conditionsGauge, kind, ""}] = 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, n := range c.notes {
		if shares := n.shares.Load(); shares != nil {
			for _, s := range *shares {
				sums[s.series] += s.count
			}
		}
	}
	return sums
}

// countSchemas and countRollouts count nothing until the cache has filled.
func (c *census) countSchemas(ctx context.Context, sums map[series]int) {
	var schemas v1alpha1.SchemaList
	_ = c.List(ctx, &schemas, client.UnsafeDisableDeepCopy)
	for _, s := range schemas.Items {
		if ready := meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Status == metav1.ConditionFalse {
			sums[series{failingGauge, "Schema", ready.Reason}]++
		}
	}
}

func (c *census) countRollouts(ctx context.Context, emit func(*prometheus.Desc, int, ...string)) {
	var sets v1alpha1.ConfigSetList
	_ = c.List(ctx, &sets, client.UnsafeDisableDeepCopy)
	for _, set := range sets.Items {
		r, ready := set.Status.Rollout, meta.FindStatusCondition(set.Status.Conditions, v1alpha1.ConditionReady)
		if ready == nil {
			continue
		}
		if r == nil {
			// A set that is invalid from the start has had no rollout.
			r = &v1alpha1.RolloutStatus{Phase: v1alpha1.PhaseWaiting}
		}
		emit(phaseGauge, 1, set.Namespace, set.Name, string(r.Phase), ready.Reason)
		for state, n := range map[string]int32{"done": r.Done, "changing": r.Changing, "failed": r.Failed, "waiting": max(r.Total-r.Done-r.Changing-r.Failed, 0)} {
			emit(rolloutGauge, int(n), set.Namespace, set.Name, state)
		}
	}
}
