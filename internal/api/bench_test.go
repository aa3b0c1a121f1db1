package api_test

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/internal/api"
	"github.com/moderation/moderation/pipeline"
)

const clients = 64

var twoKilobytes = fmt.Sprintf(`{"author":"ann","title":"秋天","body":%q}`, strings.Repeat("山里早晚很冷，我们沿着河走了三个小时。\n", 36))

// BenchmarkSubmit posts articles over loopback with full durability. Its clock
// for accepted ones stops at the last answer, and that for published ones at
// the last page. Limits are the defaults, and each author sends ten.
func BenchmarkSubmit(b *testing.B) {
	d := startWith(b, pipeline.Config{}, api.Services{})
	b.ResetTimer()
	var sent atomic.Int64
	var callers sync.WaitGroup
	for range clients {
		callers.Go(func() {
			for n := sent.Add(1); n <= int64(b.N); n = sent.Add(1) {
				d.call(202, "POST /v1/items", strings.Replace(twoKilobytes, "ann", fmt.Sprint("ann", n%int64(b.N/10+1)), 1))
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

// BenchmarkAuditText reports the rate of 100-byte audits as a share of an empty
// handler's. The two take turns, and the client costs as little as one can.
func BenchmarkAuditText(b *testing.B) {
	d, empty := start(b), httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer empty.Close()
	body := `{"text":"山里早晚很冷，我们沿着河走了三个小时，中午在一户人家吃了面条和青菜。"}`
	request := fmt.Appendf(nil, "POST /v1/audit/text HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", token, len(body), body)
	const round = 100 * clients
	var audits, nothing time.Duration
	for b.Loop() {
		audits += flood(b, d.Server, request, round)
		nothing += flood(b, empty, request, round)
	}
	b.ReportMetric(float64(b.N*round)/audits.Seconds(), "audits/s")
	b.ReportMetric(nothing.Seconds()/audits.Seconds(), "of-empty")
}

// flood times a number of requests whose answers each fit in one read.
func flood(b *testing.B, server *httptest.Server, request []byte, count int) time.Duration {
	began := time.Now()
	var callers sync.WaitGroup
	for range clients {
		callers.Go(func() {
			conn, answer := must(net.Dial("tcp", server.Listener.Addr().String())), make([]byte, 4096)
			defer conn.Close()
			for range count / clients {
				must(conn.Write(request))
				if got := answer[:must(conn.Read(answer))]; !bytes.HasPrefix(got, []byte("HTTP/1.1 200")) {
					b.Errorf("got %s", got)
					return
				}
			}
		})
	}
	callers.Wait()
	return time.Since(began)
}
