package scan

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/moderation/moderation/internal/terminal"
)

const (
	progressDelay    = 500 * time.Millisecond // a shorter scan shows no bar
	progressInterval = 100 * time.Millisecond
)

// progress is the bar on standard error. Only the printer calls it, so the bar
// and the output never share a line.
type progress struct {
	ticks <-chan time.Time // when to draw; nil if never
	done  int64            // bytes of input

	run     *run
	paths   []string
	ticker  *time.Ticker
	total   chan int64 // nil until the first tick
	size    int64      // what total gave
	bar     *progressbar.ProgressBar
	visible bool
}

func newProgress(r *run, paths []string) *progress {
	p := &progress{run: r, paths: paths}
	if r.Progress {
		p.ticker = time.NewTicker(progressDelay)
		p.ticks = p.ticker.C
	}
	return p
}

// totalSize is the size of the inputs, or -1 if one of them is a stream.
func totalSize(paths []string) int64 {
	var total int64
	for in := range walk(paths, nil) {
		if in.stream {
			return -1
		}
		total += in.size
	}
	return total
}

func (p *progress) draw() {
	if p.total == nil {
		p.ticker.Reset(progressInterval)
		p.total = make(chan int64, 1)
		go func() { p.total <- totalSize(p.paths) }()
	}
	select {
	case p.size = <-p.total:
		p.bar = progressbar.NewOptions64(p.size,
			progressbar.OptionSetWriter(p.run.Stderr),
			progressbar.OptionSetDescription("scanning"),
			progressbar.OptionSetWidth(20),
			progressbar.OptionShowBytes(true),
			progressbar.OptionShowCount(),
			progressbar.OptionSetElapsedTime(true),
			progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine that draws on its own
		)
	default:
	}
	if p.bar == nil {
		return
	}
	done := p.done
	if p.size > 0 {
		done = min(done, p.size-1) // a file may have grown, and a full bar stops drawing
	}
	_ = p.bar.Set64(done) // a bar that cannot be drawn is no reason to stop
	p.visible = true
}

// clearFor takes the bar off the screen if w is about to write there.
func (p *progress) clearFor(w io.Writer) {
	if p.visible && (w == p.run.Stderr || terminal.Is(w)) {
		_, _ = io.WriteString(p.run.Stderr, "\r\x1b[K")
		p.visible = false
	}
}

func (p *progress) stop() {
	if p.ticker != nil {
		p.ticker.Stop()
	}
	p.clearFor(p.run.Stderr)
}
