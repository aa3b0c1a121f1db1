package pipeline

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	excerptBefore = 90 // bytes, as is the next
	excerptAfter  = 240
)

// An Excerpt is a word as it was written, between its neighbours. Without a
// word, After is the beginning of the body.
type Excerpt struct {
	Before string `json:"before"`
	Word   string `json:"word"`
	After  string `json:"after"`
}

// excerptOf also takes a text that has been erased since the spot was found.
func excerptOf(text string, at spot) Excerpt {
	start, end := min(at.Start, len(text)), min(at.End, len(text))
	e := Excerpt{
		Before: strings.ToValidUTF8(text[max(start-excerptBefore, 0):start], ""),
		Word:   clip(text[start:end], excerptAfter),
		After:  clip(text[end:], excerptAfter),
	}
	if start > excerptBefore {
		e.Before = "…" + e.Before
	}
	if len(text)-end > excerptAfter {
		e.After += "…"
	}
	return e
}

// Excerpt returns a line of text from around a byte of a part, as a finding names them.
func (c *Content) Excerpt(part string, at int) string {
	const lead, length = 45, 180 // bytes
	text := c.Body
	switch {
	case part == "title":
		text = c.Title
	case part == "author":
		text = c.Author
	case !slices.Contains([]string{"body", "links", "alt", "markup"}, part):
		text, at = cmp.Or(c.Title, c.Body), 0
	}
	from := min(max(at-lead, 0), len(text))
	for from > 0 && from < len(text) && !utf8.RuneStart(text[from]) {
		from--
	}
	line := strings.Join(strings.Fields(clip(text[from:], length)), " ")
	if from > 0 {
		line = "…" + line
	}
	if len(text)-from > length {
		line += "…"
	}
	return line
}
