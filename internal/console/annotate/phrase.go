package annotate

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	chineseContext = 2  // characters on each side
	longestWord    = 30 // letters
)

// Phrase returns a mark's text with a little of its context, as a suggestion
// for an allow-list: on each side a word or two Chinese characters, from the same clause.
func Phrase(text string, m Mark) string {
	before := context(text[:m.Start], func(s string) (rune, string) {
		r, size := utf8.DecodeLastRuneInString(s)
		return r, s[:len(s)-size]
	})
	after := context(text[m.End:], func(s string) (rune, string) {
		r, size := utf8.DecodeRuneInString(s)
		return r, s[size:]
	})
	return strings.Join(strings.Fields(text[m.Start-before:m.End+after]), " ")
}

// context returns how many bytes of side to keep. Next takes a character off the end that is near the mark.
func context(side string, next func(string) (rune, string)) (kept int) {
	letters, chinese := 0, 0
	for rest := side; rest != "" && chinese < chineseContext && letters < longestWord; {
		var r rune
		switch r, rest = next(rest); {
		case r == ' ' && letters+chinese == 0:
			continue
		case unicode.Is(unicode.Han, r):
			if letters > 0 {
				return kept
			}
			chinese++
		case chinese == 0 && unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			letters++
		default:
			return kept
		}
		kept = len(side) - len(rest)
	}
	return kept
}
