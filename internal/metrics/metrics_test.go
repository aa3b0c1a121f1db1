package metrics_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/metrics"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/mysqldb"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSQLite(t *testing.T) { testMetrics(t, pipeline.Config{}) }

func TestMySQL(t *testing.T) {
	testMetrics(t, pipeline.Config{DB: must(mysqldb.Open(t.Context(), testserver.MySQL(t).URL))})
}

func testMetrics(t *testing.T, config pipeline.Config) {
	var rules audit.Config
	rules.Words = []audit.Entry{{Text: "doubtful", Score: new(0.6)}, {Text: "forbidden"}}
	config.Moderator = must(audit.New(rules))
	node := must(embedded.Open(t.Context(), t.TempDir(), config))
	defer node.Close()
	m := metrics.New(node.Pipeline, slog.Default())
	expect := func(lines ...string) {
		t.Helper()
		for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
			scrape := httptest.NewRecorder()
			m.ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/", nil))
			lines = slices.DeleteFunc(lines, func(line string) bool {
				return regexp.MustCompile("(?m)^auditd_" + line + "$").Match(scrape.Body.Bytes())
			})
			if len(lines) == 0 {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("no %q in\n%s", lines, scrape.Body)
			}
		}
	}
	for _, body := range []string{"fine", "good", "doubtful", "forbidden"} {
		must(node.Submit(t.Context(), pipeline.Submission{Author: "writer", Body: body}))
	}
	expect(`jobs_backlog{lane="text"} 4`, `oldest_job_age_seconds{lane="text"} \d+\.\d+`, `reviews_backlog 0`, `oldest_review_age_seconds 0`)

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { _ = node.Run(ctx) })
	running.Go(func() { m.Run(ctx) })
	expect(`jobs_backlog{lane="text"} 0`, `reviews_backlog 1`, `oldest_review_age_seconds \d+\.\d+`,
		`verdicts_total{scene="article",verdict="pass"} 2`, `verdicts_total{scene="article",verdict="review"} 1`,
		`verdicts_total{scene="article",verdict="block"} 1`, `events_total{type="published"} 2`,
		`audit_duration_seconds_bucket{scene="article",le="60"} 4`, `publish_delay_seconds_bucket{scene="article",le="60"} 2`,
		`consumer_lag_events{consumer="metrics"} 0`)
}
