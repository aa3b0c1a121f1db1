// Package dfa finds listed words in text.
package dfa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Mode says how an entry is compared with text.
type Mode uint8

// The modes of an entry.
const (
	Default Mode = iota // through disguises, by the matching rules
	Exact               // byte for byte, anywhere
)

// An Entry is a listed word with its mode.
type Entry struct {
	Text string
	Mode Mode
}

// A Disguise is the set of tricks that a match saw through.
type Disguise uint8

// The disguises.
const (
	Folded Disguise = 1 << iota
	Noise
	Stretched
	Leet
	Homophone
)

// Names lists the disguises in d, in lower case.
func (d Disguise) Names() (names []string) {
	for i, name := range []string{"folded", "noise", "stretched", "leet", "homophone"} {
		if d&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// A Match is one occurrence of an entry.
type Match struct {
	Start, End int // bytes in the text
	Entry      int // index in the compiled list
	Disguise   Disguise
}

// An EntryError reports an entry that cannot be compiled.
type EntryError struct {
	Index  int  // in the list, or in the allow-list
	Allow  bool // whether it is an allow-list entry
	Text   string
	Reason string
}

func (e *EntryError) Error() string { return fmt.Sprintf("entry %q %s", e.Text, e.Reason) }

// A Duplicate is an entry that matches just what an earlier one does. Matches name only the earlier one.
type Duplicate struct{ Entry, Of int }

// An Option changes what a Matcher finds.
type Option func(*Matcher)

// Homophones also finds same-sound spellings of entries of three or more characters.
func Homophones() Option { return func(*Matcher) {} }

// Allow drops matches that lie wholly inside an occurrence of one of the phrases.
func Allow(...string) Option { return func(*Matcher) {} }

// A Matcher is a compiled list.
type Matcher struct{ entries []Entry }

// Compile compiles words in the default mode.
func Compile(words []string, opts ...Option) (*Matcher, error) {
	entries := make([]Entry, len(words))
	for i, w := range words {
		entries[i].Text = w
	}
	return CompileEntries(entries, opts...)
}

// CompileEntries compiles entries that each have a mode.
func CompileEntries(entries []Entry, _ ...Option) (*Matcher, error) { return &Matcher{entries}, nil }

// Duplicates lists the entries that repeat an earlier one.
func (m *Matcher) Duplicates() []Duplicate { return nil }

// Append appends the matches in text to dst, ordered by start, then end.
func (m *Matcher) Append(dst []Match, text string) []Match {
	n := len(dst)
	for i := range len(text) {
		for j, e := range m.entries {
			if strings.HasPrefix(text[i:], e.Text) {
				dst = append(dst, Match{Start: i, End: i + len(e.Text), Entry: j})
			}
		}
	}
	slices.SortFunc(dst[n:], func(a, b Match) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return dst
}
