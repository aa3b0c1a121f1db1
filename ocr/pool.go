// Package ocr reads the text in pictures, for [audit.Image]. It has two engines:
// Tesseract, which is built in, and PP-OCR, which reads far more for less CPU
// and is the default once [Install] has fetched it.
//
// Both are native code that may leak or crash, so they run in worker
// processes. A worker is the running program started again: this package's
// init function takes it over before main, so a program needs no set-up, and
// neither does a test. Only the initialisers of packages that do not import
// ocr may run in a worker too.
//
// Reading needs cgo and a Unix system. Elsewhere the package compiles, and
// every picture is an error that says why.
package ocr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/moderation/moderation/audit"
)

// ErrClosed is returned by a [Pool] that was closed.
var ErrClosed = errors.New("ocr: the pool is closed")

// An Engine names a way to read pictures.
type Engine string

// The engines.
const (
	Tesseract Engine = "tesseract"
	Paddle    Engine = "paddle" // PP-OCRv4 on ONNX Runtime
)

// maxSide is the longest side of a picture that is read.
const maxSide = 32000

// Config configures a [Pool]. The zero value works.
type Config struct {
	Engine    Engine        // if empty, Paddle where it has been installed, and otherwise Tesseract
	Dir       string        // where [Install] put PP-OCR; "moderation" in [os.UserCacheDir] if empty
	Workers   int           // most worker processes at once; GOMAXPROCS if zero
	Timeout   time.Duration // for one picture, once a worker is free; two minutes if zero
	Languages []string      // Tesseract's names; the first reads every line, the others the doubtful ones; chi_sim, chi_tra and eng if empty
}

// A Pool is an [audit.Engine] that runs an OCR engine in worker processes. It is
// safe for concurrent use.
type Pool struct {
	config  Config
	setup   setup
	slots   chan struct{} // holds one token for each Read under way
	closed  context.Context
	shut    context.CancelFunc
	closing sync.Once

	mu   sync.Mutex
	idle []*worker // a stack, so that light traffic needs only one worker
}

// New returns a pool. Workers start when pictures need them, so a missing
// language or a damaged installation is reported by the first [Pool.Read].
func New(config Config) (*Pool, error) {
	if config.Workers < 0 || config.Timeout < 0 {
		return nil, errors.New("ocr: Workers and Timeout must not be negative")
	}
	config.Workers = cmp.Or(config.Workers, runtime.GOMAXPROCS(0))
	config.Timeout = cmp.Or(config.Timeout, 2*time.Minute)
	setup, err := config.setup()
	if err != nil {
		return nil, err
	}
	p := &Pool{config: config, setup: setup, slots: make(chan struct{}, config.Workers)}
	p.closed, p.shut = context.WithCancel(context.Background())
	return p, nil
}

// setup chooses the engine.
func (c Config) setup() (setup, error) {
	if c.Engine != "" && c.Engine != Tesseract && c.Engine != Paddle {
		return setup{}, fmt.Errorf("ocr: there is no engine %q; choose %s or %s", c.Engine, Tesseract, Paddle)
	}
	if c.Engine != Tesseract {
		folder, err := paddleFolder(c.Dir)
		switch {
		case err == nil && isPresent(folder):
			return setup{Engine: Paddle, Folder: folder}, nil
		case c.Engine == Paddle || c.Dir != "": // who names a folder expects PP-OCR in it
			return setup{}, cmp.Or(err, fmt.Errorf("ocr: PP-OCR is not installed in %s; run: %s", folder, installCommand(folder)))
		}
	}
	if len(c.Languages) == 0 {
		c.Languages = []string{"chi_sim", "chi_tra", "eng"}
	}
	return setup{Engine: Tesseract, Languages: slices.Clone(c.Languages)}, nil
}

// Name returns the [Engine] in use.
func (p *Pool) Name() string { return string(p.setup.Engine) }

// Read returns the lines of text in picture. When
// ctx ends, the worker is killed. If a worker crashes, the picture is tried once
// more on a new one.
func (p *Pool) Read(ctx context.Context, picture image.Image) ([]audit.Line, error) {
	size := picture.Bounds().Size()
	if size.X < 1 || size.Y < 1 || size.X > maxSide || size.Y > maxSide {
		return nil, fmt.Errorf("%w: the picture is %d by %d pixels; a side must have 1 to %d",
			audit.ErrUnreadable, size.X, size.Y, maxSide)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.closed, func() { cancel(ErrClosed) })()
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if p.closed.Err() != nil {
		return nil, ErrClosed
	}
	if ctx.Err() != nil { // select may still have chosen the slot; spare the worker
		return nil, context.Cause(ctx)
	}
	ctx, stop := context.WithTimeoutCause(ctx, p.config.Timeout,
		fmt.Errorf("ocr: the picture was not read within %v: %w", p.config.Timeout, context.DeadlineExceeded))
	defer stop()

	lines, err := p.attempt(ctx, p.takeIdle(), picture)
	if errors.Is(err, errCrashed) {
		lines, err = p.attempt(ctx, nil, picture)
	}
	return lines, err
}

// attempt gives picture to w, or to a new worker if w is nil.
func (p *Pool) attempt(ctx context.Context, w *worker, picture image.Image) (lines []audit.Line, err error) {
	if w == nil {
		if w, err = startWorker(p.setup); err != nil {
			return nil, err
		}
	}
	lines, err = w.read(ctx, picture)
	if err != nil || w.worn() {
		w.stop()
		return lines, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	return lines, nil
}

func (p *Pool) takeIdle() *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return w
}

// Close stops the workers and waits for them. Reads under way return [ErrClosed].
func (p *Pool) Close() error {
	p.closing.Do(func() {
		p.shut()
		for range cap(p.slots) {
			p.slots <- struct{}{}
		}
		for w := p.takeIdle(); w != nil; w = p.takeIdle() {
			w.stop()
		}
	})
	return nil
}
