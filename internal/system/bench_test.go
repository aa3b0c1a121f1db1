//go:build linux

package system

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	_ "modernc.org/sqlite" // the "sqlite" driver

	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/mysqldb"
)

const (
	clients             = 64
	emptyServerVariable = "RUN_AS_EMPTY_SERVER"
)

var phrases = strings.Fields(`周末 我们 沿着 河边 散步， 天气 晴朗， 山上 的 树叶 已经 变红 了。 早晨 市场 里 有 新鲜 蔬菜 和 水果，
	孩子们 在 公园 放风筝。 图书馆 安静 明亮， 傍晚 火车 缓缓 驶过 田野， 远处 灯光 温暖。 coffee, morning, 2024 年 春天 秋天 旅行`)

// articleText makes 2 KB of harmless text that differs from one article to the next.
func articleText(n int64) string {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	var text strings.Builder
	for text.Len() < 2048 {
		text.WriteString(phrases[random.IntN(len(phrases))])
	}
	return text.String()
}

func submission(n int64, more string) string {
	return fmt.Sprintf(`{"title": "Article %d", "author": "author %d", "body": "%s"%s}`, n, n, articleText(n), more)
}

// rate does n operations from all the clients, and returns how many that is a second.
func rate(b *testing.B, n int, operation func(i int64) error) float64 {
	var next atomic.Int64
	var group sync.WaitGroup
	start := time.Now()
	for range clients {
		group.Go(func() {
			for i := next.Add(1); i <= int64(n); i = next.Add(1) {
				if err := operation(i); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	return float64(n) / time.Since(start).Seconds()
}

func (n *node) has(b *testing.B, state pipeline.State) bool {
	var page struct{ Items []struct{} }
	check(b, n.call(request{path: "/v1/items?limit=1&state=" + string(state)}, &page))
	return len(page.Items) > 0
}

// flood submits b.N items as fast as they are accepted, and waits until all have reached their end.
func flood(b *testing.B, n *node, scene string) (finished float64) {
	start := time.Now()
	accepted := rate(b, b.N, func(i int64) error {
		return n.call(request{path: "/v1/items", body: submission(i, `, "scene": "`+scene+`"`)}, nil)
	})
	await(b, 10*time.Minute, "the backlog", func() bool { return !n.has(b, pipeline.Auditing) && !n.has(b, pipeline.Scheduled) })
	finished = float64(b.N) / time.Since(start).Seconds()
	if n.has(b, pipeline.InReview) || n.has(b, pipeline.Rejected) {
		b.Fatal("not every item was approved")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(accepted, "accepted/s")
	b.ReportMetric(finished, "finished/s")
	return finished
}

func BenchmarkThroughput(b *testing.B) {
	b.Run("embedded", func(b *testing.B) { flood(b, serve(b), "article") })
	b.Run("comments on asynq and MariaDB", func(b *testing.B) {
		flood(b, serve(b, "--database", testserver.MySQL(b).URL, "--redis", testserver.Redis(b).URL), "comment")
	})
	b.Run("articles on asynq, MariaDB and MinIO", func(b *testing.B) {
		s := startServers(b)
		bare := rate(b, b.N, func(i int64) error {
			page := articleText(i)
			_, err := s.s3.PutObject(b.Context(), s.bucket, fmt.Sprintf("bare/%d.html", i), strings.NewReader(page), int64(len(page)), minio.PutObjectOptions{})
			return err
		})
		b.ReportMetric(flood(b, serve(b, s.flags()...), "article")/bare, "ratio")
		b.ReportMetric(bare, "bare-puts/s")
	})
}

func reportPercentiles(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	for name, share := range map[string]float64{"min-ms": 0, "p50-ms": 0.5, "p99-ms": 0.99} {
		b.ReportMetric(times[int(share*float64(len(times)))].Seconds()*1000, name)
	}
}

// eachColumn runs f on the embedded default and on the shared servers.
func eachColumn(b *testing.B, f func(*testing.B, *node, *sql.DB)) {
	b.Run("embedded", func(b *testing.B) {
		n := serve(b)
		db, err := sql.Open("sqlite", filepath.Join(n.dir, "data", "auditd.db")+"?_pragma=busy_timeout(60000)")
		check(b, err)
		defer db.Close()
		f(b, n, db)
	})
	b.Run("asynq, MariaDB and MinIO", func(b *testing.B) {
		s := startServers(b)
		db, err := mysqldb.Open(b.Context(), s.mysql.URL)
		check(b, err)
		defer db.Close()
		f(b, serve(b, s.flags()...), db)
	})
}

func BenchmarkIdleLatency(b *testing.B) {
	eachColumn(b, func(b *testing.B, n *node, _ *sql.DB) {
		var times []time.Duration
		for b.Loop() {
			time.Sleep(rand.N(100 * time.Millisecond)) // out of step with any polling
			var item pipeline.Item
			start := time.Now()
			check(b, n.call(request{path: "/v1/items?wait=10s", body: submission(int64(len(times)), "")}, &item))
			if times = append(times, time.Since(start)); item.State != pipeline.Published {
				b.Fatalf("the item is %s", item.State)
			}
		}
		reportPercentiles(b, times)
	})
}

// BenchmarkScheduled measures how late pages appear while a million others wait for their time.
func BenchmarkScheduled(b *testing.B) {
	eachColumn(b, func(b *testing.B, n *node, db *sql.DB) {
		submit := func(i int, at time.Time) (item pipeline.Item) {
			check(b, n.call(request{path: "/v1/items?wait=10s", body: submission(int64(i), `, "publish_at": "`+at.Format(time.RFC3339Nano)+`"`)}, &item))
			return item
		}
		multiply(b, db, submit(0, time.Now().Add(24*time.Hour)).ID, 1_000_000)

		var items []pipeline.Item
		var last time.Time
		for b.Loop() {
			last = time.Now().Add(3*time.Second + rand.N(5*time.Second))
			items = append(items, submit(len(items)+1, last))
		}
		time.Sleep(time.Until(last) + 10*time.Second)
		var late []time.Duration
		for _, item := range items {
			var history struct{ Events []pipeline.Event }
			check(b, n.call(request{path: "/v1/items/" + item.ID.String() + "/history"}, &history))
			final := history.Events[len(history.Events)-1]
			if late = append(late, final.At.Sub(item.PublishAt)); final.Type != pipeline.EventPublished {
				b.Fatalf("the last event is %+v", final)
			}
		}
		reportPercentiles(b, late)
	})
}

// multiply copies a scheduled item's row and its job in SQL, which takes seconds where submitting would take a quarter of an hour.
func multiply(b *testing.B, db *sql.DB, id pipeline.ID, copies int) {
	for table, key := range map[string]string{"items": "id", "jobs": "item_id"} {
		insert := func(newID, where string) {
			copyRows(b, db, table, where, map[string]string{"id": newID, "item_id": newID})
		}
		insert("1", key+" = "+id.String())
		for done := 1; done < copies; {
			step := min(done, 50_000, copies-done)
			insert(fmt.Sprint("id + ", done), fmt.Sprint("id <= ", step))
			done += step
		}
	}
}

// copyRows inserts a table's rows again, with other expressions for some columns.
func copyRows(b *testing.B, db *sql.DB, table, where string, changes map[string]string) {
	rows, err := db.Query("SELECT * FROM " + table + " LIMIT 0")
	check(b, err)
	defer rows.Close()
	columns, err := rows.Columns()
	check(b, errors.Join(err, rows.Err(), rows.Close()))
	values := make([]string, len(columns))
	for i, name := range columns {
		values[i] = cmp.Or(changes[name], name)
	}
	_, err = db.Exec(fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %[1]s WHERE %[4]s", table, strings.Join(columns, ", "), strings.Join(values, ", "), where))
	check(b, err)
}

func BenchmarkAuditText(b *testing.B) {
	empty := newNode(b)
	self, err := os.Executable()
	check(b, err)
	empty.command, empty.env = []string{self}, []string{emptyServerVariable + "=" + empty.addr}
	empty.start(b)
	ours := serve(b)

	call := request{path: "/v1/audit/text", body: `{"text": "` + strings.ToValidUTF8(articleText(1)[:100], ".") + `"}`}
	emptyRate := rate(b, b.N, func(int64) error { return empty.call(call, nil) })
	ourRate := rate(b, b.N, func(int64) error { return ours.call(call, nil) })
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ourRate, "calls/s")
	b.ReportMetric(emptyRate, "empty-calls/s")
	b.ReportMetric(ourRate/emptyRate, "ratio")
}
