package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/moderation/moderation/dfa"
)

// Text finds listed words in text, through disguises. It is safe for
// concurrent use, and allocates nothing for a text without findings.
type Text struct {
	matcher     *dfa.Matcher
	listings    []listing // by entry
	checks      []string
	maxFindings int
}

// A listing is what a match of an entry means in one category.
type listing struct {
	entry, category string
	score           float64
	exact           bool
	next            *listing // the same entry in another category
}

// NewText compiles a lexicon.
func NewText(l Lexicon) (*Text, error) {
	l = l.withDefaults()
	if err := l.Homophones.validate(); err != nil {
		return nil, err
	}
	options, checks := l.options()
	t := &Text{listings: make([]listing, len(l.Words)), checks: checks, maxFindings: l.MaxFindings}

	entries := make([]dfa.Entry, len(l.Words))
	for i, w := range l.Words {
		entries[i] = dfa.Entry{Text: w.Text, Mode: w.Mode}
		t.listings[i] = listing{entry: w.Text, category: cmp.Or(w.Category, "words"), score: valueOr(w.Score, 1), exact: w.Mode == dfa.Exact}
		if score := t.listings[i].score; !isShare(score) {
			return nil, w.locate(fmt.Errorf("entry %q has the score %v; it must be from 0 to 1", w.Text, score))
		}
	}

	var err error
	t.matcher, err = dfa.CompileEntries(entries, options...)
	if bad, ok := errors.AsType[*dfa.EntryError](err); ok {
		if bad.Allow {
			return nil, l.Allow[bad.Index].locate(err)
		}
		return nil, l.Words[bad.Index].locate(err)
	}
	if err != nil {
		return nil, err
	}
	for _, d := range t.matcher.Duplicates() {
		t.listings[d.Of].merge(&t.listings[d.Entry])
	}
	return t, nil
}

// merge adds a duplicate of l. Within a category it counts once, at its highest score.
func (l *listing) merge(duplicate *listing) {
	for ; l.category != duplicate.category; l = l.next {
		if l.next == nil {
			l.next = duplicate
			return
		}
	}
	l.score = max(l.score, duplicate.score)
}

// Audit reports the listed words in text, in order of position. It never fails.
func (t *Text) Audit(_ context.Context, text string) (Report, error) {
	matches := t.matcher.Append(nil, text)
	if len(matches) == 0 {
		return Report{Checks: t.checks}, nil
	}
	list := shortlist{limit: t.maxFindings, findings: make([]Finding, 0, min(len(matches), t.maxFindings))}
	for _, m := range matches {
		for l := &t.listings[m.Entry]; l != nil; l = l.next {
			score, doubt := l.score, Doubt("")
			if !l.exact {
				score, doubt = doubtOf(text, m, score).lower(score)
			}
			list.add(Finding{
				Kind: KindWord, Category: l.category, Entry: l.entry,
				Text: text[m.Start:m.End], Start: m.Start, End: m.End,
				Score: score, Doubt: doubt, Disguises: m.Disguise.Names(),
			})
		}
	}
	return Report{Findings: slices.Clip(list.findings), Omitted: list.omitted, Checks: t.checks}, nil
}
