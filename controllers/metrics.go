package controllers

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/plumb-net/plumb/dataserver"
)

// No label holds a Target, a Config, a path or a message, so a fleet of any size has the same few series.
var (
	reverts = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "plumb_reverts_total",
		Help: "Paths at which drift was overwritten, by cause: revert, reject or expire.",
	}, []string{"cause"})

	accepts = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
		Name: "plumb_accepts_total",
		Help: "Paths at which drift was accepted.",
	})

	writes = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "plumb_writes_total",
		Help: "Transactions sent to devices, by result: taken, refused, busy or failed.",
	}, []string{"result"})

	latencies = []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120}

	writeDuration = promauto.With(metrics.Registry).NewHistogram(prometheus.HistogramOpts{
		Name: "plumb_write_duration_seconds", Buckets: latencies,
		Help: "Time from sending a transaction until the device has taken it.",
	})

	revertDuration = promauto.With(metrics.Registry).NewHistogram(prometheus.HistogramOpts{
		Name: "plumb_revert_duration_seconds", Buckets: latencies,
		Help: "Time from the notification, poll or request that leads to a revert until the device has taken it.",
	})
)

// A counter must be seen at zero, or its first step is lost to rate and increase.
func init() {
	for cause := range eventReasons {
		if cause.Reverts() {
			reverts.WithLabelValues(string(cause))
		}
	}
	for _, result := range dataserver.WriteResults {
		writes.WithLabelValues(string(result))
	}
}

func measureWrite(w dataserver.Sent) {
	if writes.WithLabelValues(string(w.Result)).Inc(); w.Result != dataserver.WriteTaken {
		return
	}
	if writeDuration.Observe(w.Took.Seconds()); w.Reverts {
		revertDuration.Observe(w.SinceNews.Seconds())
	}
}
