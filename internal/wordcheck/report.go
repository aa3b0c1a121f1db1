package wordcheck

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/moderation/moderation/dfa"
	"github.com/moderation/moderation/internal/terminal"
)

// A fault is a section of the report, and a note in the scored list.
type fault struct {
	title, note string
	has         func(*Entry) bool
	detail      func(*Entry) string
	weight      func(*Entry) float64 // the heaviest are shown first; nil keeps the list's order
}

var faults = []fault{{
	title: "Duplicates", note: "duplicate",
	has: func(e *Entry) bool { return e.Duplicates != nil },
	detail: func(e *Entry) string {
		return fmt.Sprintf("the same as %.40s at %s:%d", e.Duplicates.String(), e.Duplicates.File, e.Duplicates.Line)
	},
}, {
	title: "Entries that can never match", note: "never matches",
	has:    func(e *Entry) bool { return e.Never != "" },
	detail: func(e *Entry) string { return e.Never },
}, {
	title: "Entries that look like combinations", note: "looks like a combination",
	has:    func(e *Entry) bool { return e.Combined != "" },
	detail: func(e *Entry) string { return e.Combined },
}, {
	title: "Common words", note: "common word",
	has:    func(e *Entry) bool { return e.Common && e.score() >= flagScore },
	detail: func(*Entry) string { return "common in ordinary text" },
	weight: func(e *Entry) float64 { return dfa.Frequency(e.Text) },
}, {
	title: "Noisy entries, to be only recorded", note: "demoted",
	has: func(e *Entry) bool { return e.Demoted },
	detail: func(e *Entry) string {
		if e.Hits == 0 {
			return "a common word"
		}
		return fmt.Sprintf("flags %d of the sample's items", e.Hits)
	},
	weight: func(e *Entry) float64 { return float64(e.Hits) },
}}

// Report writes what is wrong with the list, with up to limit entries for each fault.
func (l *List) Report(w io.Writer, limit int) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "Entries: %d\n", len(l.Entries))
	if !slices.ContainsFunc(l.Entries, func(e Entry) bool { return e.note() != "" }) {
		fmt.Fprintln(out, "None has a fault.")
	}
	for _, f := range faults {
		var found []*Entry
		for i := range l.Entries {
			if f.has(&l.Entries[i]) {
				found = append(found, &l.Entries[i])
			}
		}
		if len(found) == 0 {
			continue
		}
		if f.weight != nil {
			slices.SortStableFunc(found, func(a, b *Entry) int { return cmp.Compare(f.weight(b), f.weight(a)) })
		}
		fmt.Fprintf(out, "\n%s: %d\n", f.title, len(found))
		for _, e := range found[:min(len(found), limit)] {
			fmt.Fprintln(out, terminal.Printable(fmt.Sprintf("  %s:%d: %.40s: %s", e.File, e.Line, e.String(), f.detail(e))))
		}
		if len(found) > limit {
			fmt.Fprintf(out, "  and %d more, which --all shows\n", len(found)-limit)
		}
	}
	if l.Sample != nil {
		l.Sample.report(out)
	}
	return out.Flush()
}

func (s *Sample) report(w io.Writer) {
	percent := func(n int) float64 { return 100 * float64(n) / float64(s.Items) }
	low, high := wilson(s.After, s.Items)
	fmt.Fprintf(w, "\nThe list as it is flags %.1f%% of the sample (%d of %d distinct items).\n", percent(s.Before), s.Before, s.Items)
	if s.CommonDemoted {
		fmt.Fprintln(w, "It is full of ordinary words, so its common words are demoted too. See that you agree with them.")
	}
	fmt.Fprintf(w, "The scored list would flag about %.1f%% of other items like these (%.1f%% to %.1f%%, with each item held out in turn).\n",
		percent(s.After), 100*low, 100*high)
}

// wilson is the 95% confidence interval of a share. It stays wide for none of a few.
func wilson(part, whole int) (low, high float64) {
	const z = 1.96
	k, n := float64(part), float64(whole)
	middle, margin := k+z*z/2, z*math.Sqrt(k*(n-k)/n+z*z/4)
	return max(0, middle-margin) / (n + z*z), (middle + margin) / (n + z*z)
}
