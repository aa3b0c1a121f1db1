package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	snippetLead   = 30 // characters before the first match
	snippetLength = 160
)

// A Part is a piece of plain text, never markup. Join the parts to get the
// passage, and escape each as you would any text of a user's.
type Part struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

type span struct{ start, end int }

// A marker finds a query's phrases in the fields of one article.
type marker struct {
	query    query
	endingIn map[string][][]string // the terms of each phrase, by its last
	longest  int
	found    map[phrase]bool
}

func newMarker(q query) *marker {
	m := &marker{query: q, endingIn: map[string][][]string{}, found: map[phrase]bool{}}
	for _, p := range slices.Concat(q...) {
		words := strings.Split(string(p), " ")
		last := words[len(words)-1]
		m.endingIn[last] = append(m.endingIn[last], words)
		m.longest = max(m.longest, len(words))
	}
	return m
}

// mark returns the places of the phrases in text, in order and without overlaps.
func (m *marker) mark(text string) []span {
	var spans []span
	recent := make([]term, m.longest) // a ring
	n := 0
	for t := range terms(text) {
		slot := &recent[n%len(recent)]
		slot.text, slot.start = append(slot.text[:0], t.text...), t.start
		n++
	phrases:
		for _, words := range m.endingIn[string(t.text)] {
			first := n - len(words)
			for i, word := range words {
				if first < 0 || string(recent[(first+i)%len(recent)].text) != word {
					continue phrases
				}
			}
			m.found[phrase(strings.Join(words, " "))] = true
			next := span{recent[first%len(recent)].start, t.end}
			for len(spans) > 0 && spans[len(spans)-1].end >= next.start {
				next.start = min(next.start, spans[len(spans)-1].start)
				spans = spans[:len(spans)-1]
			}
			spans = append(spans, next)
		}
	}
	return spans
}

// satisfied reports whether the texts marked so far match the query.
func (m *marker) satisfied() bool {
	for _, clause := range m.query {
		if !slices.ContainsFunc(clause, func(p phrase) bool { return m.found[p] }) {
			return false
		}
	}
	return true
}

// cut divides the window of text at the marks.
func cut(text string, marks []span, window span) []Part {
	parts := []Part{}
	at := window.start
	add := func(end int, match bool) {
		if end = min(end, window.end); end > at {
			parts = append(parts, Part{strings.Clone(text[at:end]), match}) // lets go of a long article
			at = end
		}
	}
	for _, mark := range marks {
		add(mark.start, false)
		add(mark.end, true)
	}
	add(window.end, false)
	return parts
}

// snippet returns the passage around the first of the longest marks, or the opening.
func snippet(text string, marks []span) []Part {
	var window span
	if len(marks) > 0 {
		window.start = slices.MaxFunc(marks, func(a, b span) int { return cmp.Compare(a.end-a.start, b.end-b.start) }).start
	}
	for range snippetLead {
		_, size := utf8.DecodeLastRuneInString(text[:window.start])
		window.start -= size
	}
	window.end = window.start
	for range snippetLength {
		_, size := utf8.DecodeRuneInString(text[window.end:])
		window.end += size
	}
	parts := cut(text, marks, window)
	if window.start > 0 {
		parts = slices.Insert(parts, 0, Part{Text: "…"})
	}
	if window.end < len(text) {
		parts = append(parts, Part{Text: "…"})
	}
	return parts
}
