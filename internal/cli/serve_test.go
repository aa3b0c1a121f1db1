//go:build unix

package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/moderation/moderation/internal/cli"
	"github.com/moderation/moderation/pipeline"
)

const (
	asDaemon = "RUN_AS_AUDITD"
	patience = 90 * time.Second // only a failing test waits that long
)

func TestMain(m *testing.M) {
	if os.Getenv(asDaemon) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// A process is auditd serve, run for real in a folder.
type process struct {
	*exec.Cmd
	t          *testing.T
	log        string
	url, token string
}

func launch(t *testing.T, folder string, env ...string) *process {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	p := &process{Cmd: exec.Command(os.Args[0], "serve", "--listen", "127.0.0.1:0"), t: t, log: log.Name(), token: "test-token-long-enough"}
	p.Dir, p.Stdout, p.Stderr = folder, log, log
	p.Env = append([]string{asDaemon + "=1", "AUDITD_AUTHOR_RATE=0"}, env...)
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.kill)
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// await returns the first group of a pattern, once the process has printed it.
func (p *process) await(pattern string) string {
	p.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(p.output()); match != nil {
			return match[1]
		}
	}
	p.t.Fatalf("no %s in:\n%s", pattern, p.output())
	return ""
}

func (p *process) ready() *process {
	p.url = "http://" + p.await(`listen=(\S+) `)
	return p
}

func (p *process) send(method, path, body, key string) ([]byte, error) {
	r, err := http.NewRequest(method, p.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header = http.Header{"Authorization": {"Bearer " + p.token}, "Idempotency-Key": {key}}
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	if answer.StatusCode >= 300 {
		return nil, fmt.Errorf("%s: %s", answer.Status, text)
	}
	return text, err
}

func (p *process) item(method, path, body, key string) (item pipeline.Item, err error) {
	text, err := p.send(method, path, body, key)
	if err == nil {
		err = json.Unmarshal(text, &item)
	}
	return item, err
}

func TestServeMakesOneTokenAndKeepsOnlyItsHash(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	first := launch(t, folder).ready()
	token := first.await(`once: (\S+)\n`)

	rival := launch(t, folder)
	if err := rival.Wait(); err == nil || !strings.Contains(rival.output(), "in use") {
		t.Errorf("a second daemon on the folder: %v: %s", err, rival.output())
	}
	if err := first.Process.Signal(syscall.SIGTERM); err != nil || first.Wait() != nil {
		t.Fatalf("no clean stop: %v: %s", err, first.output())
	}
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(token)) {
			t.Errorf("%s holds the token", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	second := launch(t, folder).ready()
	second.token = token
	if _, err := second.send("GET", "/v1/cases", "", ""); err != nil || strings.Contains(second.output(), "only this once") {
		t.Errorf("after a restart: %v: %s", err, second.output())
	}
	second.kill()

	third := launch(t, folder, "AUDITD_ADMIN_TOKEN=another").ready()
	for _, third.token = range []string{token, "another"} {
		if _, err := third.send("GET", "/v1/cases", "", ""); (err == nil) != (third.token == "another") {
			t.Errorf("after replacing the token, %s gives %v", third.token, err)
		}
	}
}

func TestServeReadsItsSettings(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for name, content := range map[string]string{
		"page.html": "\ufeffby {{.Author}}",
		"site.toml": "admin_token = 'test-token-long-enough'\ntemplate = 'page.html'\ndata = 'kept'\npublic_url = 'https://old.test'\n[scene.article]\nmode = 'shadow'",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p := launch(t, t.TempDir(), "AUDITD_CONFIG="+filepath.Join(folder, "site.toml"), "AUDITD_PUBLIC_URL=https://new.test/").ready()
	item, err := p.item(http.MethodPost, "/v1/items?wait=30s", `{"author":"writer","body":"代开发票"}`, "")
	path, ok := strings.CutPrefix(item.URL, "https://new.test")
	if err != nil || !ok {
		t.Fatalf("%+v, %v", item, err)
	}
	if page, err := p.send("GET", path, "", ""); string(page) != "by writer" {
		t.Errorf("the page is %q, %v", page, err)
	}
	if _, err := os.Stat(filepath.Join(folder, "kept", "auditd.db")); err != nil {
		t.Error(err)
	}
}

func TestServeLosesNothingWhenKilled(t *testing.T) {
	t.Parallel()
	const clients, beforeKill = 32, 200
	folder, env := t.TempDir(), "AUDITD_ADMIN_TOKEN=test-token-long-enough"
	bodies := []string{`{"author":"writer","body":"hello"}`, `{"author":"writer","body":"代开发票"}`}
	ends := []pipeline.State{pipeline.Published, pipeline.Rejected}

	var accepted sync.Map // by key, the item's ID, or 0 if the answer never came
	for round := range 2 {
		p := launch(t, folder, env).ready()
		var callers sync.WaitGroup
		for client := range clients {
			callers.Go(func() {
				for n := 0; ; n++ {
					key := fmt.Sprint(client%2, round, client, n)
					item, err := p.item(http.MethodPost, "/v1/items", bodies[client%2], key)
					if accepted.Store(key, item.ID); err != nil {
						return
					}
					if n == beforeKill/clients {
						_ = p.Process.Kill()
					}
				}
			})
		}
		callers.Wait()
		p.kill()
	}

	p, count := launch(t, folder, env).ready(), 0
	for key, id := range accepted.Range {
		kind := key.(string)[0] - '0'
		// The wait is shorter than a lease, so a job that only its lease frees is late.
		item, err := p.item(http.MethodPost, "/v1/items?wait=10s", bodies[kind], key.(string))
		if err != nil || item.State != ends[kind] || id != pipeline.ID(0) && id != item.ID {
			t.Fatalf("item %v is now %+v, %v", id, item, err)
		}
		_, err = p.send("GET", "/p/"+item.ID.String()+".html", "", "")
		history, _ := p.send("GET", "/v1/items/"+item.ID.String()+"/history", "", "")
		if times := bytes.Count(history, []byte(`"type":"published"`)); (err == nil) != (kind == 0) || times != int(1-kind) {
			t.Fatalf("page: %v; history: %s", err, history)
		}
		if id != pipeline.ID(0) {
			count++
		}
	}
	if count < clients/4 {
		t.Errorf("only %d items were accepted before the kills", count)
	}
}
