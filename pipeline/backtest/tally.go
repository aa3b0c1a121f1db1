package backtest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/moderation/moderation/audit"
)

// Counts are items by what becomes of them.
type Counts struct {
	Pass   int `json:"pass"`
	Review int `json:"review"`
	Block  int `json:"block"`
}

func (c *Counts) add(v audit.Verdict, n int) {
	*[...]*int{audit.Pass: &c.Pass, audit.Review: &c.Review, audit.Block: &c.Block}[v] += n
}

// Total returns their sum.
func (c Counts) Total() int { return c.Pass + c.Review + c.Block }

// A Flip counts the items that go from one outcome to another.
type Flip struct {
	From  audit.Verdict `json:"from"`
	To    audit.Verdict `json:"to"`
	Items int           `json:"items"`
}

// A Cause is what flips items: an entry or, for a finding without one, a kind.
// The zero Entry, Kind and Category stand for a change of mode.
type Cause struct {
	Entry    string     `json:"entry,omitempty"`
	Kind     audit.Kind `json:"kind,omitempty"`
	Category string     `json:"category,omitempty"`
}

// An Effect counts the items that one cause flips.
type Effect struct {
	Cause
	Stricter int `json:"stricter"`
	Milder   int `json:"milder"`
}

// A Summary compares two policies on the same items.
type Summary struct {
	Before  Counts   `json:"before"`
	After   Counts   `json:"after"`
	Flipped int      `json:"flipped"`
	Flips   []Flip   `json:"flips"`  // those that occur
	Effects []Effect `json:"causes"` // the 20 greatest
}

const maxEffects = 20

// A Tally builds a [Summary]. The zero value is ready; it is not safe for concurrent use.
type Tally struct {
	moves   [audit.Block + 1][audit.Block + 1]int
	effects map[Cause]Effect // no larger than the lists
}

// A Change is what two policies make of one item.
type Change struct {
	From, To audit.Verdict
	Finding  audit.Finding // if those differ, the chief reason; zero if that is the mode
}

// Compare goes by what would be done with an item, in the scenes as each policy
// has them. If both are in shadow mode and so do nothing, it goes by the verdicts.
func Compare(before, after *audit.Result, was, is *audit.Scene) Change {
	c := Change{From: before.Action, To: after.Action}
	if before.Mode == audit.Shadow && after.Mode == audit.Shadow {
		c.From, c.To = before.Verdict, after.Verdict
	}
	if c.From == c.To {
		return c
	}
	strict, scene, verdict := after, is, c.To
	if c.From > c.To {
		strict, scene, verdict = before, was, c.From
	}
	for _, f := range strict.Findings {
		counts := f.Part == "" || slices.Contains(strict.FailedParts, f.Part) // and was not outvoted
		if counts && scene.Verdict(f) == verdict && (c.Finding.Kind == "" || f.Score > c.Finding.Score) {
			c.Finding = f
		}
	}
	return c
}

// Cause names the reason for a flip without quoting the item.
func (c *Change) Cause() Cause {
	f := &c.Finding
	if f.Kind == audit.KindContact { // its entry is somebody's number or address
		return Cause{Kind: f.Kind, Category: f.Category}
	}
	return Cause{f.Entry, f.Kind, f.Category}
}

// Add counts an item.
func (t *Tally) Add(c Change) {
	if t.moves[c.From][c.To]++; c.From == c.To {
		return
	}
	if t.effects == nil {
		t.effects = map[Cause]Effect{}
	}
	e := t.effects[c.Cause()]
	if e.Cause = c.Cause(); c.To > c.From {
		e.Stricter++
	} else {
		e.Milder++
	}
	t.effects[e.Cause] = e
}

// Summary returns what has been counted so far.
func (t *Tally) Summary() Summary {
	s := Summary{Flips: []Flip{}}
	for from := audit.Pass; from <= audit.Block; from++ {
		for to := audit.Block; to >= audit.Pass; to-- {
			n := t.moves[from][to]
			s.Before.add(from, n)
			s.After.add(to, n)
			if from != to && n > 0 {
				s.Flipped, s.Flips = s.Flipped+n, append(s.Flips, Flip{from, to, n})
			}
		}
	}
	effects := slices.SortedFunc(maps.Values(t.effects), func(a, b Effect) int {
		return cmp.Or(b.Stricter+b.Milder-a.Stricter-a.Milder, cmp.Compare(a.Entry, b.Entry), cmp.Compare(a.Category, b.Category), cmp.Compare(a.Kind, b.Kind))
	})
	s.Effects = append([]Effect{}, effects[:min(len(effects), maxEffects)]...)
	return s
}
