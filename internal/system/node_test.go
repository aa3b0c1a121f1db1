//go:build linux

package system

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/moderation/moderation/internal/testserver"
)

const token = "token-of-the-system-tests"

var (
	binaryDir string
	web       = &http.Client{Timeout: 70 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
)

func TestMain(m *testing.M) {
	if addr := os.Getenv(emptyServerVariable); addr != "" {
		panic(http.ListenAndServe(addr, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
	}
	defer func() { os.RemoveAll(binaryDir) }()
	m.Run()
}

// binary is auditd as users build it: without the race detector, even when the tests have it.
var binary = sync.OnceValues(func() (path string, err error) {
	if binaryDir, err = os.MkdirTemp("", "auditd-"); err != nil {
		return "", err
	}
	path = filepath.Join(binaryDir, "auditd")
	if output, err := exec.Command("go", "build", "-o", path, "../../cmd/auditd").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, nil
})

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// A node is a server process that keeps its address and its folder across restarts.
type node struct {
	addr, dir string
	command   []string
	env       []string
	process   *exec.Cmd
}

func newNode(tb testing.TB) *node {
	n := &node{addr: testserver.FreeAddr(tb), dir: tb.TempDir()}
	tb.Cleanup(func() {
		n.kill()
		if log, _ := os.ReadFile(filepath.Join(n.dir, "log")); tb.Failed() {
			tb.Logf("the end of the log of %s:\n%s", n.addr, log[max(0, len(log)-4000):])
		}
	})
	return n
}

func serve(tb testing.TB, flags ...string) *node {
	path, err := binary()
	check(tb, err)
	n := newNode(tb)
	n.command = append([]string{path, "serve", "--data", "data", "--listen", n.addr, "--admin-token", token}, flags...)
	n.start(tb)
	return n
}

func (n *node) start(tb testing.TB) {
	tb.Helper()
	log, err := os.OpenFile(filepath.Join(n.dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(tb, err)
	defer log.Close()
	n.process = exec.Command(n.command[0], n.command[1:]...)
	n.process.Dir, n.process.Env, n.process.Stdout, n.process.Stderr = n.dir, n.env, log, log
	n.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(tb, n.process.Start())
	await(tb, time.Minute, n.addr+" to be ready", func() bool { return n.call(request{path: "/readyz"}, nil) == nil })
}

func (n *node) kill() {
	if n.process != nil {
		_ = n.process.Process.Kill() // it may have ended already
		_ = n.process.Wait()
		n.process = nil
	}
}

func await(tb testing.TB, limit time.Duration, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(limit); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("waited %s for %s", limit, what)
		}
	}
}

// A request is a GET unless it has a body or a method.
type request struct{ method, path, body, key string }

// A refusal is an answer that is not a success.
type refusal struct {
	status int
	body   string
}

func (r refusal) Error() string { return fmt.Sprintf("status %d: %s", r.status, r.body) }

// call decodes the answer into the given pointer, unless that is nil. A string gets it as it is.
func (n *node) call(r request, into any) error {
	if r.method == "" && r.body != "" {
		r.method = http.MethodPost
	}
	req, err := http.NewRequest(r.method, "http://"+n.addr+r.path, strings.NewReader(r.body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	if r.key != "" {
		req.Header.Set("Idempotency-Key", r.key)
	}
	answer, err := web.Do(req)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	var body bytes.Buffer
	if into == nil && answer.StatusCode < 300 {
		_, err = io.Copy(io.Discard, answer.Body)
		return err
	}
	if _, err := body.ReadFrom(answer.Body); err != nil {
		return err
	}
	if answer.StatusCode >= 300 {
		return refusal{answer.StatusCode, body.String()}
	}
	if text, ok := into.(*string); ok {
		*text = body.String()
		return nil
	}
	return json.Unmarshal(body.Bytes(), into)
}
