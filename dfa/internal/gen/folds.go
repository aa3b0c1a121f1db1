package main

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/runenames"
)

const lastFolded = 0x323AF // the last Han character of Unicode 15

var (
	// Styled letters and digits that have no decomposition are known by their names.
	styledLetter = regexp.MustCompile(`^(?:LATIN (?:SMALL |CAPITAL )?LETTER (?:SMALL CAPITAL |DOTLESS |SCRIPT )?|` +
		`NEGATIVE (?:CIRCLED|SQUARED) LATIN CAPITAL LETTER )([A-Z])(?: WITH .*)?$`)
	styledDigit = regexp.MustCompile(`CIRCLED (?:SANS-SERIF )?DIGIT ([A-Z]+)$`)
	digitNames  = strings.Fields("ZERO ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE")

	// A character may expand to a few letters or digits, as a ligature does, and to nothing else.
	expansion = regexp.MustCompile(`^[a-z0-9]{2,4}$`)
)

func folds(s sources) ([]string, error) {
	simpler, err := simplifications(s)
	if err != nil {
		return nil, err
	}
	var lines []string
	for r := rune(utf8.RuneSelf); r <= lastFolded; r++ {
		// Trade marks follow a word without being part of it, and emoji of Chinese characters are noise like any other.
		if !unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) || strings.ContainsRune("™℠🅪🅫🅬㊗㊙", r) || '🈀' <= r && r <= '🉑' {
			continue
		}
		folded := strings.Map(simpler.simplest, plain(r))
		if folded != string(r) && (utf8.RuneCountInString(folded) == 1 || expansion.MatchString(folded)) {
			lines = append(lines, fmt.Sprintf("%c %s", r, folded))
		}
	}
	return lines, nil
}

// plain takes the case, width, style and Latin accents off r.
func plain(r rune) string {
	text := norm.NFKC.String(cases.Fold().String(norm.NFKC.String(string(r))))
	if bare := strings.Trim(text, "().,"); bare != "" { // ⑴ and ⒈
		text = bare
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == ' ': // a spacing accent, which stays the symbol that it is
			return ""
		case !unicode.IsMark(r):
			b.WriteString(unstyled(r))
		}
	}
	return b.String()
}

func unstyled(r rune) string {
	if unicode.Is(unicode.Latin, r) {
		r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
	}
	if letters, ok := map[rune]string{'æ': "ae", 'œ': "oe", 'ɑ': "a", 'ð': "d"}[r]; ok {
		return letters
	}
	name := runenames.Name(r)
	if m := styledLetter.FindStringSubmatch(name); m != nil {
		return strings.ToLower(m[1])
	}
	if m := styledDigit.FindStringSubmatch(name); m != nil {
		for digit, name := range digitNames {
			if m[1] == name {
				return fmt.Sprint(digit)
			}
		}
	}
	return string(unicode.ToLower(r))
}
