package ocr

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"

	"github.com/moderation/moderation/audit"
)

// gosseract leaks every result, and an engine keeps the memory of its largest
// picture, so a worker retires after this much work.
const (
	retireAfterPictures = 500
	retireAfterPixels   = 500_000_000
)

var errCrashed = errors.New("ocr: the worker crashed")

// A worker is the parent's handle on one process. It serves one read at a time.
type worker struct {
	setup               setup
	cmd                 *exec.Cmd
	requests, responses *os.File
	encoder             *gob.Encoder
	decoder             *gob.Decoder
	pictures, pixels    int
}

func startWorker(setup setup) (*worker, error) {
	cmd, err := workerCommand()
	if err != nil {
		return nil, err
	}
	// Pipes of our own, as any package's init may print to standard output.
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("ocr: starting a worker: %w", err)
	}
	defer theirRequests.Close()
	responses, theirResponses, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("ocr: starting a worker: %w", err), requests.Close())
	}
	defer theirResponses.Close()
	cmd.ExtraFiles = []*os.File{theirRequests, theirResponses}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("ocr: starting a worker: %w", err), requests.Close(), responses.Close())
	}
	return &worker{
		setup: setup, cmd: cmd, requests: requests, responses: responses,
		encoder: gob.NewEncoder(requests), decoder: gob.NewDecoder(responses),
	}, nil
}

// read does one exchange. After an error the worker is of no further use.
func (w *worker) read(ctx context.Context, picture image.Image) ([]audit.Line, error) {
	w.pictures++
	w.pixels += picture.Bounds().Dx() * picture.Bounds().Dy()
	spare := context.AfterFunc(ctx, w.kill)
	var resp response
	req := request{Setup: w.setup, Bounds: picture.Bounds()}
	err := w.encoder.Encode(req)
	if err == nil {
		err = req.writePixels(w.requests, picture)
	}
	if err == nil {
		err = w.decoder.Decode(&resp)
	}
	switch {
	case !spare():
		return nil, context.Cause(ctx)
	case err != nil:
		w.stop()
		return nil, fmt.Errorf("%w (%v)", errCrashed, w.cmd.ProcessState)
	case resp.Error != "":
		return nil, errors.New("ocr: " + resp.Error)
	}
	return resp.Lines, nil
}

func (w *worker) worn() bool {
	return w.pictures >= retireAfterPictures || w.pixels >= retireAfterPixels
}

func (w *worker) kill() { _ = w.cmd.Process.Kill() } // fails only if it is gone already

// stop ends the process and reaps it. It may be called again.
func (w *worker) stop() {
	w.kill()
	_ = w.cmd.Wait() // reports the kill
	w.requests.Close()
	w.responses.Close()
}
