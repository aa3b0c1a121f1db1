package bench

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var dataDir = flag.String("data", "", "the folder of word lists and corpora; see docs/performance.md")

func read(tb testing.TB, name string) string {
	tb.Helper()
	if *dataDir == "" {
		tb.Fatal("name the data folder with -data")
	}
	text, err := os.ReadFile(filepath.Join(*dataDir, name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

// wordList reads words/NAME.txt. The name 1M means a million entries: those of
// zh_large, and new ones of three to eight characters drawn at random from its text.
func wordList(tb testing.TB, name string) []string {
	tb.Helper()
	if name != "1M" {
		return lines(read(tb, "words/"+name+".txt"))
	}
	words := wordList(tb, "zh_large")
	characters := []rune(strings.Join(words, ""))
	random := rand.New(rand.NewPCG(1, 2))
	for len(words) < 1_000_000 {
		word := make([]rune, 3+random.IntN(6))
		for i := range word {
			word[i] = characters[random.IntN(len(characters))]
		}
		words = append(words, string(word))
	}
	return words
}
