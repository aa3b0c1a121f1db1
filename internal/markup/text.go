package markup

import (
	"bytes"
	"html"
	"sort"
	"strings"
)

// A Span is a range of bytes in the source.
type Span struct{ Start, End int }

// A Text is something that markup says, and knows where it says it.
type Text struct {
	text   []byte
	pieces []piece // in order in the text
	outer  *Text   // if not nil, the pieces point into it, and it into the source
}

// A piece is a stretch of a Text. It stands for its source byte for byte if they
// are equally long, and otherwise as a whole.
type piece struct {
	start, end int
	source     Span
}

func (t *Text) String() string { return string(bytes.TrimRight(t.text, " \n")) }

// Locate returns the source of the bytes from start to end.
func (t *Text) Locate(start, end int) Span {
	first := sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].end > start })
	last := sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].start >= end }) - 1
	if first > last {
		return Span{}
	}
	a, b := t.pieces[first].cut(start, end), t.pieces[last].cut(start, end)
	s := Span{min(a.Start, b.Start), max(a.End, b.End)} // a table can show text out of order
	if t.outer != nil {
		return t.outer.Locate(s.Start, s.End)
	}
	return s
}

func (p piece) cut(start, end int) Span {
	if !p.literal() {
		return p.source
	}
	return Span{p.source.Start + max(start-p.start, 0), p.source.End - max(p.end-end, 0)}
}

func (p piece) literal() bool { return p.end-p.start == p.source.End-p.source.Start }

func (t *Text) note(p piece) {
	if n := len(t.pieces); n > 0 {
		if last := &t.pieces[n-1]; last.end == p.start && last.source.End == p.source.Start && last.literal() && p.literal() {
			last.end, last.source.End = p.end, p.source.End
			return
		}
	}
	t.pieces = append(t.pieces, p)
}

// align notes that the text from start to end was made of source[from.Start:from.End]
// by leaving things out, and by adding or resolving escapes. Only the parsers
// say what the text is, so a mistake here can widen a span but hide nothing.
func (t *Text) align(start, end int, source string, from Span) {
	raw := source[from.Start:from.End]
	if raw != "" && raw == string(t.text[start:end]) {
		t.note(piece{start, end, from})
		return
	}
	text := string(t.text[start:end])
	for text != "" && raw != "" {
		n, m := step(text, raw)
		if n > 0 {
			t.note(piece{end - len(text), end - len(text) + n, Span{from.End - len(raw), from.End - len(raw) + m}})
		}
		text, raw = text[n:], raw[m:]
	}
	if text != "" {
		t.note(piece{end - len(text), end, from})
	}
}

// step returns the lengths of the starts of text and raw that stand for each other.
func step(text, raw string) (n, m int) {
	for n < len(text) && n < len(raw) && text[n] == raw[n] && !startsEscape(raw[n]) {
		n++
	}
	if n > 0 {
		return n, n
	}
	inText, n := escape(text)
	inRaw, m := escape(raw)
	switch {
	case inText == "&" && m > 0 && strings.HasPrefix(text[n:], raw[1:m]) && !strings.HasPrefix(raw, text[:n+m-1]): // an entity shown as code
		return n, 1
	case n > 0 && m > 0 && inText == inRaw:
		return n, m
	case m > 0 && strings.HasPrefix(text, inRaw):
		return len(inRaw), m
	case n > 0 && strings.HasPrefix(raw, inText):
		return n, len(inText)
	case text[0] == raw[0] || isSpace(text[0]) && isSpace(raw[0]):
		return 1, 1
	case m > 0 && isSpace(text[0]) && isSpace(inRaw[0]):
		return 1, m
	case isSpace(text[0]): // padding
		return 1, 0
	}
	return 0, max(m, 1)
}

func startsEscape(c byte) bool { return c == '&' || c == '%' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f' }

// escape resolves the entity or percent escape that s starts with. Without one, size is 0.
func escape(s string) (plain string, size int) {
	const longestEntity = 34
	switch {
	case len(s) < 2:
	case s[0] == '%' && len(s) >= 3:
		if plain = unescape(s[:3]); len(plain) == 1 {
			return plain, 3
		}
	case s[0] == '&':
		for size = 1; size < len(s) && size < longestEntity && (s[size]|0x20-'a' < 26 || s[size]-'0' < 10 || s[size] == '#'); {
			size++
		}
		if size < len(s) && s[size] == ';' {
			size++
		}
		if plain = html.UnescapeString(s[:size]); plain != s[:size] && plain != "" {
			return plain, size
		}
	}
	return "", 0
}

// flow adds text as a browser lays it out: a run of white space is one space.
func (t *Text) flow(text string) {
	word := 0
	for i := range len(text) {
		if text[i] > ' ' || !isSpace(text[i]) {
			continue
		}
		t.text, word = append(t.text, text[word:i]...), i+1
		if n := len(t.text); n > 0 && t.text[n-1] != ' ' && t.text[n-1] != '\n' {
			t.text = append(t.text, ' ')
		}
	}
	t.text = append(t.text, text[word:]...)
}

func (t *Text) breakLine() {
	switch n := len(t.text); {
	case n == 0 || t.text[n-1] == '\n':
	case t.text[n-1] == ' ':
		t.text[n-1] = '\n'
	default:
		t.text = append(t.text, '\n')
	}
}

// addLine adds text, which was made of a span of source, on a line of its own.
func (t *Text) addLine(text, source string, from Span) {
	t.breakLine()
	start := len(t.text)
	t.flow(text)
	t.align(start, len(t.text), source, from)
}
