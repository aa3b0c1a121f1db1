package scan

import (
	"io"
	"math"
	"sync/atomic"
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

	screen  io.Writer
	paths   []string
	ticker  *time.Ticker
	bar     *progressbar.ProgressBar
	total   atomic.Int64 // 0 until measured; -1 if there is no knowing
	started bool
	visible bool
}

func newProgress(r *run, paths []string) *progress {
	p := &progress{screen: r.Stderr, paths: paths}
	if !r.Progress {
		return p
	}
	p.ticker = time.NewTicker(progressDelay)
	p.ticks = p.ticker.C
	p.bar = progressbar.NewOptions64(math.MaxInt64, // made now, as its clock must start with the scan
		progressbar.OptionSetWriter(p.screen),
		progressbar.OptionSetDescription("scanning"),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine that draws on its own
	)
	p.bar.StartWithoutRender()
	return p
}

// measure finds the size of the inputs, unless one of them is a stream.
func (p *progress) measure() {
	var total int64
	for in := range walk(p.paths, nil) {
		if in.stream {
			p.total.Store(-1)
			return
		}
		total += in.size
	}
	p.total.Store(max(total, 1))
}

func (p *progress) draw() {
	if !p.started {
		p.started = true
		p.ticker.Reset(progressInterval)
		go p.measure()
	}
	done, total := p.done, p.total.Load()
	if total == 0 {
		return
	}
	if p.bar.GetMax64() == math.MaxInt64 {
		p.bar.ChangeMax64(total)
	}
	if total > 0 {
		done = min(done, total-1) // a file may have grown, and a full bar stops drawing
	}
	_ = p.bar.Set64(done) // a bar that cannot be drawn is no reason to stop
	p.visible = true
}

// clearFor takes the bar off the screen if w is about to write there.
func (p *progress) clearFor(w io.Writer) {
	if p.visible && (w == p.screen || terminal.Is(w)) {
		_, _ = io.WriteString(p.screen, "\r\x1b[K")
		p.visible = false
	}
}

func (p *progress) stop() {
	if p.ticker != nil {
		p.ticker.Stop()
	}
	p.clearFor(p.screen)
}
