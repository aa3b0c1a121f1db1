//go:build cgo

package ocr

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var blank = image.NewGray(image.Rect(0, 0, 32, 32))

// endless keeps Tesseract busy for minutes.
var endless = sync.OnceValue(func() image.Image {
	const side, speck = 4000, 4
	picture := image.NewGray(image.Rect(0, 0, side, side))
	random := rand.New(rand.NewPCG(1, 2))
	specks := make([]byte, side*side/speck/speck)
	for i := range specks {
		specks[i] = byte(255 * min(random.IntN(4), 1))
	}
	for i := range picture.Pix {
		picture.Pix[i] = specks[i/side/speck*(side/speck)+i%side/speck]
	}
	return picture
})

func newPool(t *testing.T, config Config) *Pool {
	t.Helper()
	config.Engine = Tesseract
	if config.Languages == nil {
		config.Languages = []string{"eng"}
	}
	pool, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { pool.Close() })
	return pool
}

// status returns the fields of a process's stat file from its state on, or nil.
func status(pid int) []string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
}

// children includes those that ended and were not reaped.
func children(parent int) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if s := status(pid); len(s) > 1 && s[1] == strconv.Itoa(parent) {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func workers() []int { return children(os.Getpid()) }

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("still waiting for " + what)
		}
	}
}

// busyWorker waits for a child of parent that has used a second of CPU time,
// and so is deep in Tesseract.
func busyWorker(t *testing.T, parent int) (busy int) {
	t.Helper()
	await(t, "a busy worker", func() bool {
		return slices.ContainsFunc(children(parent), func(pid int) bool {
			busy = pid
			s := status(pid)
			return len(s) > 11 && len(s[11]) >= len("100") // user time, in hundredths
		})
	})
	return busy
}

func mustRead(t *testing.T, pool *Pool) {
	t.Helper()
	if _, err := pool.Read(t.Context(), blank); err != nil {
		t.Error(err)
	}
}

func readLater(ctx context.Context, pool *Pool) <-chan error {
	result := make(chan error, 1)
	go func() {
		_, err := pool.Read(ctx, endless())
		result <- err
	}()
	return result
}

func kill(t *testing.T, pid int) {
	t.Helper()
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
}

func TestWorkersAreBoundedAndReused(t *testing.T) {
	pool := newPool(t, Config{Workers: 2})
	var readers sync.WaitGroup
	for range 16 {
		readers.Go(func() { mustRead(t, pool) })
	}
	readers.Wait()
	var served int
	for _, w := range pool.idle {
		served += w.pictures
	}
	if n := len(workers()); n < 1 || n > 2 || served != 16 {
		t.Errorf("%d workers served %d pictures; want at most 2 to serve all 16", n, served)
	}
}

func TestTimeoutEndsTheWorker(t *testing.T) {
	pool := newPool(t, Config{Timeout: 300 * time.Millisecond})
	if err := <-readLater(t.Context(), pool); !errors.Is(err, context.DeadlineExceeded) || len(workers()) > 0 {
		t.Errorf("error = %v, workers = %v; want a deadline and none", err, workers())
	}
}

func TestContextEndsWaitingAndWork(t *testing.T) {
	pool := newPool(t, Config{Workers: 1})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := readLater(ctx, pool)
	busyWorker(t, os.Getpid())

	impatient, stop := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer stop()
	if _, err := pool.Read(impatient, blank); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("waiting for the only worker: %v; want a deadline", err)
	}
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) || len(workers()) > 0 {
		t.Errorf("error = %v, workers = %v; want a cancellation and none", err, workers())
	}
	mustRead(t, pool)
}

func TestOneCrashCostsARetry(t *testing.T) {
	pool := newPool(t, Config{})
	mustRead(t, pool)
	kill(t, workers()[0])
	mustRead(t, pool)
	if len(workers()) != 1 {
		t.Errorf("workers = %v; want only the new one", workers())
	}
}

func TestTwoCrashesFailOnlyThatPicture(t *testing.T) {
	pool := newPool(t, Config{Workers: 2})
	result := readLater(t.Context(), pool)
	first := busyWorker(t, os.Getpid())
	kill(t, first)
	await(t, "the worker to be reaped", func() bool { return !slices.Contains(workers(), first) })
	kill(t, busyWorker(t, os.Getpid()))
	if err := <-result; !errors.Is(err, errCrashed) {
		t.Errorf("error = %v; want a crash", err)
	}
	mustRead(t, pool)
}

func TestWorkersRetire(t *testing.T) {
	pool := newPool(t, Config{})
	for range retireAfterPictures - 1 {
		mustRead(t, pool)
	}
	if len(workers()) != 1 {
		t.Fatalf("workers = %v; want one", workers())
	}
	if mustRead(t, pool); len(workers()) > 0 {
		t.Errorf("the worker is still there after %d pictures", retireAfterPictures)
	}
	mustRead(t, pool)
	pool.idle[0].pixels = retireAfterPixels - 1
	if mustRead(t, pool); len(workers()) > 0 {
		t.Errorf("the worker is still there after %d pixels", retireAfterPixels)
	}
}

func TestCloseEndsBusyAndIdleWorkers(t *testing.T) {
	pool := newPool(t, Config{Workers: 2})
	result := readLater(t.Context(), pool)
	busyWorker(t, os.Getpid())
	mustRead(t, pool)
	if err := pool.Close(); err != nil || len(workers()) > 0 {
		t.Errorf("Close = %v, workers = %v; want none", err, workers())
	}
	if _, after := pool.Read(t.Context(), blank); !errors.Is(after, ErrClosed) || !errors.Is(<-result, ErrClosed) {
		t.Error("a read during or after Close did not return ErrClosed")
	}
}

func TestABusyWorkerDiesWithItsParent(t *testing.T) {
	if os.Getenv("BE_THE_PARENT") != "" {
		t.Fatal(<-readLater(t.Context(), newPool(t, Config{})))
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "BE_THE_PARENT=1")
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	worker := busyWorker(t, parent.Process.Pid)
	kill(t, parent.Process.Pid)
	_ = parent.Wait() // reports the kill
	await(t, "the orphan to end", func() bool {
		s := status(worker)
		return len(s) == 0 || s[0] == "Z"
	})
}

func TestMissingLanguage(t *testing.T) {
	_, err := newPool(t, Config{Languages: []string{"eng", "no_such"}}).Read(t.Context(), blank)
	if want := "(apt install tesseract-ocr-no-such)"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v; want one with %q", err, want)
	}
}

func TestDamagedLanguage(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TESSDATA_PREFIX", folder)
	if err := os.WriteFile(filepath.Join(folder, "eng.traineddata"), []byte("<html>Not Found</html>"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := newPool(t, Config{}).Read(t.Context(), blank)
	if want := "(apt install tesseract-ocr-eng)"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v; want one with %q", err, want)
	}
}
