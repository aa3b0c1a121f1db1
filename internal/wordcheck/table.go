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
	b := textfile.AppendRow([]byte("\uFEFF"), header)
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
		b = textfile.AppendRow(b, append(row, strconv.Itoa(e.Hits), e.note()))
	}
	return b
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
