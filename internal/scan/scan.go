// Package scan audits files, folders and standard input on all cores, and
// prints the verdicts in input order.
//
// One goroutine walks the input and cuts it into tasks: a file, or a block of
// lines. Workers audit a task and format its output. The caller's goroutine
// prints finished tasks in the order in which they were made.
package scan

import (
	"context"
	"io"
	"io/fs"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/textfile"
)

// Limits on one item. Pictures and video in files have those of package audit.
const (
	maxTextBytes        = 128 << 20
	maxLineBytes        = 16 << 20
	maxStreamMediaBytes = 256 << 20
)

// Bounds on the tasks that are made and not yet printed.
const (
	maxPendingTasks = 256
	maxPendingBytes = 64 << 20
)

// A Scanner holds the settings of a scan.
type Scanner struct {
	Moderator *audit.Moderator
	Scene     string
	Encoding  textfile.Encoding
	Markup    audit.Format     // of every text; if empty, a file's name says
	Lines     bool             // each line of a text file is an item
	Baseline  *audit.Moderator // for a [Diff]: it audits each item too
	Format    Format
	Progress  bool // Stderr is a terminal, and may show a bar

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Tally counts items by their outcome.
type Tally struct{ Passed, Review, Blocked, Failed int }

func (t *Tally) add(other Tally) {
	t.Passed += other.Passed
	t.Review += other.Review
	t.Blocked += other.Blocked
	t.Failed += other.Failed
}

// A run is one scan under way.
type run struct {
	*Scanner
	workers int
	work    chan *task          // for the workers
	ordered chan *task          // the same tasks, for the printer
	pending *semaphore.Weighted // bytes of input that those tasks hold
	reading *semaphore.Weighted // bytes of the whole texts that workers hold
	output  fs.FileInfo         // Stdout, if it is a file
}

// Scan audits paths, of which "-" is standard input. An item that cannot be
// audited is reported and counted; an error means that the scan broke off.
func (s *Scanner) Scan(ctx context.Context, paths []string) (Tally, error) {
	if _, err := s.Moderator.Scene(s.Scene); err != nil {
		return Tally{}, err
	}
	// Nothing waits for the goroutines after an error: a read from a pipe cannot be interrupted.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &run{
		Scanner: s,
		workers: runtime.GOMAXPROCS(0),
		work:    make(chan *task, maxPendingTasks),
		ordered: make(chan *task, maxPendingTasks),
		pending: semaphore.NewWeighted(maxPendingBytes),
		reading: semaphore.NewWeighted(maxTextBytes),
		output:  regularFile(s.Stdout),
	}
	for range r.workers {
		go func() {
			for t := range r.work {
				t.do()
			}
		}()
	}
	go func() {
		defer close(r.ordered)
		defer close(r.work)
		for in := range walk(paths, r.output) {
			if r.submitInput(ctx, in) != nil {
				return
			}
		}
	}()
	tally, err := r.print(paths)
	if err != nil {
		return tally, err
	}
	return tally, ctx.Err()
}

// submit queues t once there is room for its weight in bytes. It fails only when ctx ends.
func (r *run) submit(ctx context.Context, t *task) error {
	t.format, t.output, t.abandon = r.Format, make(chan *[]byte, 1), ctx.Done()
	t.weight = min(t.weight, maxPendingBytes)
	if err := r.pending.Acquire(ctx, t.weight); err != nil {
		return err
	}
	select {
	case r.ordered <- t:
		r.work <- t
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
