package scan

import (
	"errors"
	"io/fs"
	"sync"

	"github.com/moderation/moderation/audit"
)

// An item is what gets a verdict: a file, or a line of one.
type item struct {
	line int    // 0 for a whole file
	text string // empty for a picture or a video
	audit.Result
	baseline audit.Result
	err      error
}

// A Format is a way to print verdicts: [Text], [JSON] or [Diff].
type Format interface {
	// label writes a path as appendItem takes it, once for all its lines.
	label(path string) string
	appendItem(b []byte, label string, it *item) []byte
}

// A task is some items of one input, and then their output.
type task struct {
	path   string
	audit  func(*task) // records the items
	first  bool        // it starts its input
	size   int64       // bytes of input, for the progress bar
	weight int64       // its share of maxPendingBytes
	format Format

	output  chan *[]byte    // for the printer; closed when the task is done
	abandon <-chan struct{} // closed when the printer is gone

	label    string
	chunk    *[]byte // the output that is not sent yet, or nil
	tally    Tally
	failures []failure // the first maxMessages
}

// A failure is why an item has no verdict.
type failure struct {
	line int
	err  error
}

// chunkBytes bounds the output that a task holds, which for lines that are all
// hits is hundreds of times their size. That of an ordinary block fits in one chunk.
const chunkBytes = 1 << 20

var chunks = sync.Pool{New: func() any { return new([]byte) }}

// record counts an item and formats it.
func (t *task) record(it *item) {
	switch {
	case it.err != nil:
		if cause, ok := errors.AsType[*fs.PathError](it.err); ok && cause.Path == t.path {
			it.err = cause.Err // the path is printed anyway
		}
		if t.tally.Failed++; len(t.failures) < maxMessages {
			t.failures = append(t.failures, failure{it.line, it.err})
		}
	case it.Verdict == audit.Pass:
		t.tally.Passed++
	case it.Verdict == audit.Review:
		t.tally.Review++
	default:
		t.tally.Blocked++
	}
	if t.chunk == nil {
		t.label, t.chunk = t.format.label(t.path), chunks.Get().(*[]byte)
		*t.chunk = (*t.chunk)[:0]
	}
	if *t.chunk = t.format.appendItem(*t.chunk, t.label, it); len(*t.chunk) >= chunkBytes {
		t.send()
	}
}

// send waits while the printer has yet to take the chunk before.
func (t *task) send() {
	select {
	case t.output <- t.chunk:
	case <-t.abandon:
	}
	t.chunk = nil
}

// do audits the items.
func (t *task) do() {
	t.audit(t)
	t.audit = nil // which frees the input
	if t.chunk != nil {
		t.send()
	}
	close(t.output)
}
