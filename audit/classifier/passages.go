package classifier

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// passageBytes is about 170 Chinese characters or 90 English words: a long comment.
const passageBytes = 512

// passages yields the spans of text that are judged each on its own, so that
// harmless text cannot dilute what stands beside it. They are the lines, with
// long ones in overlapping pieces, and each stack of lines too short to mean much alone.
func passages(text string) iter.Seq2[int, int] {
	const shortLine = 24 // bytes
	return func(yield func(start, end int) bool) {
		var stackStart, stackEnd, stacked int
		endStack := func() bool {
			lines := stacked
			stacked = 0
			return lines < 2 || pieces(text, stackStart, stackEnd, yield)
		}
		for start := 0; start < len(text); {
			end := start
			for end < len(text) && text[end] != '\n' && text[end] != '\r' {
				end++
			}
			switch {
			case end-start > shortLine:
				if !endStack() {
					return
				}
			case end > start:
				if stacked == 0 {
					stackStart = start
				}
				stackEnd = end
				stacked++
			}
			if end > start && !pieces(text, start, end, yield) {
				return
			}
			start = end + 1
		}
		endStack()
	}
}

// pieces yields text[start:end] in spans of up to passageBytes that overlap by about half.
func pieces(text string, start, end int, yield func(start, end int) bool) bool {
	for end-start > passageBytes {
		stop := cut(text, start+passageBytes/2, start+passageBytes)
		if !yield(start, stop) {
			return false
		}
		start = cut(text, start+passageBytes/4, start+passageBytes/2)
	}
	return yield(start, end)
}

// cut returns the last place in text[from:to] that ends a sentence, or else a clause or a word, or else a character.
func cut(text string, from, to int) int {
	for _, ends := range [...]func(rune) bool{endsSentence, isPunctuation, unicode.IsSpace} {
		if i := strings.LastIndexFunc(text[from:to], ends); i >= 0 {
			_, size := utf8.DecodeRuneInString(text[from+i:])
			return from + i + size
		}
	}
	for to > from && !utf8.RuneStart(text[to]) {
		to--
	}
	return to
}
