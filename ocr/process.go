//go:build cgo && unix

package ocr

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"syscall"
)

// workerName is a worker's argv[0]. Unlike an environment variable, it cannot
// be inherited by accident, and it tells a reader of ps what the process is.
const workerName = "moderation-ocr-worker"

func init() {
	if len(os.Args) == 1 && os.Args[0] == workerName {
		serve(os.NewFile(3, "requests"), os.NewFile(4, "responses"))
	}
}

func workerCommand() (*exec.Cmd, error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "-buildmode" && s.Value != "exe" && s.Value != "pie" {
				return nil, errors.New("ocr: workers need a Go executable, and this was built with -buildmode=" + s.Value)
			}
		}
	}
	path := "/proc/self/exe" // still this version after an upgrade replaces the file
	if runtime.GOOS != "linux" {
		var err error
		if path, err = os.Executable(); err != nil {
			return nil, fmt.Errorf("ocr: starting a worker: %w", err)
		}
	}
	return &exec.Cmd{
		Path: path,
		Args: []string{workerName},
		Env:  append(os.Environ(), "OMP_THREAD_LIMIT=1"),
		// Ctrl-C is for the parent, which may want to finish its work first.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}, nil
}

// serve is a worker's whole life; it never returns. One goroutine always waits
// on the request pipe, which closes however the parent dies, so even a worker
// that is deep in Tesseract ends with it.
func serve(requests, responses *os.File) {
	queue := make(chan request)
	go func() {
		decoder := gob.NewDecoder(requests)
		for {
			var req request
			if decoder.Decode(&req) != nil {
				syscall.Exit(0)
			}
			queue <- req
		}
	}()
	var engine tesseract
	encoder := gob.NewEncoder(responses)
	for {
		lines, err := engine.read(<-queue)
		resp := response{Lines: lines}
		if err != nil {
			resp.Error = err.Error()
		}
		if encoder.Encode(resp) != nil {
			syscall.Exit(1)
		}
	}
}
