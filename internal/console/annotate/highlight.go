// Package annotate cuts a text into the runs that a reviewer sees highlighted:
// the hits in it, or its difference from an earlier text. It makes no HTML.
package annotate

import (
	"cmp"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/moderation/moderation/internal/markup"
)

// A Mark is a range of bytes that belongs to the hit with the given number.
type Mark struct {
	Start, End int
	Hit        int
}

// Fits reports whether m is a range of whole characters in text.
func (m Mark) Fits(text string) bool {
	return 0 <= m.Start && m.Start < m.End && m.End <= len(text) &&
		utf8.RuneStart(text[m.Start]) && (m.End == len(text) || utf8.RuneStart(text[m.End]))
}

// A Run is a stretch of text that lies in the same hits throughout.
type Run struct {
	Text string
	Hits []int // in ascending order; none for plain text
}

// Highlight cuts text wherever a mark begins or ends, so marks may overlap and
// nest. The runs add up to the text. Marks that do not fit are ignored.
func Highlight(text string, marks []Mark) []Run {
	marks = slices.DeleteFunc(slices.Clone(marks), func(m Mark) bool { return !m.Fits(text) })
	slices.SortFunc(marks, func(a, b Mark) int { return cmp.Compare(a.Start, b.Start) })
	var runs []Run
	var open []Mark
	for at := 0; at < len(text); {
		open = slices.DeleteFunc(open, func(m Mark) bool { return m.End <= at })
		for len(marks) > 0 && marks[0].Start == at {
			open, marks = append(open, marks[0]), marks[1:]
		}
		end := len(text)
		if len(marks) > 0 {
			end = marks[0].Start
		}
		var hits []int
		for _, m := range open {
			end, hits = min(end, m.End), append(hits, m.Hit)
		}
		slices.Sort(hits)
		runs, at = append(runs, Run{text[at:end], slices.Compact(hits)}), end
	}
	return runs
}

// Place moves a mark from the source of some markup into shown, which is the
// String of t. It fails if t does not have just that part of the source.
func Place(t *markup.Text, shown string, m Mark) (Mark, bool) {
	reach := func(n int) int { return t.Locate(0, n).End }
	placed := Mark{
		Start: sort.Search(len(shown), func(i int) bool { return reach(i+1) > m.Start }),
		End:   sort.Search(len(shown), func(i int) bool { return reach(i) >= m.End }),
		Hit:   m.Hit,
	}
	for placed.End < len(shown) && !utf8.RuneStart(shown[placed.End]) { // an entity stands for a whole character
		placed.End++
	}
	return placed, placed.Fits(shown) && t.Locate(placed.Start, placed.End) == markup.Span{Start: m.Start, End: m.End}
}
