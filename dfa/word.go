package dfa

import (
	"bytes"
	"slices"
	"strings"
)

// A word is the text that one Latin word of a pattern was matched with.
type word struct {
	start                   cursor
	gapped, leet, lookAlike bool
}

// plausible reports whether the word, which ends at end, is more likely a
// disguise than a number, foreign text or a few ordinary words.
func (w word) plausible(text source, end cursor, symbolsAreLetters bool) bool {
	if !w.gapped && !w.leet && !w.lookAlike {
		return true
	}
	var spelling, pieces [64]byte // longer words are told apart by their beginning
	solid, spaced := spelling[:0], pieces[:0]
	naturalGaps, spelledOut := true, true
	if c, _ := text.previous(w.start); isApostrophe(c) || c.rune() == '&' { // the T of AT&T is a tail, like that of can't
		spaced = append(spaced, '\'')
	}
	for p := w.start; p < end && len(spaced) < len(pieces)-1; {
		var c char
		switch c, p = text.at(p); {
		case c.ignored():
		case c.solid() || symbolsAreLetters && c.leetSymbol():
			b := byte(min(c.rune(), 0xFF))
			spelledOut = spelledOut && (len(solid) == 0 || spaced[len(spaced)-1] == ' ' || spaced[len(spaced)-1] == '\'')
			solid, spaced = append(solid, b), append(spaced, b)
		case isApostrophe(c):
			spaced = append(spaced, ' ', '\'')
		default:
			spaced = append(spaced, ' ')
			naturalGaps = naturalGaps && (c.blank() || strings.ContainsRune(proseMarks, c.rune()))
		}
	}

	switch {
	case (w.leet || w.lookAlike) && !slices.ContainsFunc(solid, isLetter):
		return false
	case w.leet && (isQuantity(solid) || solid[0] == '!' || solid[len(solid)-1] == '!'):
		return false
	}
	return !w.gapped || !naturalGaps || spelledOut && len(solid) >= 3 || !isOrdinary(spaced, len(solid))
}

// proseMarks are the symbols that ordinary writing puts between words.
const proseMarks = `-‐–—/\"“”():&%$£€,.;!?`

// isApostrophe accepts what keyboards give in place of one too.
func isApostrophe(c char) bool {
	return c.kind() == symbol && strings.ContainsRune("'’‘`´ʼ′", c.rune())
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' }

func pastDigits(b []byte) []byte {
	for len(b) > 0 && '0' <= b[0] && b[0] <= '9' {
		b = b[1:]
	}
	return b
}

var units = strings.Fields("st nd rd th am pm ms mm cm km in ft mi mg kg lb lbs oz ml kb mb gb tb hz kw bn sec min")

// isQuantity reports whether a spelling is a number with a unit (45s, $5m), or a letter with a number (a55, a$5).
func isQuantity(spelling []byte) bool {
	if number := bytes.TrimPrefix(spelling[1:], []byte("$")); isLetter(spelling[0]) && isNumber(number) {
		return true
	}
	amount := bytes.TrimPrefix(spelling, []byte("$"))
	unit := pastDigits(amount)
	return len(unit) < len(amount) && (len(unit) == 1 || slices.Contains(units, string(unit)))
}

func isNumber(b []byte) bool { return len(b) > 0 && len(pastDigits(b)) == 0 }

// isOrdinary reports whether each of the space-separated pieces of a word of
// the given length could be there by chance.
func isOrdinary(spaced []byte, length int) bool {
	const longNumber = 6 // a telephone number is a disguise however it is grouped
	for len(spaced) > 0 {
		var piece []byte
		piece, spaced, _ = bytes.Cut(spaced, []byte(" "))
		piece, afterApostrophe := bytes.CutPrefix(piece, []byte("'"))
		if len(piece) == 0 || isNumber(piece) && length < longNumber || afterApostrophe && isContraction(piece) {
			continue
		}
		if isEnglish, _ := findEnglish(piece); !isEnglish {
			return false
		}
	}
	return true
}

func isContraction(tail []byte) bool {
	switch string(tail) {
	case "s", "t", "d", "m", "ll", "re", "ve":
		return true
	}
	return false
}
