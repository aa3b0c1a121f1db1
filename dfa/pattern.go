package dfa

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxEntryLength bounds the work at each place in a text.
const maxEntryLength = 256

// longEntry is how many Chinese characters seldom sound like an entry by chance.
const longEntry = 3

// A pattern is a compiled entry.
type pattern struct {
	offset uint32 // of its folded text in Matcher.arena
	size   uint16
	traits traits
	next   uint32 // the next pattern with the same key, plus one
}

type traits uint16

const (
	openStart  traits = 1 << iota // a * lifts the word boundary there
	openEnd                       //
	symbolLed                     // it starts with a symbol
	symbolic                      // it requires a leet symbol, so those are never letters
	bySound                       // homophones match
	wordyStart                    // that end needs a word boundary
	wordyEnd                      //
	shaped                        // rule 9 applies
	spelled                       // all readings and pinyin match
	formed                        // word forms match
	halves                        // no entry, but a split character, which sets off an exploration
	literal                       // Exact mode
	allowEntry                    // it is on the allow-list
)

// checkEntry returns what is wrong with e, or "".
func checkEntry(e Entry) string {
	switch {
	case e.Mode > Sounds:
		return fmt.Sprintf("has the unknown mode %d", e.Mode)
	case !utf8.ValidString(e.Text):
		return "is not UTF-8"
	case len(e.Text) > maxEntryLength && utf8.RuneCountInString(e.Text) > maxEntryLength:
		return fmt.Sprintf("is longer than %d characters", maxEntryLength)
	}
	return ""
}

// parseEntry appends the chars that text requires to dst, with single spaces
// between its words. There are none if the entry is blank.
func parseEntry(dst []char, text source) ([]char, traits) {
	for p := cursor(0); p < text.end(); {
		var c char
		switch c, p = text.at(p); {
		case c.ignored() || c.kind() == junk:
		case !c.blank():
			dst = append(dst, c)
		case len(dst) > 0 && !dst[len(dst)-1].blank():
			dst = append(dst, tables.chars[' '])
		}
	}
	if n := len(dst); n > 0 && dst[n-1].blank() {
		dst = dst[:n-1]
	}

	var t traits
	if len(dst) > 1 && dst[0].rune() == '*' && dst[1].solid() {
		if dst = slices.Delete(dst, 0, 1); dst[0].wordy() {
			t |= openStart
		}
	}
	if n := len(dst); n > 1 && dst[n-1].rune() == '*' && dst[n-2].solid() {
		if dst = dst[:n-1]; dst[n-2].wordy() {
			t |= openEnd
		}
	}
	if len(dst) == 0 {
		return dst, 0
	}
	if !dst[0].solid() {
		t |= symbolLed
	}
	if dst[0].wordy() {
		t |= wordyStart
	}
	if dst[len(dst)-1].wordy() {
		t |= wordyEnd
	}
	if slices.ContainsFunc(dst, func(c char) bool { return c.noise() && strings.ContainsRune("@$!", c.rune()) }) {
		t |= symbolic
	}
	foldLookAlikes(dst)
	return dst, t
}

// chineseTraits says which of the rules for Chinese apply to an entry.
func chineseTraits(chars []char, homophones, allHomophones bool) (t traits) {
	hans := 0
	for _, c := range chars {
		if c.kind() == han {
			hans++
		}
	}
	if (homophones || allHomophones) && hans >= longEntry {
		t |= bySound
	}
	if hans == len(chars) && hans >= 2 {
		if hans <= lookBack {
			t |= shaped
		}
		if allHomophones {
			t |= bySound | spelled
		}
	}
	return t
}

// foldLookAlikes turns Cyrillic and Greek look-alikes into letters in the words that have a letter.
func foldLookAlikes(chars []char) {
	for start, end := 0, 0; start < len(chars); start = end + 1 {
		latin := false
		for end = start; end < len(chars) && chars[end].wordy(); end++ {
			latin = latin || chars[end].kind() == letter
		}
		for i := start; latin && i < end; i++ {
			if c := chars[i]; c.kind() == alpha && c.twin() != 0 {
				chars[i] = tables.chars[c.twin()]
			}
		}
	}
}
