package dfa

import (
	"math"
	"strings"
)

// Frequency returns the share of the words of ordinary Chinese that are this
// word, to within a factor of two. It is 0 for a word that is rare or not Chinese.
func Frequency(word string) float64 {
	loadTables()
	var p phrase
	for i, r := range []rune(word) {
		c := charOf(r)
		if i == longestWord || !isCommonHan(c) {
			return 0
		}
		p = p<<16 | phrase(c.rune())
	}
	if cost := chineseWords().costOf(p); cost != 0 {
		return math.Exp2(-float64(cost))
	}
	return 0
}

// IsEnglish reports whether word is an everyday English word, in any letter case.
func IsEnglish(word string) bool {
	loadTables()
	isWord, _ := findEnglish([]byte(strings.ToLower(word)))
	return isWord
}
