package cli_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestJobsListsAndRetries(t *testing.T) {
	t.Parallel()
	folder, token := t.TempDir(), "AUDITD_ADMIN_TOKEN=test-token-long-enough"
	if err := os.WriteFile(filepath.Join(folder, "page.html"), []byte("{{slice .Title 0 2}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	daemon := launch(t, folder, token, "AUDITD_TEMPLATE=page.html").ready()
	if _, err := daemon.send(http.MethodPost, "/v1/items?wait=30s", `{"author":"writer","body":"untitled"}`, ""); err != nil {
		t.Fatal(err)
	}
	daemon.kill()
	daemon = launch(t, folder, token).ready()
	for _, test := range []struct {
		args, says string
		status     int
	}{
		{"jobs", "out of range", 0},
		{"jobs retry", "--all", 2},
		{"jobs retry 12", "not found", 2},
		{"jobs retry --all", "retried; item", 0},
		{"jobs list", "no dead jobs", 0},
	} {
		command := exec.Command(os.Args[0], strings.Fields(test.args)...)
		command.Env = []string{asDaemon + "=1", token, "AUDITD_SERVER=" + daemon.url}
		out, err := command.CombinedOutput()
		if command.ProcessState.ExitCode() != test.status || !strings.Contains(string(out), test.says) {
			t.Errorf("%s: %v: %s", test.args, err, out)
		}
	}
}
