package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func sounds(s sources) ([]string, error) {
	readings, err := s.unihan("Readings", "kMandarin")
	if err != nil {
		return nil, err
	}
	characters := map[string][]rune{}
	for _, r := range slices.Sorted(maps.Keys(readings)) {
		syllable := toneless(strings.Fields(readings[r])[0])
		characters[syllable] = append(characters[syllable], r)
	}
	var lines []string
	for _, syllable := range slices.Sorted(maps.Keys(characters)) {
		lines = append(lines, syllable+" "+string(characters[syllable]))
	}
	return lines, nil
}

// toneless spells a syllable as it is typed: lǜ is lv.
func toneless(pinyin string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, strings.ReplaceAll(norm.NFD.String(pinyin), "u\u0308", "v"))
}

func english(s sources) ([]string, error) {
	listed, err := s.scowl(
		"english-words.10", "english-words.20", "english-words.35",
		"american-words.10", "american-words.20", "american-words.35",
		"english-upper.10", "english-upper.35", "english-upper.40",
	)
	if err != nil {
		return nil, err
	}
	words := strings.Fields("a i al de el la le mr mrs ms st tv uk un")
	word := regexp.MustCompile(`^([a-z]{2}|[A-Za-z]{3,})$`)
	for _, w := range listed {
		if word.MatchString(w) {
			words = append(words, strings.ToLower(w))
		}
	}
	slices.Sort(words)
	return slices.Compact(words), nil
}
