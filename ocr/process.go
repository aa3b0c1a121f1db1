//go:build cgo && unix

package ocr

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/ocr/internal/ppocr"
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
		// ONNX Runtime would otherwise report its use to its makers.
		Env: append(os.Environ(), "OMP_THREAD_LIMIT=1", "ORT_DISABLE_TELEMETRY=1"),
		// Ctrl-C is for the parent, which may want to finish its work first.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}, nil
}

// A job is a request with its picture.
type job struct {
	setup   setup
	picture image.Image
}

// serve is a worker's whole life; it never returns. One goroutine always waits
// on the request pipe, which closes however the parent dies, so even a worker
// that is deep in its engine ends with it.
func serve(requests, responses *os.File) {
	queue := make(chan job)
	go func() {
		stream := bufio.NewReader(requests) // given this, gob does not read ahead
		decoder := gob.NewDecoder(stream)
		for {
			var req request
			if decoder.Decode(&req) != nil {
				syscall.Exit(0)
			}
			picture, pixels := req.newPicture(req.Bounds)
			if _, err := io.ReadFull(stream, pixels); err != nil {
				syscall.Exit(0)
			}
			queue <- job{req.Setup, picture}
		}
	}()
	var engines engines
	encoder := gob.NewEncoder(responses)
	for {
		lines, err := engines.read(<-queue)
		resp := response{Lines: lines}
		if err != nil {
			resp.Error = err.Error()
		}
		if encoder.Encode(resp) != nil {
			syscall.Exit(1)
		}
	}
}

// engines loads the one that the first job asks for.
type engines struct {
	tesseract tesseract
	paddle    *ppocr.Reader
}

func (e *engines) read(j job) (lines []audit.Line, err error) {
	if j.setup.Engine == Tesseract {
		return e.tesseract.read(j.picture.(*image.Gray), j.setup.Languages)
	}
	if e.paddle == nil {
		if e.paddle, err = loadPaddle(j.setup.Folder); err != nil {
			return nil, err
		}
	}
	return e.paddle.Read(j.picture.(*image.RGBA))
}
