package metrics

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/moderation/moderation/pipeline"
)

const scrapeTimeout = 5 * time.Second

var (
	databaseUp   = prometheus.NewDesc("auditd_database_up", "Whether the database answered this scrape.", nil, nil)
	jobsDue      = prometheus.NewDesc("auditd_jobs_backlog", "Jobs that are due and not running, counted up to 100,000.", []string{"lane"}, nil)
	oldestJob    = prometheus.NewDesc("auditd_oldest_job_age_seconds", "How long the oldest of them has been due.", []string{"lane"}, nil)
	deadJobs     = prometheus.NewDesc("auditd_jobs_dead", "Jobs that were given up.", nil, nil)
	openReviews  = prometheus.NewDesc("auditd_reviews_backlog", "Cases that wait for a person, counted up to 100,000.", nil, nil)
	oldestReview = prometheus.NewDesc("auditd_oldest_review_age_seconds", "How long the oldest of them has waited.", nil, nil)
	consumerLag  = prometheus.NewDesc("auditd_consumer_lag_events", "Events that a running consumer has yet to handle.", []string{"consumer"}, nil)
	consumerDown = prometheus.NewDesc("auditd_consumer_failing", "Whether its last attempt failed.", []string{"consumer"}, nil)
)

// backlog reads its gauges from SQL at each scrape, so all nodes report the same.
type backlog struct {
	pipeline *pipeline.Pipeline
	log      *slog.Logger
}

func (backlog) Describe(out chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{databaseUp, jobsDue, oldestJob, deadJobs, openReviews, oldestReview, consumerLag, consumerDown} {
		out <- d
	}
}

func (b backlog) Collect(out chan<- prometheus.Metric) {
	gauge := func(d *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	var consumers []pipeline.Progress
	stats, err := b.pipeline.Stats(ctx)
	if err == nil {
		consumers, err = b.pipeline.Consumers(ctx)
	}
	if gauge(databaseUp, flag(err == nil)); err != nil {
		b.log.Warn("cannot read the backlog", "error", err)
		return
	}
	for lane, due := range stats.Due {
		gauge(jobsDue, float64(due.Count), string(lane))
		gauge(oldestJob, age(due), string(lane))
	}
	gauge(deadJobs, float64(stats.Dead))
	gauge(openReviews, float64(stats.Reviews.Count))
	gauge(oldestReview, age(stats.Reviews))
	for _, c := range consumers {
		if c.Running {
			gauge(consumerLag, float64(c.Behind), c.Name)
			gauge(consumerDown, flag(c.Error != ""), c.Name)
		}
	}
}

func age(p pipeline.Pile) float64 {
	if p.Oldest.IsZero() {
		return 0
	}
	return max(time.Since(p.Oldest).Seconds(), 0)
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
