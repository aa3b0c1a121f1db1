package api_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

const clients = 64

var twoKilobytes = fmt.Sprintf(`{"author":"ann","title":"秋天","body":%q}`, strings.Repeat("山里早晚很冷，我们沿着河走了三个小时。\n", 36))

// BenchmarkSubmit posts articles over loopback with full durability. Its clock
// for accepted ones stops at the last answer, and that for published ones at
// the last page.
func BenchmarkSubmit(b *testing.B) {
	d := start(b)
	b.ResetTimer()
	var sent atomic.Int64
	var callers sync.WaitGroup
	for range clients {
		callers.Go(func() {
			for sent.Add(1) <= int64(b.N) {
				d.call(202, "POST /v1/items", twoKilobytes)
			}
		})
	}
	callers.Wait()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "accepted/s")
	count := func(query string) (n int) {
		if err := d.node.DB.QueryRow(query).Scan(&n); err != nil {
			b.Fatal(err)
		}
		return n
	}
	for count("SELECT EXISTS (SELECT 1 FROM jobs WHERE due_at IS NOT NULL)") > 0 {
		time.Sleep(10 * time.Millisecond)
	}
	b.StopTimer()
	if published := count("SELECT COUNT(*) FROM items WHERE state = 'published'"); published != b.N {
		b.Fatalf("%d of %d were published", published, b.N)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "published/s")
}

// BenchmarkIdleLatency is the time from one article's submission to its page.
func BenchmarkIdleLatency(b *testing.B) {
	d := start(b)
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		if item := decode[pipeline.Item](d.call(202, "POST /v1/items?wait=10s", twoKilobytes)); item.State != pipeline.Published {
			b.Fatal(item.State)
		}
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}
