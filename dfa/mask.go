package dfa

import (
	"strings"
)

// Mask returns text with each character of each match replaced by the rune
// with. The matches must be ordered by start, as [Matcher.Append] gives them;
// they may overlap. Line breaks inside a match are kept, and a character with
// its combining marks becomes one rune.
func Mask(text string, matches []Match, with rune) string {
	if len(matches) == 0 {
		return text
	}
	loadTables()
	var b strings.Builder
	b.Grow(len(text))
	done := 0
	for _, m := range matches {
		if m.End <= done {
			continue
		}
		start := max(m.Start, done)
		b.WriteString(text[done:start])
		for _, r := range text[start:m.End] {
			switch c := charOf(r); {
			case c.kind() == lineBreak:
				b.WriteRune(r)
			case !c.ignored():
				b.WriteRune(with)
			}
		}
		done = m.End
	}
	b.WriteString(text[done:])
	return b.String()
}
