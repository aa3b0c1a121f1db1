package scan

import (
	"bufio"
	"fmt"
	"strconv"
	"time"

	"github.com/moderation/moderation/internal/terminal"
)

// maxMessages bounds the failed lines of one file that are named on standard
// error: in the wrong encoding, all of them fail.
const maxMessages = 10

// A printer writes the output of finished tasks.
type printer struct {
	*run
	out    *bufio.Writer
	bar    *progress
	tally  Tally
	failed int // items of the current input
}

// print writes every task's output, in order, until the tasks end or a write fails.
func (r *run) print(paths []string) (Tally, error) {
	p := &printer{run: r, out: bufio.NewWriterSize(r.Stdout, 32<<10), bar: newProgress(r, paths)}
	defer p.bar.stop()
	for {
		t, err := await(p, r.ordered)
		if err == nil && t == nil {
			return p.tally, p.flush()
		}
		if err == nil {
			err = p.printTask(t)
		}
		if err != nil {
			return p.tally, err
		}
	}
}

// await receives from c. If that takes a while, what is printed so far is shown meanwhile.
func await[T any](p *printer, c <-chan T) (v T, err error) {
	select {
	case v = <-c:
		return v, nil
	default:
	}
	const flushAfter = 10 * time.Millisecond
	idle := time.After(flushAfter)
	for {
		select {
		case v = <-c:
			return v, nil
		case <-idle:
			if err := p.flush(); err != nil {
				return v, err
			}
		case <-p.bar.ticks:
			if err := p.flush(); err != nil {
				return v, err
			}
			p.bar.draw()
		}
	}
}

func (p *printer) flush() error {
	if p.out.Buffered() > 0 {
		p.bar.clearFor(p.Stdout)
	}
	return p.out.Flush()
}

func (p *printer) printTask(t *task) error {
	defer p.pending.Release(t.weight)
	if err := p.printOutput(t); err != nil {
		return err
	}
	p.tally.add(t.tally)
	p.bar.done += t.size
	if t.first {
		p.failed = 0
	}
	if t.tally.Failed == 0 {
		return nil
	}
	err := p.flush() // so that messages stand where they belong
	p.bar.clearFor(p.Stderr)
	p.printFailures(t)
	return err
}

// printOutput returns once t is done.
func (p *printer) printOutput(t *task) error {
	for {
		chunk, err := await(p, t.output)
		if chunk == nil {
			return err
		}
		if len(*chunk) > p.out.Available() {
			p.bar.clearFor(p.Stdout)
		}
		if _, err := p.out.Write(*chunk); err != nil {
			return err
		}
		chunks.Put(chunk)
	}
}

func (p *printer) printFailures(t *task) {
	before := p.failed
	p.failed += t.tally.Failed
	if before > maxMessages {
		return
	}
	for _, f := range t.failures[:min(len(t.failures), maxMessages-before)] {
		place := t.path
		if f.line > 0 {
			place += ":" + strconv.Itoa(f.line)
		}
		fmt.Fprintln(p.Stderr, "auditd:", terminal.Printable(place+": "+f.err.Error()))
	}
	if p.failed > maxMessages {
		fmt.Fprintf(p.Stderr, "auditd: %s: more lines could not be read; --format json lists them all\n", terminal.Printable(t.path))
	}
}
