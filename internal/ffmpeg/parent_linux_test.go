package ffmpeg

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// stall runs a program that, like a stuck ffmpeg, never writes again.
func stall(ctx context.Context, started func(pid int)) error {
	return Run(ctx, "sh", []string{"-c", "echo $$; exec sleep 60"}, func(r *bufio.Reader) error {
		var pid int
		if _, err := fmt.Fscan(r, &pid); err != nil {
			return err
		}
		started(pid)
		_, err := io.Copy(io.Discard, r)
		return err
	})
}

func running(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestCancellingEndsTheProgram(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var pid int
	err := stall(ctx, func(p int) { pid = p; cancel() })
	if !errors.Is(err, context.Canceled) || running(pid) {
		t.Errorf("error = %v, still running = %v", err, running(pid))
	}
}

func TestTheProgramDiesWithItsParent(t *testing.T) {
	if os.Getenv("BE_THE_PARENT") != "" {
		t.Fatal(stall(t.Context(), func(pid int) { fmt.Println(pid) }))
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "BE_THE_PARENT=1")
	output, err := parent.StdoutPipe()
	if err = errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	var pid int
	if _, err := fmt.Fscan(output, &pid); err != nil || !running(pid) {
		t.Fatalf("the program did not start: %v", err)
	}
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait() // reports the kill
	for start := time.Now(); running(pid); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			t.Fatal("the program outlived its parent")
		}
	}
}
