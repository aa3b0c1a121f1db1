package backtest_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/backtest"
	"github.com/moderation/moderation/pipeline/embedded"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const distinct, copies = 1000, 100

// BenchmarkBacktest takes 100,000 articles of 2 KB from start to report.
func BenchmarkBacktest(b *testing.B) {
	for _, format := range []pipeline.Format{pipeline.Text, pipeline.Markdown, pipeline.HTML} {
		b.Run(string(format), func(b *testing.B) {
			node := filledNode(b, format)
			service := must(backtest.Open(b.Context(), node.DB, node.Pipeline, nil))
			defer service.Close()
			draft := must(audit.New(stricter()))
			for b.Loop() {
				report := must(service.Start(b.Context(), draft, backtest.Request{}))
				for report.State == backtest.Running {
					time.Sleep(50 * time.Millisecond)
					report = must(service.Backtests(b.Context()))[0]
				}
				if report.Items != distinct*copies || report.Flipped != distinct*copies/50 {
					b.Fatalf("%s: %d items, of which %d flip", report.State, report.Items, report.Flipped)
				}
			}
		})
	}
}

// filledNode submits some articles, and multiplies their rows.
func filledNode(b *testing.B, format pipeline.Format) *embedded.Node {
	node := must(embedded.Open(b.Context(), b.TempDir(), pipeline.Config{
		Moderator: must(audit.New(audit.Config{})), AuthorRate: -1, Logger: slog.New(slog.DiscardHandler),
	}))
	b.Cleanup(func() { node.Close() })
	ctx, stop := context.WithCancel(b.Context())
	var running, submitting errgroup.Group
	running.Go(func() error { return node.Run(ctx) })
	submitting.SetLimit(64)
	for i := range distinct {
		submitting.Go(func() error {
			item, err := node.Submit(ctx, pipeline.Submission{Author: "author-1", Title: fmt.Sprint("第", i, "篇"), Format: format, Body: body(i, format)})
			if err == nil {
				_, err = node.Wait(ctx, item.ID, time.Minute)
			}
			return err
		})
	}
	must(0, submitting.Wait())
	stop()
	must(0, running.Wait())

	tx := must(node.DB.BeginTx(b.Context(), nil))
	for _, t := range []struct{ table, id string }{{"items", "id"}, {"revisions", "item_id"}, {"audits", "item_id"}} {
		must(tx.Exec("CREATE TEMP TABLE copy AS SELECT * FROM " + t.table))
		for range copies - 1 {
			must(tx.Exec(fmt.Sprintf("UPDATE copy SET %s = %[1]s - (600000 << 22); INSERT INTO %s SELECT * FROM copy", t.id, t.table))) // ten minutes earlier
		}
		must(tx.Exec("DROP TABLE copy"))
	}
	must(0, tx.Commit())
	return node
}

func body(seed int, format pipeline.Format) string {
	words := strings.Fields("今天 我们 城市 公园 天气 朋友 周末 电影 工作 孩子 学校 晚饭 旅行 照片 觉得 非常 已经 可以 因为 开始 一起 看到 喜欢 准备 ， ， 。 the weekend photo")
	paragraph := map[pipeline.Format]string{pipeline.Text: "%s%s\n", pipeline.Markdown: "**%s** %s\n\n", pipeline.HTML: "<p><b>%s</b>%s</p>\n"}[format]
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	var text strings.Builder
	if seed%50 == 0 {
		fmt.Fprintf(&text, paragraph, "出售", "高仿手表。")
	}
	for text.Len() < 2000 {
		var line strings.Builder
		for range 35 {
			line.WriteString(words[random.IntN(len(words))])
		}
		fmt.Fprintf(&text, paragraph, words[0], &line)
	}
	return text.String()
}

// BenchmarkRescan times the text sweep of the same articles, with its wait and its rests.
func BenchmarkRescan(b *testing.B) {
	node := filledNode(b, pipeline.Text)
	must(0, node.Moderator().Replace(stricter()))
	ctx, stop := context.WithCancel(b.Context())
	var running errgroup.Group
	running.Go(func() error { return node.Run(ctx) })
	for version := 1; b.Loop(); version++ {
		must(0, node.Rescan(ctx, version, pipeline.SweepText))
		for must(node.RescanOf(ctx, version)).In(pipeline.SweepRunning) {
			time.Sleep(50 * time.Millisecond)
		}
	}
	if r := must(node.RescanOf(ctx, 1)); r.TakenDown+r.Capped != distinct*copies/50 {
		b.Errorf("got %+v", r)
	}
	stop()
	must(0, running.Wait())
}

func stricter() audit.Config {
	return audit.Config{Lexicon: audit.Lexicon{Words: append(audit.StarterWords(), audit.Words("fraud", "高仿手表")...)}}
}
