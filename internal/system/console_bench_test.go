//go:build linux

package system

import (
	"database/sql"
	"flag"
	"fmt"
	"html"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline/backtest"
)

var thousands = flag.Int("thousands", 1000, "how many thousand articles BenchmarkConsole stores; a tenth of them wait for review")

// BenchmarkConsole times a backtest, and then every page that links lead to, b.N times each.
func BenchmarkConsole(b *testing.B) {
	eachColumn(b, func(b *testing.B, n *node, db *sql.DB) {
		revision := editList(b, n, "large", randomWords(65_000))
		check(b, n.call(request{path: "/v1/policy/draft/publish", body: fmt.Sprintf(`{"revision": %d}`, revision)}, nil))
		populate(b, n, db)
		editList(b, n, "new", []string{"风筝公园"})
		backtesting := timeBacktest(b, n)
		check(b, n.call(request{path: "/v1/takedowns", body: `{"author": "author 7"}`}, nil))

		v := signIn(b, n)
		pages := v.crawl("/console/", "/console/live?word=风筝", "/console/live?word=nowhere", "/console/live?author=author+7")
		for b.Loop() {
			for _, page := range pages {
				v.visit(page, nil)
			}
			item := v.visit("/console/next", url.Values{})
			v.visit(item+"/reject", url.Values{"reason": {"spam"}})
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(backtesting.Seconds(), "backtest-s")
		b.ReportMetric(v.report().Seconds()*1000, "worst-p99-ms")
	})
}

func randomWords(n int) []string {
	random, words := rand.New(rand.NewPCG(1, 2)), make([]string, n)
	for i := range words {
		for range 3 + random.IntN(4) {
			words[i] += string('一' + random.Int32N(20_000))
		}
	}
	return words
}

func editList(b testing.TB, n *node, name string, words []string) (revision int64) {
	var draft struct{ Revision int64 }
	body := `{"add": [{"text": "` + strings.Join(words, `"}, {"text": "`) + `"}]}`
	check(b, n.call(request{method: http.MethodPatch, path: "/v1/policy/draft/lists/words/" + name, body: body}, &draft))
	return draft.Revision
}

// populate submits a thousand articles, and copies them in SQL into the past with all their rows.
func populate(b *testing.B, n *node, db *sql.DB) {
	const seeds = 1000
	start := time.Now()
	rate(b, seeds, func(i int64) error {
		body := submission(i, "")
		if i%10 == 0 {
			body = strings.Replace(body, `"body": "`, `"body": "casino `, 1)
		}
		return n.call(request{path: "/v1/items?wait=1m", body: body}, nil)
	})
	n.kill()
	var first, events int64
	check(b, db.QueryRow("SELECT MIN(item_id), MAX(seq) FROM events").Scan(&first, &events))
	apart := time.Since(start).Milliseconds() + 1
	for k := int64(*thousands) - 1; k > 0; k-- {
		changes := map[string]string{"seq": fmt.Sprint("seq + ", k*events)}
		for _, id := range []string{"id", "item_id"} {
			changes[id] = fmt.Sprint(id, " - ", k*apart<<22)
		}
		for _, at := range []string{"created_at", "updated_at", "opened_at", "deadline", "place", "at"} {
			changes[at] = fmt.Sprint(at, " - ", k*apart*1000)
		}
		copyRows(b, db, "items", fmt.Sprint("id >= ", first), changes)
		for _, table := range []string{"revisions", "audits", "cases"} {
			copyRows(b, db, table, fmt.Sprint("item_id >= ", first), changes)
		}
		copyRows(b, db, "events", fmt.Sprint("seq <= ", events), changes)
	}
	for _, table := range []string{"event_counter", "consumers", "rollup_cursor"} {
		_, err := db.Exec("UPDATE "+table+" SET seq = ?", events*int64(*thousands))
		check(b, err)
	}
	n.start(b)

	var waiting int
	check(b, db.QueryRow("SELECT COUNT(*) FROM cases WHERE place IS NOT NULL").Scan(&waiting))
	if waiting < *thousands*seeds/10 {
		b.Fatalf("%d cases wait", waiting)
	}
}

func timeBacktest(b *testing.B, n *node) time.Duration {
	var run backtest.Backtest
	start := time.Now()
	check(b, n.call(request{path: "/v1/backtests", body: "{}"}, &run))
	await(b, 5*time.Minute, "the backtest", func() bool {
		check(b, n.call(request{path: fmt.Sprint("/v1/backtests/", run.ID)}, &run))
		return run.State != backtest.Running
	})
	if want := min(100_000, *thousands*1000); run.Items != want || run.Error != "" {
		b.Fatalf("the backtest read %d items of %d: %s", run.Items, want, run.Error)
	}
	return time.Since(start)
}

// A visitor is an administrator who notes how long each kind of page takes.
type visitor struct {
	testing.TB
	base   string
	client *http.Client
	times  map[string][]time.Duration
	page   string // the last one
}

func signIn(b testing.TB, n *node) *visitor {
	jar, err := cookiejar.New(nil)
	check(b, err)
	v := &visitor{TB: b, base: "http://" + n.addr, client: &http.Client{Jar: jar}, times: map[string][]time.Duration{}}
	const password = "password of the benchmark"
	v.visit("/console/first-user", url.Values{"token": {token}, "name": {"visitor"}, "password": {password}, "again": {password}})
	clear(v.times)
	return v
}

var (
	numbers = regexp.MustCompile(`\d+`)
	links   = regexp.MustCompile(`<a [^>]*href="(/console/[^"#]*)`)
	noPage  = regexp.MustCompile(`/language/|\.csv|\.toml|/export`)
)

func kindOf(path string) string { return numbers.ReplaceAllString(path, "N") }

// visit gets a page, or posts a form and follows it to the next page.
func (v *visitor) visit(path string, form url.Values) (reached string) {
	start, send := time.Now(), v.client.Get
	if form != nil {
		send = func(address string) (*http.Response, error) { return v.client.PostForm(address, form) }
	}
	answer, err := send(v.base + path)
	check(v, err)
	defer answer.Body.Close()
	page, err := io.ReadAll(answer.Body)
	if err != nil || answer.StatusCode != http.StatusOK {
		v.Fatalf("%s: %s: %v\n%s", path, answer.Status, err, page)
	}
	v.times[kindOf(path)] = append(v.times[kindOf(path)], time.Since(start))
	v.page = string(page)
	return answer.Request.URL.Path
}

// crawl returns a page of each kind that can be reached from the given ones.
func (v *visitor) crawl(paths ...string) (pages []string) {
	for i := 0; i < len(paths); i++ {
		if v.times[kindOf(paths[i])] != nil || noPage.MatchString(paths[i]) {
			continue
		}
		v.visit(paths[i], nil)
		pages = append(pages, paths[i])
		for _, link := range links.FindAllStringSubmatch(v.page, -1) {
			paths = append(paths, html.UnescapeString(link[1]))
		}
	}
	return pages
}

// report prints the times of each kind of page, and returns the highest 99th percentile.
func (v *visitor) report() (worst time.Duration) {
	for _, kind := range slices.Sorted(maps.Keys(v.times)) {
		times := slices.Sorted(slices.Values(v.times[kind]))
		median, p99 := times[len(times)/2], times[len(times)*99/100]
		fmt.Printf("%6.1f ms median %6.1f ms p99  %s\n", median.Seconds()*1000, p99.Seconds()*1000, kind)
		worst = max(worst, p99)
	}
	return worst
}
