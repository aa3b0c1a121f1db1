//go:build unix

package cli_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// awaitAnswer repeats a GET until its answer has want.
func (p *process) awaitAnswer(path, want string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		text, err := p.send("GET", path, "", "")
		if strings.Contains(string(text), want) {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("no %s in GET %s: %s, %v", want, path, text, err)
		}
	}
}

func TestServeFeedsWhatIsDownstreamAcrossAKill(t *testing.T) {
	t.Parallel()
	var up, told atomic.Bool
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !up.Load() {
			w.WriteHeader(http.StatusBadGateway)
		} else if strings.Contains(string(body), `"item.published"`) {
			told.Store(true)
		}
	}))
	defer endpoint.Close()
	folder := t.TempDir()
	env := []string{"AUDITD_ADMIN_TOKEN=test-token-long-enough", "AUDITD_WEBHOOK=site=" + endpoint.URL, "AUDITD_WEBHOOK_SECRET=whsec_" + strings.Repeat("abcd", 8)}
	p := launch(t, folder, env...).ready()

	polled := make(chan []byte, 1)
	go func() {
		text, _ := p.send("GET", "/v1/events?wait=1m&limit=1", "", "")
		polled <- text
	}()
	if _, err := p.item("POST", "/v1/items?wait=30s", `{"author":"writer","body":"北京的天气","external_id":"p-1","metadata":{"n":1}}`, ""); err != nil {
		t.Fatal(err)
	}
	if text := <-polled; !strings.Contains(string(text), `"external_id":"p-1","metadata":{"n":1}}],"next":1}`) {
		t.Errorf("the feed gave %s", text)
	}
	p.awaitAnswer("/v1/consumers", "answered 502")
	p.awaitAnswer("/metrics", `auditd_consumer_failing{consumer="webhook:site"} 1`)
	p.kill()

	up.Store(true)
	p = launch(t, folder, append(env, "AUDITD_LOG_FORMAT=json")...)
	var record struct{ Listen string }
	if err := json.Unmarshal([]byte(p.await(`(.*"serving".*)\n`)), &record); err != nil {
		t.Fatal(err, p.output())
	}
	p.url = "http://" + record.Listen
	p.awaitAnswer("/v1/consumers", `"name":"webhook:site","after":3,"behind":0`)
	if !told.Load() {
		t.Error("the webhook was not told of the publication")
	}
	reindex := exec.Command(os.Args[0], "reindex", "--server", p.url)
	reindex.Env = append([]string{asDaemon + "=1"}, env...)
	if out, err := reindex.CombinedOutput(); err != nil {
		t.Errorf("reindex: %v: %s", err, out)
	}
	p.awaitAnswer("/v1/search?q=天气", `{"text":"天气","match":true}`)
	p.awaitAnswer("/v1/events?after=3", `{"events":[],"next":3}`)

	for token, refusals := range map[string]map[string]string{
		"test-token-long-enough": {"/v1/events?after=4": "422", "/v1/search?q=": "422"},
		"wrong":                  {"/metrics": "401", "/v1/events": "401", "/v1/search?q=a": "401"},
	} {
		p.token = token
		for path, status := range refusals {
			if _, err := p.send("GET", path, "", ""); err == nil || !strings.HasPrefix(err.Error(), status) {
				t.Errorf("GET %s: %v, want %s", path, err, status)
			}
		}
	}
}
