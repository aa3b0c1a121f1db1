package search

// Text becomes terms here, not in the index, so that every index finds the same.
//
// Chinese has no spaces and a dictionary would miss new words, so each
// character is a term, and a word is found as a phrase of them. That takes half
// the postings of indexing pairs too, from a vocabulary of a few thousand.

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/moderation/moderation/dfa"
)

const (
	// gap is the term between two characters that do not touch, as in 中。国.
	gap = "¦"

	maxTermBytes = 64 // the rest of a longer word is dropped
)

// A term is a folded word or character. Its text is valid until the next one.
type term struct {
	text       []byte
	start, end int  // in the original
	unspaced   bool // of a script that is written without spaces
}

func isUnspaced(r rune) bool {
	return 0x4E00 <= r && r <= 0x9FFF ||
		r >= 0xE00 && unicode.IsLetter(r) && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) ||
		r == '〇' || r == 'ー'
}

func terms(text string) iter.Seq[term] {
	return func(yield func(term) bool) {
		word, character := term{text: make([]byte, 0, maxTermBytes+utf8.UTFMax)}, make([]byte, 0, 32)
		gapText := []byte(gap)
		var afterUnspaced, apart bool
		endWord := func() bool {
			whole := word
			word.text = word.text[:0]
			return len(whole.text) == 0 || yield(whole)
		}
		for start, end := 0, 0; start < len(text); start = end {
			original, size := utf8.DecodeRuneInString(text[start:])
			end = start + size
			character = dfa.AppendFold(character[:0], original)
			if len(character) == 0 {
				word.end = end // an accent belongs to its letter
			}
			for folded := character; len(folded) > 0; folded = folded[size:] {
				var r rune
				switch r, size = utf8.DecodeRune(folded); {
				case isUnspaced(r):
					if !endWord() || afterUnspaced && apart && !yield(term{gapText, start, start, false}) ||
						!yield(term{folded[:size], start, end, true}) {
						return
					}
					afterUnspaced, apart = true, false
				case unicode.IsLetter(r) || unicode.IsDigit(r):
					if len(word.text) == 0 {
						word.start = start
					}
					if len(word.text) < maxTermBytes {
						word.text = append(word.text, folded[:size]...)
					}
					word.end, afterUnspaced = end, false
				default:
					if apart = true; !endWord() {
						return
					}
				}
			}
		}
		endWord()
	}
}

// spaced returns the terms of text with a space after each, as an index takes them.
func spaced(text string) string {
	out := make([]byte, 0, len(text)*4/3+1)
	for t := range terms(text) {
		out = append(append(out, t.text...), ' ')
	}
	return string(out)
}
