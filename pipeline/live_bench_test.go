package pipeline_test

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
)

var liveItems = flag.Int("live-items", 100_000, "comments of 2 KB in BenchmarkLive")

// BenchmarkLive times a site of which every tenth item is by one author, with
// 5,000 different entries hit on each of 90 days.
func BenchmarkLive(b *testing.B) {
	ctx, stop := context.WithCancel(b.Context())
	node := must(embedded.Open(ctx, b.TempDir(), pipeline.Config{Moderator: must(audit.New(audit.Config{})), Logger: slog.New(slog.DiscardHandler)}))
	const counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
	must(node.DB.Exec(counting+`INSERT INTO items (id, version, scene, author, has_page, state, taken_down, revision, outcome,
		live_revision, page_revision, reason, publish_at, external_id, metadata, created_at, updated_at)
		SELECT i, 1, 'comment', i % 10, 0, 'approved', 0, 1, 'accepted', 1, 0, '', 0, '', '', 1, 1 FROM n`, *liveItems))
	must(node.DB.Exec("INSERT INTO revisions SELECT id, 1, '', author, 'text', '[]', ?, 1 FROM items", strings.Repeat("今天天气不错，我们去公园散步了。", 42)))
	must(node.DB.Exec(counting+`INSERT INTO rollup_entries SELECT CAST(i / 90 AS BLOB), ? - i % 90 * 86400000000, 'word', 'spam', i / 90,
		1 + 5000 / (1 + i / 90), 0, 0 FROM n`, 90*5000, time.Now().Truncate(24*time.Hour).UnixMicro()))
	done := make(chan error)
	go func() { done <- node.Run(ctx) }()
	defer func() {
		stop()
		if err := errors.Join(<-done, node.Close()); err != nil {
			b.Error(err)
		}
	}()
	settled := func(bulk pipeline.Bulk, err error) pipeline.Bulk {
		for must(bulk, err); bulk.State.Busy(); bulk = must(node.Bulk(ctx, bulk.ID)) {
			time.Sleep(10 * time.Millisecond)
		}
		return bulk
	}
	perSecond := func(b *testing.B, items int) { b.ReportMetric(float64(b.N*items)/b.Elapsed().Seconds(), "items/s") }

	for name, wanted := range map[string]pipeline.Selection{"absent": {Word: "神奇减肥茶"}, "common": {Word: "公园"}, "author": {Author: "3"}} {
		b.Run("search/"+name, func(b *testing.B) {
			for b.Loop() {
				must(node.SearchLive(ctx, wanted, pipeline.Cursor{}))
			}
		})
	}
	b.Run("overview", func(b *testing.B) {
		for b.Loop() {
			must(node.Overview(ctx, pipeline.MaxOverviewDays, time.UTC))
		}
	})
	b.Run("preview", func(b *testing.B) {
		for b.Loop() {
			settled(node.PreviewBulk(ctx, pipeline.Selection{Word: "神奇减肥茶"}, "lead"))
		}
		perSecond(b, *liveItems)
	})
	b.Run("preview-takedown-undo", func(b *testing.B) {
		var bulk pipeline.Bulk
		for b.Loop() {
			bulk = settled(node.PreviewBulk(ctx, pipeline.Selection{Author: "3"}, "lead"))
			settled(node.ConfirmBulk(ctx, bulk.ID, bulk.Version, byLead))
			bulk = settled(node.UndoBulk(ctx, bulk.ID, byLead))
		}
		perSecond(b, bulk.Counts.Restored)
	})
}
