package console_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/internal/cli"
	"github.com/moderation/moderation/pipeline"
)

const (
	asDaemon   = "RUN_AS_AUDITD"
	adminToken = "token-of-the-console-tests"
	password   = "password of the console tests"

	// hostile would set window.hacked if it were ever taken for markup.
	hostile = `"'><img src=x onerror=hacked=1><script>hacked=1</script>{{.}}%s`

	patience = 90 * time.Second
)

func TestMain(m *testing.M) {
	if os.Getenv(asDaemon) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A site is auditd serve, run for real.
type site struct {
	*testing.T
	url, data, log string
}

func startSite(t *testing.T, flags ...string) *site {
	t.Helper()
	folder := t.TempDir()
	s := &site{T: t, data: filepath.Join(folder, "data"), log: filepath.Join(folder, "log")}
	log := must(os.Create(s.log))
	defer log.Close()
	daemon := exec.Command(os.Args[0], append([]string{"serve", "--listen", "127.0.0.1:0", "--data", s.data}, flags...)...)
	daemon.Stdout, daemon.Stderr = log, log
	daemon.Env = append(os.Environ(), asDaemon+"=1", "AUDITD_ADMIN_TOKEN="+adminToken, "AUDITD_AUTHOR_RATE=0")
	if err := daemon.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
		if output := s.output(); t.Failed() || strings.Contains(output, "DATA RACE") {
			t.Errorf("the daemon's log:\n%s", output)
		}
	})
	s.await("the daemon to listen", func() bool {
		match := regexp.MustCompile(`listen=(\S+) `).FindStringSubmatch(s.output())
		if match != nil {
			s.url = "http://" + match[1]
		}
		return match != nil || strings.Contains("\n"+s.output(), "\nauditd: ")
	})
	if s.url == "" {
		t.Fatal("the daemon did not start")
	}
	return s
}

func (s *site) output() string { return string(must(os.ReadFile(s.log))) }

func (s *site) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting for %s", what)
		}
	}
}

// file writes one for a flag or an upload.
func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// call sends "METHOD PATH" to the API as an administrator, and decodes a success.
func call[Answer any](s *site, request string, body []byte) (answer Answer) {
	s.Helper()
	method, path, _ := strings.Cut(request, " ")
	r := must(http.NewRequestWithContext(s.Context(), method, s.url+path, bytes.NewReader(body)))
	r.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	text := must(io.ReadAll(response.Body))
	if response.StatusCode >= 300 || len(text) > 0 && json.Unmarshal(text, &answer) != nil {
		s.Fatalf("%s: %s: %s", request, response.Status, text)
	}
	return answer
}

// submit returns the item once it has its verdict.
func (s *site) submit(item pipeline.Submission) pipeline.Item {
	s.Helper()
	return call[pipeline.Item](s, "POST /v1/items?wait=1m", must(json.Marshal(item)))
}

func (s *site) item(id pipeline.ID) pipeline.Item {
	s.Helper()
	return call[pipeline.Item](s, "GET /v1/items/"+id.String(), nil)
}

// database opens the daemon's own, beside it.
func (s *site) database() *sql.DB {
	db := must(sql.Open("sqlite", "file:"+filepath.Join(s.data, "auditd.db")+"?_pragma=busy_timeout(30000)&_txlock=immediate"))
	s.Cleanup(func() { db.Close() })
	return db
}

// session adds a user, and returns the secret of a session of theirs.
func (s *site) session(name, role string) string {
	s.Helper()
	people := must(auth.Open(s.Context(), s.database()))
	if err := people.AddUser(s.Context(), auth.System, name, role, password); err != nil {
		s.Fatal(err)
	}
	return must(people.SignIn(s.Context(), name, password, "127.0.0.1", ""))
}
