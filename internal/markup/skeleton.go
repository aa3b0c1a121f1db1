package markup

// The HTML parser keeps no positions, and its tokenizer does not know which
// tags take effect: a stray </p> parts two characters, and a stray </div> does
// not. So the parser gets a skeleton of the source, with bare tags, and with
// <wbr run=N/> for each run of text. The tree then says where each run is shown.

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The only attributes in a skeleton.
const (
	markRun    = "run"
	markUnseen = "unseen" // never shown as part of the text
	markHidden = "hidden" // shown once a sanitiser has removed what hides it
	markInline = "inline" // a block that its style keeps in the line
)

type skeleton struct {
	source string
	html   strings.Builder
	runs   []run
	styled bool // some element is hidden or inline

	formatting map[atom.Atom]bool // the formatting elements that have had a mark
}

// A run is the text between two tags.
type run struct {
	Span
	text  string
	shown bool
}

// An attribute is one of an element, with the place of its value.
type attribute struct {
	element atom.Atom
	html.Attribute
	Span
}

func newSkeleton(source string, limit int, visit func(attribute)) *skeleton {
	s := &skeleton{source: source, formatting: map[atom.Atom]bool{}}
	tokens := html.NewTokenizer(strings.NewReader(source))
	var at Span
	var inCode bool
	for tags := 0; tokens.Next() != html.ErrorToken; {
		at = Span{at.End, at.End + len(tokens.Raw())}
		switch token := tokens.Token(); token.Type {
		case html.TextToken:
			if !inCode {
				s.html.WriteString("<wbr " + markRun + `="` + strconv.Itoa(len(s.runs)) + `"/>`)
			}
			s.runs = append(s.runs, run{Span: at, text: strings.ReplaceAll(token.Data, "\x00", "")})
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			if tags++; tags*max(len(s.formatting), 1) > 2*limit {
				panic(pastLimit("it has too many elements"))
			}
			inCode = s.tag(token) && token.Type != html.EndTagToken
			if token.DataAtom == atom.Noscript {
				tokens.NextIsNotRawText()
			}
			s.attributes(token, at, visit)
		}
	}
	return s
}

// tag adds a tag, and reports whether its element holds text that is no part of the page.
func (s *skeleton) tag(t html.Token) (isCode bool) {
	mark := markOf(t)
	switch t.DataAtom {
	case atom.Script, atom.Style, atom.Title, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	case atom.Textarea, atom.Xmp, atom.Plaintext, atom.Listing: // in these the parser would take a run's tag for text
		t.Data = "pre"
	case atom.Select, atom.Frameset:
		return false
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		// The parser copies these into each paragraph until they are closed, and only their marks matter.
		if mark == "" && !s.formatting[t.DataAtom] {
			return false
		}
		s.formatting[t.DataAtom] = true
	}
	if t.Type == html.EndTagToken {
		s.html.WriteString("</" + t.Data + ">")
		return false
	}
	s.styled = s.styled || mark == markHidden || mark == markInline
	s.html.WriteString("<" + t.Data + " " + mark)
	if t.Type == html.SelfClosingTagToken {
		s.html.WriteByte('/')
	}
	s.html.WriteByte('>')
	return false
}

var (
	hidingStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|color\s*:\s*transparent|` +
		`(font-size|opacity|width|height)\s*:\s*(0*\.)?0+([a-z%]*\s*(;|!|$))|(left|top|indent)\s*:\s*-\d{3}`)
	inlineStyle = regexp.MustCompile(`(?i)display\s*:\s*(inline|contents)|float\s*:\s*left`)
)

func markOf(t html.Token) (mark string) {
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

// attributes visits those of a tag. The tokenizer does not say where they are.
func (s *skeleton) attributes(t html.Token, tag Span, visit func(attribute)) {
	if len(t.Attr) == 0 {
		return
	}
	places := map[string]Span{}
	raw := s.source[:tag.End]
	past := func(i int, set string) int { return len(raw) - len(strings.TrimLeft(raw[i:], set)) }
	until := func(i int, set string) int {
		if n := strings.IndexAny(raw[i:], set); n >= 0 {
			return i + n
		}
		return len(raw)
	}
	const space = " \t\n\r\f"
	for i := until(tag.Start, space+"/>"); ; {
		if i = past(i, space+"/"); i >= len(raw)-1 {
			break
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
		if _, repeated := places[key]; !repeated {
			places[key] = value
		}
		i = min(value.End+1, len(raw))
	}
	for _, a := range t.Attr {
		place, ok := places[a.Key]
		if !ok {
			place = tag
		}
		if a.Val != "" {
			visit(attribute{t.DataAtom, a, place})
		}
	}
}
