// Package testserver starts real servers on loopback for tests. A server that
// is not installed fails the test in CI, and skips it elsewhere.
package testserver

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

const startTimeout = 3 * time.Minute

// A Server is a process that ends with its test.
type Server struct {
	Addr string // HOST:PORT
	URL  string // as auditd's flag takes it

	dir     string
	command func() *exec.Cmd
	ready   func() bool
	process *os.Process
	exited  chan struct{}
}

func newServer(t testing.TB) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "testserver-") //nolint:usetesting // a shared server outlives its test, and a socket needs a short path
	check(t, err)
	s := &Server{Addr: FreeAddr(t), dir: dir}
	t.Cleanup(func() {
		s.Stop()
		os.RemoveAll(dir)
	})
	return s
}

// Start starts a stopped server on the same address and data, and waits for it.
func (s *Server) Start(t testing.TB) {
	t.Helper()
	log, err := os.Create(filepath.Join(s.dir, "output"))
	check(t, err)
	defer log.Close()
	cmd, exited := s.command(), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	dieWithParent(cmd)
	check(t, cmd.Start())
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // it ends by being killed
		close(exited)
	}()
	for timeout := time.After(startTimeout); !s.ready(); {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-timeout:
		}
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("%s did not start:\n%s", cmd.Path, output)
	}
}

// Stop kills the server, as kill -9 does.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Kill() // it may have ended already
		<-s.exited
		s.process = nil
	}
}

func (s *Server) port() string {
	_, port, _ := net.SplitHostPort(s.Addr)
	return port
}

func (s *Server) answers(path string) bool {
	client := http.Client{Timeout: 5 * time.Second}
	response, err := client.Get("http://" + s.Addr + path)
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// program looks on PATH, and then where scripts/test installs.
func program(t testing.TB, name string) string {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	tools := filepath.Join(filepath.Dir(source), "..", "..", ".tools", "conda", "bin")
	for _, candidate := range []string{name, filepath.Join("/usr/sbin", name), filepath.Join(tools, name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	missing := fmt.Sprintf("%s is not installed; scripts/test installs it", name)
	if os.Getenv("CI") == "true" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
