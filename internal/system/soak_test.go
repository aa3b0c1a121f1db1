//go:build linux

package system

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/moderation/moderation/pipeline"
)

var (
	soak     = flag.Duration("soak", 0, "how long TestSoak runs, such as 30m")
	soakPace = flag.Duration("pace", 200*time.Millisecond, "the time between TestSoak's articles")
	shared   = flag.Bool("shared", false, "run TestSoak on MariaDB, Redis and MinIO")
)

// TestSoak keeps every feature in modest use, and fails if the daemon holds more
// in the last third of the run than in the middle one. The first is for warming up.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("needs -soak 30m")
	}
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	flags := []string{"--webhook", receiver.URL, "--webhook-secret", "whsec_" + strings.Repeat("A", 32)}
	if *shared {
		flags = append(flags, startServers(t).flags()...)
	}
	n := serve(t, flags...)
	site := mixedLoad{T: t, node: n, visitor: signIn(t, n)}
	editList(t, n, "large", randomWords(15_000))
	site.changePolicy(0)
	site.pages = site.visitor.crawl("/console/")

	const samples = 60
	history := map[string][]float64{}
	pace := time.Tick(*soakPace)
	var round int64
	for range samples {
		for end := time.Now().Add(*soak / samples); time.Now().Before(end); <-pace {
			round++
			site.step(round)
		}
		held := n.holdings(t)
		t.Log(round, "articles:", held)
		for name, value := range held {
			history[name] = append(history[name], value)
		}
	}
	for name, values := range history {
		middle, last := median(values[samples/3:2*samples/3]), median(values[2*samples/3:])
		if t.Logf("%s: %.0f, then %.0f", name, middle, last); last > 1.1*middle+2 {
			t.Errorf("%s keep growing", name)
		}
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// holdings are what a leak would add to.
func (n *node) holdings(t *testing.T) map[string]float64 {
	held, pid := map[string]float64{}, strconv.Itoa(n.process.Process.Pid)
	var metrics string
	check(t, n.call(request{path: "/metrics"}, &metrics))
	held["goroutines"] = numberAfter(t, metrics, "\ngo_goroutines ")
	held["open files"] = numberAfter(t, metrics, "\nprocess_open_fds ")
	held["MB of heap"] = float64(int(numberAfter(t, metrics, "\ngo_memstats_next_gc_bytes ")) >> 20)
	held["MB resident"] = float64(int(numberAfter(t, metrics, "\nprocess_resident_memory_bytes ")) >> 20)

	threads, err := filepath.Glob("/proc/" + pid + "/task/*/children")
	check(t, err)
	held["MB in OCR workers"] = 0
	for _, thread := range threads {
		children, _ := os.ReadFile(thread) // threads and workers come and go
		for child := range strings.FieldsSeq(string(children)) {
			if status, _ := os.ReadFile("/proc/" + child + "/status"); bytes.Contains(status, []byte("VmRSS:")) {
				held["MB in OCR workers"] += float64(int(numberAfter(t, string(status), "VmRSS:")) >> 10)
			}
		}
	}
	return held
}

func numberAfter(t *testing.T, text, label string) (number float64) {
	_, rest, _ := strings.Cut(text, label)
	_, err := fmt.Sscan(rest, &number)
	check(t, err)
	return number
}

// A mixedLoad is a site's users, reviewers and operators, who take turns.
type mixedLoad struct {
	*testing.T
	node    *node
	visitor *visitor
	pages   []string
}

func (m *mixedLoad) do(method, path, body string) (item pipeline.Item) {
	m.Helper()
	check(m, m.node.call(request{method: method, path: path + "?wait=1m", body: body}, &item))
	return item
}

func (m *mixedLoad) read(path string) {
	m.Helper()
	check(m, m.node.call(request{path: path}, nil))
}

func (m *mixedLoad) step(i int64) {
	const post = http.MethodPost
	item := m.do(post, "/v1/items", submission(i, ""))
	path := "/v1/items/" + item.ID.String()
	m.read("/p/" + item.ID.String() + ".html")
	check(m, m.node.call(request{path: "/v1/audit/text", body: `{"text": "` + articleText(i) + `"}`}, nil))
	switch i % 10 {
	case 0:
		m.do(http.MethodPut, path, `{"title": "Edited", "format": "markdown", "body": "**`+articleText(-i)+`**"}`)
	case 1:
		m.do(post, path+"/takedown", `{"reason": "spam"}`)
		m.do(post, path+"/restore", "{}")
	case 2:
		check(m, m.node.call(request{method: http.MethodDelete, path: path}, nil))
	case 3:
		m.do(post, "/v1/items", submission(i, `, "scene": "comment"`))
	case 4:
		m.do(post, "/v1/items", submission(i, `, "publish_at": "`+time.Now().Add(5*time.Second).Format(time.RFC3339)+`"`))
	case 5:
		held := m.do(post, "/v1/items", fmt.Sprintf(`{"author": "author %d", "body": "casino"}`, i))
		m.do(post, "/v1/items/"+held.ID.String()+"/approve", "{}")
	case 6:
		m.do(post, "/v1/items", fmt.Sprintf(`{"author": "author %d", "body": "casino"}`, i))
		m.visitor.visit(m.visitor.visit("/console/next", url.Values{})+"/reject", url.Values{"reason": {"spam"}})
	case 7:
		m.read("/v1/search?q=" + url.QueryEscape(phrases[i/10%6]))
	default:
		m.visitor.visit(m.pages[int(i/5)%len(m.pages)], nil)
	}
	if i%25 == 0 {
		var upload pipeline.Media
		check(m, m.node.call(request{path: "/v1/media", body: picture(m, i)}, &upload))
		if item := m.do(post, "/v1/items", submission(i, `, "media": ["`+upload.ID.String()+`"]`)); item.State != pipeline.Published {
			m.Fatalf("an article with a picture is %s: %s", item.State, item.Reason)
		}
	}
	if i%300 == 0 {
		m.changePolicy(i)
	}
}

func (m *mixedLoad) changePolicy(i int64) {
	revision := editList(m, m.node, "new", []string{fmt.Sprint("unheardof", i)})
	check(m, m.node.call(request{path: "/v1/policy/draft/publish", body: fmt.Sprintf(`{"revision": %d}`, revision)}, nil))
}

// picture is a PNG with a line of harmless text that differs for each n.
func picture(tb testing.TB, n int64) string {
	small, large := image.NewGray(image.Rect(0, 0, 160, 20)), image.NewGray(image.Rect(0, 0, 480, 60))
	pen := font.Drawer{Dst: small, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(4, 14)}
	pen.DrawString(fmt.Sprint("Morning walk ", n))
	draw.BiLinear.Scale(large, large.Rect, small, small.Rect, draw.Src, nil)
	var file strings.Builder
	check(tb, png.Encode(&file, large))
	return file.String()
}
