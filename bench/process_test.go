package bench

import (
	"bytes"
	"errors"
	"os/exec"
	"testing"
	"time"
)

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// A cost is what one run of a command took. CPU is user plus system time, with its children's.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64
}

// measure runs cmd to its end. An exit status up to highest is no failure.
func measure(b *testing.B, cmd *exec.Cmd, highest int) cost {
	b.Helper()
	var log bytes.Buffer
	cmd.Stderr = &log
	start := time.Now()
	check(b, cmd.Start())
	peak := watchMemory(cmd.Process.Pid)
	err := cmd.Wait()
	c := cost{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak()}
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !exit.Exited() || exit.ExitCode() > highest) {
		b.Fatalf("%.300s: %v\n%s", cmd, err, &log)
	}
	return c
}

// The exit statuses of auditd scan.
const (
	exitFlagged = 1
	exitError   = 2
)
