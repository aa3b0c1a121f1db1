package audit

import (
	_ "embed"
	"strings"
)

//go:embed starter.tsv
var starterList string

// StarterWords returns the built-in list: a few hundred model-written entries,
// in Chinese and English, in the categories gambling, fraud, illegal-trade,
// sexual and abuse. It is enough to try the product; a real site adds its own.
func StarterWords() []Entry {
	words, err := ReadWords(strings.NewReader(starterList), "starter.tsv", "")
	if err != nil {
		panic(err) // the embedded list is read by the tests
	}
	return words
}
