//go:build unix

package doctest

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/moderation/moderation/internal/cli"
	"github.com/moderation/moderation/internal/testserver"
)

func TestMain(m *testing.M) {
	os.Setenv("GORACE", "atexit_sleep_ms=0") // or each command would take a second
	testscript.Main(m, map[string]func(){"auditd": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

var (
	// reachesOut matches an example that would change this machine, or take minutes.
	reachesOut = regexp.MustCompile(`(?m)\b(sudo|apt|docker|systemctl|npm|git|scripts/\w+|go (test|install|get|run|generate)|ocr install)\b|~/|^ *cd bench`)

	// otherHost matches one that would call a server, once the daemon's own address is taken out.
	otherHost  = regexp.MustCompile(`://|:\d{4}\b`)
	ownAddress = regexp.MustCompile(`(http://)?(localhost|127\.0\.0\.1):8080`)

	auditdCall = regexp.MustCompile(`(?m)(?:^|[ /])auditd( [a-z-][^#|<>&;)\n]*)`)
)

// TestShellExamplesRun gives each block a folder with testdata/files.txtar, a port
// in place of 8080 and, from testdata/prelude.sh, a daemon if it needs one.
func TestShellExamplesRun(t *testing.T) {
	t.Parallel()
	eachExample(t, func(t *testing.T, e example) {
		script, want := e.code, ""
		if e.language == "console" {
			script, want = splitSession(e.code)
		}
		if reachesOut.MatchString(script) || otherHost.MatchString(ownAddress.ReplaceAllString(script, "")) {
			checkWithoutRunning(t, script)
			return
		}
		got := runExample(t, e.page, script)
		// Where OCR puts a box depends on the engine.
		box := regexp.MustCompile(`\d+x\d+\+\d+\+\d+`)
		for line := range strings.Lines(box.ReplaceAllString(want, "")) {
			if !strings.Contains(box.ReplaceAllString(got, ""), line) {
				t.Errorf("the output lacks %q:\n%s", line, got)
			}
		}
	}, "sh", "console")
}

func splitSession(session string) (script, output string) {
	for line := range strings.Lines(session) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			script += command
		} else {
			output += line
		}
	}
	return script, output
}

// checkWithoutRunning has bash read the script, and auditd its own commands and flags.
func checkWithoutRunning(t *testing.T, script string) {
	commands := []*exec.Cmd{exec.Command("bash", "-n", "-c", script)}
	script = regexp.MustCompile(`(?m)(^| )#.*`).ReplaceAllString(strings.ReplaceAll(script, "\\\n", ""), "")
	for _, call := range auditdCall.FindAllStringSubmatch(script, -1) {
		commands = append(commands, exec.Command("auditd", append(strings.Fields(call[1]), "--help")...))
	}
	for _, cmd := range commands {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %s", cmd.Args, out)
		}
	}
}

func runExample(t *testing.T, page, script string) (output string) {
	folder := t.TempDir()
	if err := txtar.Write(must(txtar.ParseFile("testdata/files.txtar")), folder); err != nil {
		t.Fatal(err)
	}
	address := testserver.FreeAddr(t)
	script = strings.NewReplacer("bin/auditd", "auditd", "/tmp/", folder+"/").Replace(ownAddress.ReplaceAllString(script, "${1}"+address))

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", string(must(os.ReadFile("testdata/prelude.sh")))+script)
	cmd.Dir = folder
	cmd.Env = append(os.Environ(), "PAGE="+page, "EXAMPLE="+script, "ROOT="+must(filepath.Abs(root)), "AUDITD_LISTEN="+address, "AUDITD_SERVER=http://"+address)
	log := must(os.Create(filepath.Join(t.TempDir(), "log"))) // a pipe would be held open by the daemon
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	err := cmd.Wait()
	for syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) == nil && isListening(address) {
		time.Sleep(10 * time.Millisecond)
	}
	output = string(must(io.ReadAll(io.NewSectionReader(log, 0, 1<<20))))
	if err := errors.Join(err, ctx.Err()); err != nil {
		t.Errorf("%v:\n%s\n%s", err, script, output)
	}
	return output
}

func isListening(address string) bool {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		listener.Close()
	}
	return err != nil
}
