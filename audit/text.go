package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/moderation/moderation/dfa"
)

// Text finds listed words in text, through disguises, and the combinations and
// regular expressions of the list. It is safe for concurrent use, and allocates
// nothing for a text without matches.
type Text struct {
	matcher      *dfa.Matcher
	listings     []listing // by entry of the matcher: the list's, then the words of combinations
	roles        [][]role  // the first is empty
	combinations []combination
	expressions  *expressions // nil if there are none
	checks       []string
	maxFindings  int
	scratch      sync.Pool // of *scratch
}

// scratch is the memory that one audit works in.
type scratch struct {
	matches []dfa.Match
	combinationSearch
}

const (
	maxMatches       = 1 << 21 // of one text; they are held until it is judged
	maxPooledMatches = 1 << 16 // so that one hostile text does not pin its memory
)

var errTooManyMatches = fmt.Errorf("%w: the text has more than %d matches of listed words; audit it in parts", ErrUnreadable, maxMatches)

// NewText compiles a lexicon.
func NewText(l Lexicon) (*Text, error) {
	l = l.withDefaults()
	if err := l.validate(); err != nil {
		return nil, err
	}
	x, err := newExpressions(l)
	if err != nil {
		return nil, err
	}
	return newText(l, x)
}

// newText takes the expressions of l compiled, since they are the same for every setting.
func newText(l Lexicon, x *expressions) (*Text, error) {
	combinations, terms, err := newCombinations(l.Words)
	if err != nil {
		return nil, err
	}
	options, checks := l.options()
	t := &Text{
		listings: make([]listing, len(l.Words)+len(terms)), roles: make([][]role, 1, 1+len(terms)),
		combinations: combinations, expressions: x, checks: checks, maxFindings: l.MaxFindings,
		scratch: sync.Pool{New: func() any { return new(scratch) }},
	}

	entries := make([]dfa.Entry, len(t.listings))
	for i := range l.Words {
		w := &l.Words[i]
		if score := valueOr(w.Score, 1); !isShare(score) {
			return nil, w.locate(fmt.Errorf("entry %q has the score %v; it must be from 0 to 1", w, score))
		}
		if w.Combination == nil && !w.Regexp {
			entries[i], t.listings[i] = dfa.Entry{Text: w.Text, Mode: w.Mode}, listingOf(w)
		}
	}
	for i, term := range terms {
		entries[len(l.Words)+i] = term.Entry
		t.listings[len(l.Words)+i] = listing{roles: int32(len(t.roles)), exact: term.Mode == dfa.Exact}
		t.roles = append(t.roles, term.roles)
	}

	if t.matcher, err = dfa.CompileEntries(entries, options...); err != nil {
		return nil, locateEntry(err, func(bad *dfa.EntryError) Entry {
			switch {
			case bad.Allow:
				return l.Allow[bad.Index]
			case bad.Index < len(l.Words):
				return l.Words[bad.Index]
			}
			return *terms[bad.Index-len(l.Words)].first
		})
	}
	for _, d := range t.matcher.Duplicates() {
		switch first, duplicate := &t.listings[d.Of], &t.listings[d.Entry]; {
		case duplicate.roles == 0:
			if err := first.merge(duplicate); err != nil {
				return nil, l.Words[d.Entry].locate(err)
			}
		case first.roles == 0:
			first.roles = duplicate.roles
		default:
			t.roles[first.roles] = append(t.roles[first.roles], t.roles[duplicate.roles]...)
		}
	}
	return t, nil
}

// locateEntry prefixes an error of the matcher with the place of the entry that caused it.
func locateEntry(err error, source func(*dfa.EntryError) Entry) error {
	if bad, ok := errors.AsType[*dfa.EntryError](err); ok {
		return source(bad).locate(err)
	}
	return err
}

func (t *Text) rolesOf(m dfa.Match) []role { return t.roles[t.listings[m.Entry].roles] }

// Audit reports the findings in text, in order of position. It fails only if
// ctx ends while regular expressions are running, or with [ErrUnreadable] if
// listed words occur more than two million times.
func (t *Text) Audit(ctx context.Context, text string) (Report, error) {
	list := shortlist{limit: t.maxFindings}
	if err := t.find(ctx, text, &list); err != nil {
		return Report{}, err
	}
	return Report{Findings: slices.Clip(list.findings), Omitted: list.omitted, Checks: t.checks}, nil
}

func (t *Text) find(ctx context.Context, text string, list *shortlist) error {
	s := t.scratch.Get().(*scratch)
	var complete bool
	if s.matches, complete = t.matcher.AppendUpTo(s.matches[:0], text, maxMatches); !complete {
		return errTooManyMatches
	}
	if len(s.matches) > 0 {
		t.findWords(text, s.matches, list)
	}
	words := len(list.findings)
	if len(s.matches) > 0 && len(t.combinations) > 0 {
		t.findCombinations(&s.combinationSearch, text, s.matches, list)
	}
	if len(s.matches) <= maxPooledMatches {
		t.scratch.Put(s)
	}
	if t.expressions != nil {
		if err := t.expressions.find(ctx, text, list); err != nil {
			return err
		}
	}
	if len(list.findings) > words {
		slices.SortStableFunc(list.findings, func(a, b Finding) int { return a.Start - b.Start })
	}
	return nil
}

func (t *Text) findWords(text string, matches []dfa.Match, list *shortlist) {
	for i, m := range matches {
		l := &t.listings[m.Entry]
		if l.category == "" {
			continue
		}
		if cap(list.findings) == 0 {
			list.findings = make([]Finding, 0, min(len(matches)-i-1, list.limit)+1) // one more may be weighed
		}
		var doubt Doubt
		for weighed := false; l != nil; l = l.next {
			if list.skips(l.category, l.score) {
				continue
			}
			if !weighed && l.score > accidentalScore { // weighing costs more than the match did
				doubt, weighed = l.doubt(text, m), true
			}
			if m.Disguise&bySound == 0 || !t.spelledOut(matches, i, l.category, min(l.score, doubt.ceiling())) {
				l.addTo(list, KindWord, text, m, doubt)
			}
		}
	}
}

// spelledOut reports whether the text of a match by sound is itself an entry of
// the category, with at least the score, so that the homophone adds nothing.
func (t *Text) spelledOut(matches []dfa.Match, i int, category string, score float64) bool {
	m := matches[i]
	sameSpan := func(other dfa.Match) bool { return other.Start == m.Start && other.End == m.End }
	for i > 0 && sameSpan(matches[i-1]) {
		i--
	}
	for ; i < len(matches) && sameSpan(matches[i]); i++ {
		if matches[i].Disguise&bySound != 0 {
			continue
		}
		for l := &t.listings[matches[i].Entry]; l != nil; l = l.next {
			if l.category == category && l.score >= score {
				return true
			}
		}
	}
	return false
}
