package audit

import (
	"cmp"
	"fmt"

	"github.com/moderation/moderation/dfa"
)

// A listing is what a match of an entry means in one category.
type listing struct {
	entry, category string // empty for a word that only combinations have
	score           float64
	next            *listing // the same entry in another category
	roles           int32    // an index in Text.roles
	exact           bool
}

func listingOf(w *Entry) listing {
	return listing{entry: w.String(), category: cmp.Or(w.Category, "words"), score: valueOr(w.Score, 1), exact: w.Mode == dfa.Exact}
}

// merge adds a duplicate of l. Within a category it counts once, at its highest score.
func (l *listing) merge(duplicate *listing) error {
	const maxCategories = 1000 // they are searched one by one
	for n := 1; l.category != duplicate.category; l, n = l.next, n+1 {
		if n == maxCategories {
			return fmt.Errorf("entry %q is in more than %d categories", duplicate.entry, maxCategories)
		}
		if l.next == nil {
			l.next = duplicate
			return nil
		}
	}
	l.score = max(l.score, duplicate.score)
	return nil
}

// doubt weighs a match. An exact entry means its bytes, wherever they stand.
func (l *listing) doubt(text string, m dfa.Match) Doubt {
	if l.exact {
		return ""
	}
	return doubtOf(text, m)
}

// addTo puts a match on a list. Copying a Finding would take longer than making it, so it is made in its place.
func (l *listing) addTo(list *shortlist, kind Kind, text string, m dfa.Match, doubt Doubt) {
	f := list.extend()
	f.Kind, f.Category, f.Entry = kind, l.category, l.entry
	f.Text, f.Start, f.End, f.Score = text[m.Start:m.End], m.Start, m.End, l.score
	if m.Disguise != 0 {
		f.Disguises = m.Disguise.Names()
	}
	if ceiling := doubt.ceiling(); ceiling < f.Score {
		f.Score, f.Doubt = ceiling, doubt
	}
	list.bound()
}

// distinctRules returns the chosen entries. One that is repeated in a category
// counts once, at its highest score.
func distinctRules(words []Entry, chosen func(*Entry) bool) (rules []Entry) {
	type identity struct {
		text, category string
		mode           dfa.Mode
		Combination
	}
	known := map[identity]int{}
	for i := range words {
		w := &words[i]
		if !chosen(w) {
			continue
		}
		id := identity{w.Text, w.Category, w.Mode, valueOr(w.Combination, Combination{})}
		if k, ok := known[id]; !ok {
			known[id], rules = len(rules), append(rules, *w)
		} else if valueOr(w.Score, 1) > valueOr(rules[k].Score, 1) {
			rules[k] = *w
		}
	}
	return rules
}
