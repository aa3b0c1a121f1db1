package rulebook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Kind says what a list holds.
type Kind string

// The kinds of list.
const (
	Words          Kind = "words"
	Allow          Kind = "allow"
	Pictures       Kind = "pictures"
	BlockedDomains Kind = "blocked-domains"
	AllowedDomains Kind = "allowed-domains"
)

// Kinds lists them all, in the order that a book has.
var Kinds = []Kind{Words, Allow, Pictures, BlockedDomains, AllowedDomains}

const maxNameLength = 255

// A List is a named set of entries.
type List struct {
	Kind    Kind    `json:"kind" enum:"words,allow,pictures,blocked-domains,allowed-domains"`
	Name    string  `json:"name"`
	Size    int     `json:"size" required:"false"`
	Digest  string  `json:"digest,omitempty"`  // of the entries; set by whoever stores the list, and cleared by a change
	Entries []Entry `json:"entries,omitempty"` // in order of text
}

func compareLists(a, b List) int {
	return cmp.Or(slices.Index(Kinds, a.Kind)-slices.Index(Kinds, b.Kind), strings.Compare(a.Name, b.Name))
}

// Equal reports whether two lists have the same entries.
func (l List) Equal(other List) bool {
	return l.Digest != "" && l.Digest == other.Digest || slices.EqualFunc(l.Entries, other.Entries, Entry.equal)
}

// Add returns l with the entries, which replace those that they are the same as.
// One that is given twice counts once, at its higher score.
func (l List) Add(entries ...Entry) (List, error) { return l.adopt(slices.Clone(entries)) }

// adopt is Add for entries that nobody else holds.
func (l List) adopt(entries []Entry) (List, error) {
	entries, err := l.tidy(entries)
	if err != nil {
		return List{}, err
	}
	if len(l.Entries) == 0 {
		return List{Kind: l.Kind, Name: l.Name, Size: len(entries), Entries: entries}, nil
	}
	return l.patch(entries, nil), nil
}

// Remove returns l without the entries. It is an error if l lacks one.
func (l List) Remove(entries ...Entry) (List, error) {
	entries, err := l.tidy(slices.Clone(entries))
	if err != nil {
		return List{}, err
	}
	for _, e := range entries {
		if _, ok := slices.BinarySearchFunc(l.Entries, e, compareEntries); !ok {
			return List{}, fmt.Errorf("the list %q has no entry %.60q of that category and mode", l.Name, e.Text)
		}
	}
	return l.patch(nil, entries), nil
}

// Search returns up to limit of the entries that contain query in any letter
// case, after skipping offset of them, and says how many there are in all.
func (l List) Search(query string, offset, limit int) (found []Entry, total int) {
	query, found = strings.ToLower(strings.TrimSpace(query)), []Entry{}
	caseless := !strings.ContainsFunc(query, func(r rune) bool { return unicode.SimpleFold(r) != r })
	has := func(field string, isLower bool) bool {
		if !caseless && !isLower && field != "" {
			field = strings.ToLower(field)
		}
		return strings.Contains(field, query)
	}
	var category string // most entries have that of the one before
	var inCategory bool
	for i := range l.Entries {
		e := &l.Entries[i]
		if e.Category != category {
			category, inCategory = e.Category, has(e.Category, false)
		}
		if inCategory || has(e.Text, l.Kind == Pictures) || has(e.Near, false) || has(e.Unless, false) || has(e.Label, false) {
			if total++; total > offset && len(found) < limit {
				found = append(found, *e)
			}
		}
	}
	return found, total
}

// tidy checks and sorts, in place, entries that are meant for l.
func (l *List) tidy(entries []Entry) ([]Entry, error) {
	if !slices.Contains(Kinds, l.Kind) {
		return nil, fmt.Errorf("%.40q is no kind of list; the kinds are %v", l.Kind, Kinds)
	}
	if strings.Trim(l.Name, ". ") == "" || len(l.Name) > maxNameLength || !utf8.ValidString(l.Name) ||
		strings.ContainsFunc(l.Name, func(r rune) bool { return r == '/' || unicode.IsControl(r) }) {
		return nil, fmt.Errorf("%.60q cannot name a list: give up to %d bytes on one line, without a slash", l.Name, maxNameLength)
	}
	for i := range entries {
		e := &entries[i]
		switch err := e.tidy(l); {
		case err != nil && e.file != "":
			return nil, fmt.Errorf("%s: line %d: %w", e.file, e.line, err)
		case err != nil:
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	sortEntries(entries)
	packTexts(entries)
	return slices.CompactFunc(entries, func(a, b Entry) bool { return compareEntries(a, b) == 0 }), nil
}

// patch takes entries that are sorted.
func (l List) patch(put, remove []Entry) List {
	entries := make([]Entry, 0, len(l.Entries)+len(put))
	align(l.Entries, put, func(old, given *Entry) {
		e := cmp.Or(given, old)
		if _, removed := slices.BinarySearchFunc(remove, *e, compareEntries); !removed {
			entries = append(entries, *e)
		}
	})
	return List{Kind: l.Kind, Name: l.Name, Size: len(entries), Entries: entries}
}

// align visits the entries of two sorted lists in pairs, with nil for one that a list lacks.
func align(a, b []Entry, visit func(a, b *Entry)) {
	for len(a) > 0 || len(b) > 0 {
		order := len(b) - len(a) // once either has ended
		if len(a) > 0 && len(b) > 0 {
			order = compareEntries(a[0], b[0])
		}
		var left, right *Entry
		if order <= 0 {
			left, a = &a[0], a[1:]
		}
		if order >= 0 {
			right, b = &b[0], b[1:]
		}
		visit(left, right)
	}
}
