package wordcheck

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strings"

	"github.com/moderation/moderation/internal/textfile"
)

// A Sample is what a list does to harmless items.
type Sample struct {
	Items  int // distinct ones
	Before int // flagged by the list as it was

	// After is how many items would be flagged by a list scored on all the
	// other items. It estimates the flags in text that has not been seen.
	After int

	CommonDemoted bool // whether common words were demoted without hits of their own
}

const (
	flagScore    = 0.5 // the default threshold for review
	demotedScore = 0.3

	// An entry is noisy if it flags one harmless item in this many. In a smaller sample, one hit is enough.
	noisyOneIn = 20_000

	// Two characters are as good as a common word if chance alone would put them together in one item of this many.
	chanceOneIn = 30_000

	maxLineBytes = 16 << 20
)

// Score demotes the entries that flag harmless items, which are the lines of r.
//
// No sample holds every ordinary word. So if the list would still flag more than
// one item in a hundred, it is full of them, and its common words are demoted
// too. A list of deliberate entries keeps its common words, such as 赌博.
func (l *List) Score(ctx context.Context, r io.Reader, encoding textfile.Encoding) error {
	var characters census
	items, flagged, err := l.audit(ctx, r, encoding, &characters)
	if err != nil {
		return err
	}
	s := &Sample{Items: items, Before: len(flagged)}
	noisy := func(e *Entry, hits int) bool { return hits > items/noisyOneIn || s.CommonDemoted && e.Common }
	heldOut := func() (n int) {
		for _, entries := range flagged {
			if slices.ContainsFunc(entries, func(i int) bool { return !noisy(&l.Entries[i], l.Entries[i].Hits-1) }) {
				n++
			}
		}
		return n
	}
	const enoughEvidence = 20 // items
	if s.After = heldOut(); s.After*100 > items && s.After >= enoughEvidence {
		s.CommonDemoted = true
		for i := range l.Entries {
			e := &l.Entries[i]
			e.Common = e.Common || e.plain() && characters.byChance(e.Text)*chanceOneIn > float64(items)
		}
		s.After = heldOut()
	}
	for i := range l.Entries {
		e := &l.Entries[i]
		if first := e.Duplicates; first != nil {
			e.Hits, e.Common = first.Hits, first.Common
		}
		e.Demoted = e.score() >= flagScore && noisy(e, e.Hits)
	}
	l.Sample = s
	return nil
}

// A census counts the common Chinese characters of a sample.
type census struct {
	counts [lastHan - firstHan + 1]int
	total  int // of all characters
}

const firstHan, lastHan = 0x4E00, 0x9FFF

func (c *census) add(text string) {
	for _, r := range text {
		if c.total++; firstHan <= r && r <= lastHan {
			c.counts[r-firstHan]++
		}
	}
}

// byChance is how often a word of two Chinese characters would occur if the
// sample were shuffled. It is 0 for any other word.
func (c *census) byChance(word string) float64 {
	pair := []rune(word)
	if len(pair) != 2 || slices.Min(pair) < firstHan || slices.Max(pair) > lastHan {
		return 0
	}
	return float64(c.counts[pair[0]-firstHan]) * float64(c.counts[pair[1]-firstHan]) / float64(c.total)
}

// audit counts the hits of each entry, and returns the entries behind each flagged item.
// A repeated line counts once: it would vouch for itself when held out.
func (l *List) audit(ctx context.Context, r io.Reader, encoding textfile.Encoding, characters *census) (items int, flagged [][]int, err error) {
	r, encoding = encoding.Decode(r)
	seed, seen := maphash.MakeSeed(), map[uint64]bool{}
	for block, err := range textfile.Blocks(r, maxLineBytes) {
		if err != nil {
			return 0, nil, fmt.Errorf("line %d: %w", block.FirstLine, err)
		}
		for n, line := range textfile.Lines(block.Text) {
			if err := encoding.Check(line); err != nil {
				return 0, nil, fmt.Errorf("line %d %w", block.FirstLine+n-1, err)
			}
			line = strings.TrimSpace(line)
			hash := maphash.String(seed, line)
			if line == "" || seen[hash] {
				continue
			}
			seen[hash] = true
			characters.add(line)
			entries, err := l.flagging(ctx, line)
			if err != nil {
				return 0, nil, err
			}
			for _, i := range entries {
				l.Entries[i].Hits++
			}
			if len(entries) > 0 {
				flagged = append(flagged, entries)
			}
		}
	}
	if len(seen) == 0 {
		return 0, nil, errors.New("the sample is empty; give harmless items, one a line")
	}
	return len(seen), flagged, nil
}

// flagging returns the entries that flag text, each once.
func (l *List) flagging(ctx context.Context, text string) ([]int, error) {
	report, err := l.text.Audit(ctx, text)
	var entries []int
	for _, f := range report.Findings {
		if f.Score >= flagScore {
			entries = append(entries, indexOf(f))
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries), err
}
