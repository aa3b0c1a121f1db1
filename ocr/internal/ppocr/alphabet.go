package ppocr

import (
	"strings"

	"github.com/moderation/moderation/dfa"
)

// none is what the recogniser names between characters.
const none rune = 0

// An alphabet gives the meaning of the recogniser's classes.
type alphabet struct {
	characters []rune
	variants   map[string][]int // the classes that matching folds to the same text
}

// A guess is what the recogniser sees at one step.
type guess struct {
	character  rune
	confidence float64
	space      float64 // the chance of a space, whatever was likeliest
}

func fold(r rune) string { return string(dfa.AppendFold(nil, r)) }

func newAlphabet(list string) alphabet {
	a := alphabet{characters: []rune(string(none) + strings.ReplaceAll(list, "\n", "") + " ")}
	a.variants = make(map[string][]int, len(a.characters))
	for class, c := range a.characters {
		folded := fold(c)
		a.variants[folded] = append(a.variants[folded], class)
	}
	return a
}

// choose returns the likeliest character. Doubt between its variants, such as
// c and C or 发 and 發, is no doubt about the word.
func (a alphabet) choose(chances []float32) guess {
	best, most := 0, chances[0]
	for class := 1; class < len(chances) && most <= 0.5; class++ {
		if chances[class] > most {
			best, most = class, chances[class]
		}
	}
	g := guess{character: a.characters[best], space: float64(chances[len(chances)-1])}
	if g.character == none {
		return g
	}
	for _, class := range a.variants[fold(g.character)] {
		g.confidence += float64(chances[class])
	}
	// Nor is doubt whether the character is at this step or the next.
	g.confidence = min(g.confidence/(1-float64(chances[0])), 1)
	return g
}
