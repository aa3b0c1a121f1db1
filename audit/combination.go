package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moderation/moderation/dfa"
)

// A Combination makes an [Entry] count only in the company of other words.
//
// In Near, Unless and the entry's Text, | separates alternatives, as do , ， and
// 、. In Text and Near, & separates words that must all occur, in any order and
// without overlapping; there may be five. A backslash before a separator makes
// it part of the word. The entry's Mode applies to every word.
type Combination struct {
	Near   string // what must occur too
	Unless string // what cancels a finding, inside it or as near as Within

	// Within is the most letters, digits and Chinese characters from the end of
	// the first word to the start of the last. The default is 30.
	Within int
}

const (
	defaultWithin = 30
	maxWithin     = 1 << 30
	maxGroups     = 5         // the search tries every order of them
	unlessGroup   = maxGroups // the group of the words that cancel
)

// A combination is compiled: its words are in the matcher, and point back to it.
type combination struct {
	listing
	groups int // sets of alternatives, each of which must occur
	within int
}

// A role is a word's place in a combination.
type role struct {
	combination int32
	group       uint8
}

// A term is a word of some combinations.
type term struct {
	dfa.Entry
	roles []role
	first *Entry // the first row that has it, for error messages
}

// newCombinations compiles the combinations among words, and lists each of their terms once.
func newCombinations(words []Entry) ([]combination, []term, error) {
	var combinations []combination
	var terms []term
	known := map[dfa.Entry]int{}
	rows := distinctRules(words, func(w *Entry) bool { return w.Combination != nil && !w.Regexp })
	for i := range rows {
		w := &rows[i]
		groups, unless, err := w.Combination.parse(w.Text)
		if err != nil {
			return nil, nil, w.locate(fmt.Errorf("combination %.60q: %w", w, err))
		}
		cast := func(alternatives []string, group int) {
			for _, text := range alternatives {
				e := dfa.Entry{Text: text, Mode: w.Mode}
				k, ok := known[e]
				if !ok {
					k, known[e] = len(terms), len(terms)
					terms = append(terms, term{Entry: e, first: w})
				}
				terms[k].roles = append(terms[k].roles, role{int32(i), uint8(group)})
			}
		}
		for group, alternatives := range groups {
			cast(alternatives, group)
		}
		cast(unless, unlessGroup)
		combinations = append(combinations, combination{listingOf(w), len(groups), cmp.Or(w.Combination.Within, defaultWithin)})
	}
	return combinations, terms, nil
}

// Terms returns the words that w looks for: its Text or, in a combination, each word that can count towards it.
func (w Entry) Terms() []string {
	if w.Combination == nil || w.Regexp {
		return []string{w.Text}
	}
	return slices.Concat(slices.Concat(splitGroups(w.Text), splitGroups(w.Combination.Near))...)
}

func (c *Combination) parse(word string) (groups [][]string, unless []string, err error) {
	groups = splitGroups(word)
	if trim(c.Near) != "" {
		groups = append(groups, splitGroups(c.Near)...)
	}
	for _, alternatives := range groups {
		if len(alternatives) == 0 {
			return nil, nil, errors.New(`a word is missing beside & or |; write \& or \| for the character itself`)
		}
	}
	switch exceptions := splitGroups(c.Unless); {
	case len(exceptions) > 1:
		return nil, nil, errors.New(`unless takes alternatives, separated by |; write \& for the character itself`)
	case len(groups) > maxGroups:
		return nil, nil, fmt.Errorf("it needs %d words at once; the most is %d", len(groups), maxGroups)
	case c.Within < 0 || c.Within > maxWithin:
		return nil, nil, fmt.Errorf("within is %d; it must be from 1 to %d", c.Within, maxWithin)
	default:
		return groups, exceptions[0], nil
	}
}

// splitGroups reads "a|b & c" as {{a, b}, {c}}. There is always one group, if only an empty one.
func splitGroups(cell string) [][]string {
	const and, or = "&＆", "|｜,，、"
	groups := [][]string{nil}
	var word []rune
	endWord := func() {
		if text := trim(string(word)); text != "" {
			groups[len(groups)-1] = append(groups[len(groups)-1], text)
		}
		word = word[:0]
	}
	for _, r := range cell {
		switch last := len(word) - 1; {
		case !strings.ContainsRune(and+or, r):
			word = append(word, r)
		case last >= 0 && word[last] == '\\':
			word[last] = r
		default:
			endWord()
			if strings.ContainsRune(and, r) {
				groups = append(groups, nil)
			}
		}
	}
	endWord()
	return groups
}
