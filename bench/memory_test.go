package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"
)

// watchMemory follows a process and its descendants through Linux's /proc. The
// function that it returns ends that, and gives the highest sum of their peaks,
// in MB; elsewhere than on Linux, 0. A child's rusage would not do: it counts
// the memory of this process too.
func watchMemory(pid int) (peakMB func() float64) {
	stop, result := make(chan struct{}), make(chan int)
	go func() {
		peak := 0
		for {
			select {
			case <-stop:
				result <- max(peak, peakKiB(pid))
				return
			case <-time.After(20 * time.Millisecond):
				peak = max(peak, peakKiB(pid))
			}
		}
	}()
	return func() float64 {
		close(stop)
		return float64(<-result) * 1024 / 1e6
	}
}

// peakKiB ignores errors, as a process may end while it is read.
func peakKiB(pid int) (total int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(peak, &total)
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, path := range threads {
		children, _ := os.ReadFile(path)
		for child := range strings.FieldsSeq(string(children)) {
			id, _ := strconv.Atoi(child)
			total += peakKiB(id)
		}
	}
	return total
}

// forgetOwnPeak keeps earlier benchmarks out of this process's figure.
func forgetOwnPeak(b *testing.B) {
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil && !os.IsNotExist(err) {
		b.Fatal(err)
	}
}
