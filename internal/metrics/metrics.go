// Package metrics describes the daemon to Prometheus.
package metrics

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/moderation/moderation/pipeline"
)

var buckets = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 15, 60, 300, 1800}

// Metrics serves them in Prometheus's format, to anyone: the caller checks tokens.
type Metrics struct {
	http.Handler
	pipeline *pipeline.Pipeline
	log      *slog.Logger

	events, verdicts       *prometheus.CounterVec
	audits, publish, calls *prometheus.HistogramVec
}

// New returns the metrics of p. Its counters move during [Metrics.Run].
func New(p *pipeline.Pipeline, log *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), backlog{p, log})
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), pipeline: p, log: log,

		events:   counter("auditd_events_total", "Changes to items.", "type"),
		verdicts: counter("auditd_verdicts_total", "Audits of stored items; the verdict is none where the audit failed.", "scene", "verdict"),
		audits:   histogram("auditd_audit_duration_seconds", "Time from submission to verdict, queueing and retries included.", "scene"),
		publish:  histogram("auditd_publish_delay_seconds", "Time from approval, or from the scheduled time, to the page.", "scene"),
		calls:    histogram("auditd_http_request_duration_seconds", "Time taken to answer API calls.", "operation", "code"),
	}
}

// Run counts the events of all nodes until ctx ends. One node does so at a
// time, so the sum over nodes is right.
func (m *Metrics) Run(ctx context.Context) {
	m.pipeline.Follow(ctx, pipeline.Consumer{Name: "metrics", Handle: m.count, Pause: 500 * time.Millisecond})
}

func (m *Metrics) count(ctx context.Context, events []pipeline.Event) error {
	timings, err := m.pipeline.Timings(ctx, events[0].Seq, events[len(events)-1].Seq)
	if err != nil {
		return err
	}
	for _, t := range timings {
		if t.Type == pipeline.EventPublished {
			m.publish.WithLabelValues(t.Scene).Observe(t.Took.Seconds())
			continue
		}
		m.audits.WithLabelValues(t.Scene).Observe(t.Took.Seconds())
		m.verdicts.WithLabelValues(t.Scene, cmp.Or(t.Verdict, "none")).Inc()
	}
	logging := m.log.Enabled(ctx, slog.LevelDebug)
	for _, e := range events {
		m.events.WithLabelValues(string(e.Type)).Inc()
		if logging {
			m.log.Debug("event", "seq", e.Seq, "item", e.Item, "revision", e.Revision, "type", e.Type, "state", e.State, "actor", e.Actor)
		}
	}
	return nil
}

// ObserveCall records an answered API call.
func (m *Metrics) ObserveCall(ctx context.Context, operation string, status int, took time.Duration) {
	m.calls.WithLabelValues(operation, strconv.Itoa(status)).Observe(took.Seconds())
	m.log.LogAttrs(ctx, slog.LevelDebug, "call", slog.String("operation", operation), slog.Int("status", status), slog.Duration("took", took))
}
