package wordcheck

import (
	"slices"
	"strconv"
	"strings"

	"github.com/moderation/moderation/internal/textfile"
)

// CSV returns the scored list, in its order, without the entries that would keep it from loading.
// It starts with a byte order mark, without which Excel would not read it as UTF-8.
func (l *List) CSV() []byte {
	header := []string{"word", "category", "score", "mode", "hits", "note"}
	combinations := slices.ContainsFunc(l.Entries, func(e Entry) bool { return e.Combination != nil })
	if combinations {
		header = slices.Insert(header, 4, "near", "unless", "within")
	}
	b := appendRow([]byte("\uFEFF"), header)
	for i := range l.Entries {
		e := &l.Entries[i]
		if e.refused {
			continue
		}
		score := e.score()
		if e.Demoted {
			score = demotedScore
		}
		row := []string{e.Text, e.Category, strconv.FormatFloat(score, 'f', -1, 64), e.ModeName()}
		if c := e.Combination; c != nil {
			row = append(row, c.Near, c.Unless, e.within())
		} else if combinations {
			row = append(row, "", "", "")
		}
		b = appendRow(b, append(row, strconv.Itoa(e.Hits), e.note()))
	}
	return b
}

// appendRow quotes more than encoding/csv does: a spreadsheet that splits at
// semicolons or tabs would otherwise find a formula after one.
func appendRow(b []byte, cells []string) []byte {
	for i, cell := range cells {
		if i > 0 {
			b = append(b, ',')
		}
		if cell = textfile.EscapeFormula(cell); strings.ContainsAny(cell, "\",;\t") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		b = append(b, cell...)
	}
	return append(b, '\n')
}

func (e *Entry) within() string {
	if e.Combination == nil || e.Combination.Within == 0 {
		return ""
	}
	return strconv.Itoa(e.Combination.Within)
}

func (e *Entry) note() string {
	var notes []string
	for _, f := range faults {
		if f.has(e) {
			notes = append(notes, f.note)
		}
	}
	return strings.Join(notes, " / ")
}
