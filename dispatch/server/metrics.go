package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sovereignty-go/protocol/dispatch"
)

// Metrics counts decisions for Prometheus. No label names a caller or a target,
// since every caller may read them.
type Metrics struct {
	decisions *prometheus.CounterVec
	seconds   *prometheus.HistogramVec
	handler   http.Handler
}

// NewMetrics returns empty metrics. Give them to [Handler], and their Observe
// method to [dispatch.Options].
func NewMetrics() *Metrics {
	m := &Metrics{
		decisions: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "sbd_decisions_total", Help: "Requests answered, by outcome and reason.",
		}, []string{"outcome", "reason"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sbd_request_seconds", Help: "Time from request to answer, by outcome.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 10),
		}, []string{"outcome"}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.decisions, m.seconds, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

// Observe counts one decision.
func (m *Metrics) Observe(d dispatch.Decision) {
	m.decisions.WithLabelValues(string(d.Outcome), string(d.Reason)).Inc()
	m.seconds.WithLabelValues(string(d.Outcome)).Observe(d.Timings.TotalMS / 1000)
}
