//go:build cgo && unix

package ocr

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/moderation/moderation/ocr/internal/onnx"
	"github.com/moderation/moderation/ocr/internal/ppocr"
)

// The names of the models' outputs.
const detectorOutput, recogniserOutput = "sigmoid_0.tmp_0", "softmax_11.tmp_0"

// loadPaddle runs inside a worker, whose end frees what it loads.
func loadPaddle(folder string) (*ppocr.Reader, error) {
	if err := checkInstallation(folder, paddlePackages()); err != nil {
		return nil, err
	}
	ort.SetSharedLibraryPath(filepath.Join(folder, runtimeFile))
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return nil, fmt.Errorf("ONNX Runtime does not load on this system (%w); choose Tesseract with --ocr tesseract", err)
	}
	if err := ort.DisableTelemetry(); err != nil {
		return nil, err
	}
	characters, err := os.ReadFile(filepath.Join(folder, charactersFile))
	if err != nil {
		return nil, err
	}
	return ppocr.NewReader(
		newNetwork(filepath.Join(folder, detectorFile), detectorOutput),
		newNetwork(filepath.Join(folder, recogniserFile), recogniserOutput),
		string(characters), newProofreader()), nil
}

// A network is loaded at its first use: a picture without text needs no recogniser.
type network func() (*ort.DynamicAdvancedSession, error)

func newNetwork(path, output string) network {
	return sync.OnceValues(func() (*ort.DynamicAdvancedSession, error) {
		model, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		options, err := ort.NewSessionOptions()
		if err != nil {
			return nil, err
		}
		defer release(options)
		if err := errors.Join(
			// The pool has a worker for each core. With one thread there are no others to spin.
			options.SetIntraOpNumThreads(1),
			options.SetInterOpNumThreads(1),
			options.SetMemPattern(false), // it would keep a plan for every size of input
			options.AddSessionConfigEntry("session.set_denormal_as_zero", "1"),
		); err != nil {
			return nil, err
		}
		return ort.NewDynamicAdvancedSessionWithONNXData(onnx.Streamline(model), []string{"x"}, []string{output}, options)
	})
}

func (n network) Run(planes []float32, size image.Point, output []float32, shape ...int64) error {
	session, err := n()
	if err != nil {
		return err
	}
	in, err := ort.NewTensor(ort.NewShape(1, 3, int64(size.Y), int64(size.X)), planes)
	if err != nil {
		return err
	}
	defer release(in)
	out, err := ort.NewTensor(shape, output)
	if err != nil {
		return err
	}
	defer release(out)
	return session.Run([]ort.Value{in}, []ort.Value{out})
}

// release frees native memory, which fails only if it is free already.
func release(native interface{ Destroy() error }) { _ = native.Destroy() }
