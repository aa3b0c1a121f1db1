package markup

// The HTML parser keeps no positions, and its tokenizer does not know which
// tags take effect: a stray </p> parts two characters, and a stray </div> does
// not. So the parser gets a skeleton of the source, with bare tags, and with
// <wbr run=N/> for each run of text. The tree then says where each run is shown.
// A tidy skeleton needs no parser: see tidyTree.

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

type skeleton struct {
	source    string
	html      []byte
	tidy      tidyTree
	runs      []run
	textBytes int  // in all the runs
	styled    bool // some element is hidden or inline

	formatting map[atom.Atom]bool // the formatting elements that have had a mark
}

// A run is the text between two tags.
type run struct {
	Span
	text  string
	shown bool
}

// An attribute is one of an element.
type attribute struct {
	element atom.Atom
	html.Attribute
	tag Span
}

func newSkeleton(source string, limit int, visit func(attribute)) *skeleton {
	room := 1 + min(strings.Count(source, "<"), limit) // a guess at the runs, and at the nodes
	s := &skeleton{
		source: source, formatting: map[atom.Atom]bool{},
		html: make([]byte, 0, 16*room), runs: make([]run, 0, room), tidy: tidyTree{nodes: make([]node, 0, room)},
	}
	tokens := html.NewTokenizer(strings.NewReader(source))
	var at Span
	var inCode bool
	for tags, kind := 0, tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		at = Span{at.End, at.End + len(tokens.Raw())}
		switch kind {
		case html.TextToken:
			s.addRun(at, tokens, inCode)
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			token := tokens.Token()
			if tags++; tags*max(len(s.formatting), 1) > 2*limit {
				panic(pastLimit("it has too many elements"))
			}
			inCode = s.tag(token) && token.Type != html.EndTagToken
			if token.DataAtom == atom.Noscript {
				tokens.NextIsNotRawText()
			}
			for _, a := range token.Attr {
				if a.Val != "" {
					visit(attribute{token.DataAtom, a, at})
				}
			}
		}
	}
	return s
}

func (s *skeleton) addRun(at Span, tokens *html.Tokenizer, inCode bool) {
	if !inCode {
		s.html = append(strconv.AppendInt(append(s.html, `<wbr run="`...), int64(len(s.runs)), 10), `"/>`...)
		s.tidy.add(node{element: atom.Wbr, mark: markRun, run: int32(len(s.runs))})
	}
	text := s.source[at.Start:at.End]
	if strings.Contains(text, "&") || strings.Contains(text, "\r") || strings.Contains(text, "\x00") { // or else it needs no copy
		text = strings.ReplaceAll(string(tokens.Text()), "\x00", "")
	}
	s.runs, s.textBytes = append(s.runs, run{Span: at, text: text}), s.textBytes+len(text)
}

// tag adds a tag, and reports whether its element holds text that is no part of the page.
func (s *skeleton) tag(t html.Token) (isCode bool) {
	mark := markOf(t)
	switch t.DataAtom {
	case atom.Script, atom.Style, atom.Title, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	case atom.Textarea, atom.Xmp, atom.Plaintext, atom.Listing: // in these the parser would take a run's tag for text
		t.Data, t.DataAtom = "pre", atom.Pre
	case atom.Select, atom.Frameset:
		return false
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		// The parser copies these into each paragraph until they are closed, and only their marks matter.
		if mark == 0 && !s.formatting[t.DataAtom] {
			return false
		}
		s.formatting[t.DataAtom] = true
	}
	if t.Type == html.EndTagToken {
		s.html = append(append(append(s.html, "</"...), t.Data...), '>')
		s.tidy.end(t.DataAtom)
		return false
	}
	s.styled = s.styled || mark == markHidden || mark == markInline
	s.tidy.start(node{element: t.DataAtom, mark: mark}, t.Type == html.SelfClosingTagToken)
	s.html = append(append(s.html, '<'), t.Data...)
	s.html = append(append(s.html, ' '), markNames[mark]...)
	if t.Type == html.SelfClosingTagToken {
		s.html = append(s.html, '/')
	}
	s.html = append(s.html, '>')
	return false
}

var (
	hidingStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|color\s*:\s*transparent|` +
		`(font-size|opacity|width|height)\s*:\s*(0*\.)?0+([a-z%]*\s*(;|!|$))|(left|top|indent)\s*:\s*-\d{3}`)
	inlineStyle = regexp.MustCompile(`(?i)display\s*:\s*(inline|contents)|float\s*:\s*left`)
)

func markOf(t html.Token) (mark mark) {
	switch t.DataAtom {
	case atom.Noscript, atom.Template:
		return markUnseen
	case atom.Rt, atom.Rp, atom.Object, atom.Video, atom.Audio, atom.Canvas, atom.Datalist, atom.Dialog, atom.Desc:
		return markHidden
	}
	for _, a := range t.Attr {
		switch {
		case a.Key == "hidden" || a.Key == "style" && hidingStyle.MatchString(a.Val):
			return markHidden
		case a.Key == "style" && inlineStyle.MatchString(a.Val):
			mark = markInline
		}
	}
	return mark
}

// place finds the value, since the tokenizer does not say where it is.
func (a attribute) place(source string) Span {
	raw := source[:a.tag.End]
	past := func(i int, set string) int { return len(raw) - len(strings.TrimLeft(raw[i:], set)) }
	until := func(i int, set string) int {
		if n := strings.IndexAny(raw[i:], set); n >= 0 {
			return i + n
		}
		return len(raw)
	}
	const space = " \t\n\r\f"
	for i := until(a.tag.Start, space+"/>"); ; {
		if i = past(i, space+"/"); i >= len(raw)-1 {
			return a.tag
		}
		end := until(i+1, space+"/=>")
		key := strings.ToLower(raw[i:end])
		if i = past(end, space); i == len(raw) || raw[i] != '=' {
			continue
		}
		i = past(i+1, space)
		var value Span
		if i < len(raw) && (raw[i] == '"' || raw[i] == '\'') {
			value = Span{i + 1, until(i+1, raw[i:i+1])}
		} else {
			value = Span{i, until(i, space+">")}
		}
		if key == a.Key {
			return value
		}
		i = min(value.End+1, len(raw))
	}
}
