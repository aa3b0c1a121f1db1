// Package wordcheck makes a word list usable: it finds the entries that are
// faulty, and those that flag harmless text.
package wordcheck

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/dfa"
)

// A List is a word list, with what is known of each entry.
type List struct {
	Entries []Entry
	Sample  *Sample // nil until [List.Score]

	text *audit.Text // of the numbered entries, so that a finding leads back to one
}

// An Entry is an entry of a list, with its faults.
type Entry struct {
	audit.Entry
	Duplicates *Entry // the earlier entry that matches the same
	Never      string // why it can never match
	Combined   string // why it looks like several words, or a pattern
	Common     bool   // it is an everyday word
	Hits       int    // items of the sample that it flags
	Demoted    bool   // it is now only recorded

	refused bool // no list that has it would load
}

func (e *Entry) plain() bool { return !e.Regexp && e.Combination == nil }

func (e *Entry) score() float64 {
	if e.Score == nil {
		return 1
	}
	return *e.Score
}

// Check examines the words of a lexicon, as its other settings would match them.
func Check(ctx context.Context, lexicon audit.Lexicon) (*List, error) {
	l := &List{Entries: make([]Entry, len(lexicon.Words))}
	for i, w := range lexicon.Words {
		e := &l.Entries[i]
		if e.Entry = w; e.plain() {
			e.Never = refusal(w)
			e.refused, e.Combined, e.Common = e.Never != "", combined(w.Text), isCommon(w.Text)
		}
	}
	if err := l.findDuplicates(); err != nil {
		return nil, err
	}
	lexicon.Words, lexicon.MaxFindings = l.numbered(), math.MaxInt32
	var err error
	if l.text, err = audit.NewText(lexicon); err != nil {
		return nil, err
	}
	for i := range l.Entries {
		if e := &l.Entries[i]; e.plain() && !e.refused {
			if e.Never, err = l.whyNever(ctx, i, len(lexicon.Allow) > 0); err != nil {
				return nil, err
			}
		}
	}
	return l, nil
}

// numbered returns the entries with their indexes as categories. The first of
// duplicates stands for them all, at their highest score.
func (l *List) numbered() []audit.Entry {
	highest := map[*Entry]float64{}
	for i := range l.Entries {
		if e := &l.Entries[i]; e.Duplicates != nil {
			highest[e.Duplicates] = max(highest[e.Duplicates], e.score())
		}
	}
	words := make([]audit.Entry, 0, len(l.Entries))
	for i := range l.Entries {
		if e := &l.Entries[i]; !e.refused && e.Duplicates == nil {
			w := e.Entry
			w.Category, w.Score = strconv.Itoa(i), new(max(e.score(), highest[e]))
			words = append(words, w)
		}
	}
	return words
}

// refusal says why the matcher would not take an entry.
func refusal(w audit.Entry) string {
	const surelyShort = 256 // bytes; compiling an entry alone is dear
	if len(w.Text) <= surelyShort {
		return ""
	}
	_, err := dfa.CompileEntries([]dfa.Entry{{Text: w.Text, Mode: w.Mode}})
	if bad, ok := errors.AsType[*dfa.EntryError](err); ok {
		return "it " + bad.Reason + ", so the list does not load"
	}
	return ""
}

func (l *List) findDuplicates() error {
	type rule struct{ name, mode, within string }
	rules := map[rule]*Entry{}
	words := make([]dfa.Entry, len(l.Entries))
	for i := range l.Entries {
		e := &l.Entries[i]
		if e.plain() {
			if !e.refused {
				words[i] = dfa.Entry{Text: e.Text, Mode: e.Mode}
			}
			continue
		}
		r := rule{e.String(), e.ModeName(), e.within()}
		if e.Duplicates = rules[r]; e.Duplicates == nil {
			rules[r] = e
		}
	}
	matcher, err := dfa.CompileEntries(words)
	if err != nil {
		return fmt.Errorf("looking for duplicates: %w", err)
	}
	for _, d := range matcher.Duplicates() {
		l.Entries[d.Entry].Duplicates = &l.Entries[d.Of]
	}
	return nil
}

// whyNever asks the matcher itself: an entry that is not found in its own text is found nowhere.
func (l *List) whyNever(ctx context.Context, i int, allowing bool) (string, error) {
	e := &l.Entries[i]
	if strings.ContainsRune(e.Text, utf8.RuneError) {
		return "it has characters that were lost when its encoding was changed", nil
	}
	if e.Duplicates != nil {
		return e.Duplicates.Never, nil
	}
	report, err := l.text.Audit(ctx, e.Text)
	switch {
	case err != nil || slices.ContainsFunc(report.Findings, func(f audit.Finding) bool { return indexOf(f) == i }):
		return "", err
	case isInvisible(e.Text):
		return "it has only invisible characters", nil
	case allowing:
		return "the allow-list covers it", nil
	}
	return "it is not found even in its own text; try the mode exact", nil
}

func indexOf(f audit.Finding) int {
	i, _ := strconv.Atoi(f.Category) // as numbered wrote it
	return i
}

func isInvisible(text string) bool {
	var folded []byte
	for _, r := range text {
		folded = dfa.AppendFold(folded, r)
	}
	return strings.TrimSpace(string(folded)) == ""
}

// Other filters have their own ways to join words, which here match only as written.
var (
	looksLikePattern = regexp.MustCompile(`\.[*+?]|\\[dswb]|\{\d*,?\d+\}|\[.+\]|\(\?|^\^.|\p{Han}[*?]\p{Han}`)
	looksJoined      = regexp.MustCompile(`\p{Han}\s*[+＋&＆/|｜;；=]+\s*[\pL\d]|[\pL\d]\s*[+＋&＆/|｜;；=]+\s*\p{Han}|\pL\s+(?:\+|&&|AND)\s+\pL|\pL\pL\+\pL\pL`)
	looksSpaced      = regexp.MustCompile(`\p{Han}\S[\s　]+\S\S|\S\S[\s　]+\S\p{Han}`)
)

func combined(text string) string {
	switch {
	case !strings.ContainsAny(text, `.\{[(^*?+＋&＆/|｜;；= 　`):
		return ""
	case looksLikePattern.MatchString(text):
		return "it matches only as written; for a pattern, give it the mode regex"
	case looksJoined.MatchString(text):
		return "it matches only with its signs; for words that occur together, use the column near"
	case looksSpaced.MatchString(text):
		return "it matches only in this order, with a gap; for words that occur together, use the column near"
	}
	return ""
}

// commonFrequency is about four in a million words.
const commonFrequency = 1.0 / (1 << 18)

var shortCode = regexp.MustCompile(`^(?:[[:alpha:]]{1,2}|\d{1,3})$`)

func isCommon(text string) bool {
	return dfa.Frequency(text) >= commonFrequency || dfa.IsEnglish(text) || len(text) <= 3 && shortCode.MatchString(text)
}
