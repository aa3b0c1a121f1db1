package pipeline_test

import (
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/queue"
)

// BenchmarkCommentsOnServers times 2 KB comments from submission to approval on
// MariaDB and Redis. It leaves HTTP out, for a profile of the write path alone.
func BenchmarkCommentsOnServers(b *testing.B) {
	ctx, log := b.Context(), slog.New(slog.NewTextHandler(b.Output(), &slog.HandlerOptions{Level: slog.LevelDebug}))
	var rules audit.Config
	rules.Words = audit.Words("gambling", blocked)
	node := must(embedded.Open(ctx, b.TempDir(), pipeline.Config{
		Moderator: must(audit.New(rules)), Logger: log,
		DB: must(embedded.OpenMySQL(ctx, servers.Database(b))), Queue: must(queue.NewRedis(testserver.Redis(b).URL, log)),
	}))
	done := make(chan error)
	go func() { done <- node.Run(ctx) }()
	b.Cleanup(func() {
		if err := <-done; err != nil {
			b.Error(err)
		}
		node.Close()
	})
	body := strings.Repeat("今天的天气很好，我们去公园散步。", 43)
	var sent atomic.Int64
	var clients sync.WaitGroup
	b.ResetTimer()
	for range 64 {
		clients.Go(func() {
			for n := sent.Add(1); n <= int64(b.N); n = sent.Add(1) {
				must(node.Submit(ctx, pipeline.Submission{Author: pipeline.ID(n).String(), Scene: "comment", Body: body}))
			}
		})
	}
	clients.Wait()
	for left := 1; left > 0; time.Sleep(20 * time.Millisecond) {
		if err := node.DB.QueryRow("SELECT EXISTS (SELECT 1 FROM jobs)").Scan(&left); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "items/s")
}
