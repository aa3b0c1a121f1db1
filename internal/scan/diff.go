package scan

import (
	"sync"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline/backtest"
)

// Diff prints the items on which a Scanner's Baseline and Moderator differ, each
// with the chief reason, and tallies them all:
//
//	path:line: pass → block [category: entry] context
type Diff struct {
	Scene audit.Scene // the same for both
	Text  Text
	JSON  bool // an object a line instead

	mu    sync.Mutex
	tally backtest.Tally
}

// Summary returns the tally.
func (d *Diff) Summary() backtest.Summary {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.tally.Summary()
}

func (d *Diff) label(path string) string {
	if d.JSON {
		return JSON{}.label(path)
	}
	return d.Text.label(path)
}

func (d *Diff) appendItem(b []byte, label string, it *item) []byte {
	if it.err != nil && d.JSON {
		return JSON{}.appendItem(b, label, it)
	}
	if it.err != nil {
		return b
	}
	// Lists are compared by their verdicts, whatever the mode does with those.
	it.baseline.Action, it.Action = it.baseline.Verdict, it.Verdict
	c := backtest.Compare(&it.baseline, &it.Result, &d.Scene, &d.Scene)
	d.mu.Lock()
	d.tally.Add(c)
	d.mu.Unlock()
	if c.From == c.To {
		return b
	}

	b = append(b, label...)
	if d.JSON {
		if it.line > 0 {
			b = appendInt(b, `,"line":`, it.line)
		}
		b = appendOptional(appendOptional(b, `,"from":`, c.From.String()), `,"to":`, c.To.String())
		return append(appendFinding(append(b, `,"finding":`...), &c.Finding), "}\n"...)
	}
	var seen bookmark
	b = d.Text.appendPlace(b, it, &c.Finding, &seen)
	b = append(d.Text.paint(b, colorOf(c.From), c.From.String()), " → "...)
	return d.Text.appendHit(d.Text.paint(b, colorOf(c.To), c.To.String()), it, &c.Finding, &seen)
}
