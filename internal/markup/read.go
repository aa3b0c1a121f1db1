package markup

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html/atom"
)

// A Reading is all that markup can put before a reader.
type Reading struct {
	Shown  Text // the text, with that of hidden elements
	Styled Text // the text without them; empty if there are none
	Links  Text // targets, percent-decoded, one a line
	Labels Text // alt texts, tooltips and the like, one a line
	Code   Text // scripts, styles, the page's title, and the addresses of what it loads

	Embedded []Embedded
}

// An Embedded is a file written out in the markup: a data: address, or a frame's srcdoc.
type Embedded struct {
	Span
	Data   []byte // nil if it cannot be decoded
	Markup bool   // HTML or SVG, and otherwise a picture
}

// ReadHTML reads a fragment or a whole page.
func ReadHTML(source string) (_ *Reading, err error) {
	defer recoverLimit(&err)
	return read(source, scaleOf(source), nil)
}

// ReadMarkdown reads Markdown as [Markdown] renders it, with the HTML inside it.
func ReadMarkdown(source string) (_ *Reading, err error) {
	defer recoverLimit(&err)
	scale := scaleOf(source)
	rendered, err := renderMarkdown(source, scale)
	if err != nil {
		return nil, err
	}
	return read(string(rendered.text), scale, rendered)
}

func read(source string, scale int, outer *Text) (*Reading, error) {
	r := new(Reading)
	s := newSkeleton(source, scale*maxElements, func(a attribute) { r.attribute(source, a) })
	tree, err := s.tree()
	if err != nil {
		return nil, err
	}
	r.Shown = Text{text: make([]byte, 0, s.textBytes+len(tree)), pieces: make([]piece, 0, len(s.runs))}
	layout{&r.Shown, s, false}.write(tree, false)
	if s.styled {
		layout{&r.Styled, s, true}.write(tree, false)
	}
	r.Code.breakLine()
	for i, run := range s.runs {
		if run.shown {
			continue
		}
		if i > 0 && (s.runs[i-1].shown || closesBlock(source[s.runs[i-1].End:run.Start])) {
			r.Code.breakLine()
		}
		start := len(r.Code.text)
		r.Code.flow(run.text)
		r.Code.align(start, len(r.Code.text), source, run.Span)
	}
	if outer != nil {
		r.Shown.outer, r.Styled.outer, r.Links.outer, r.Labels.outer, r.Code.outer = outer, outer, outer, outer, outer
		for i, e := range r.Embedded {
			r.Embedded[i].Span = outer.Locate(e.Start, e.End)
		}
	}
	return r, nil
}

// closesBlock tells the tags between two scripts from those inside a word of a <noscript>.
var closesBlock = regexp.MustCompile(`(?i)</(script|style|title|iframe|no\w+|template|p|div|li|td|h\d)\b|<br`).MatchString

func (r *Reading) attribute(source string, a attribute) {
	switch a.Key {
	case "alt", "title", "placeholder", "label", "aria-label":
		r.Labels.addLine(a.Val, source, a.place(source))
	case "value":
		if a.element == atom.Input {
			r.Labels.addLine(a.Val, source, a.place(source))
		}
	case "srcdoc":
		r.Embedded = append(r.Embedded, Embedded{a.place(source), []byte(a.Val), true})
	case "style", "srcset", "content":
		at := a.place(source)
		r.Code.addLine(dataAddress.ReplaceAllStringFunc(a.Val, func(address string) string {
			r.embed(address, at)
			return ""
		}), source, at)
	case "href", "xlink:href", "action", "formaction", "src", "poster", "background", "data":
		address, at := strings.TrimSpace(lineEnds.Replace(a.Val)), a.place(source)
		switch {
		case r.embed(address, at):
		case a.element == atom.A || a.element == atom.Area || strings.HasSuffix(a.Key, "action"):
			r.Links.addLine(unescapeLink(address), source, at)
		default:
			r.Code.addLine(unescapeLink(address), source, at)
		}
	}
}

var (
	lineEnds    = strings.NewReplacer("\t", "", "\n", "", "\r", "") // which a browser takes out of an address
	dataAddress = regexp.MustCompile(`(?i)data:[\w/+.;=-]*(;base64,[\w+/=%]*|,[^")]*)`)
)

// embed keeps the file in a data: address, and reports whether it was one.
func (r *Reading) embed(address string, at Span) bool {
	head, content, ok := strings.Cut(address, ",")
	if head = strings.ToLower(head); !ok || !strings.HasPrefix(head, "data:") {
		return false
	}
	if content == "" || strings.Contains(head, "font") {
		return true
	}
	data := []byte(unescape(content))
	if strings.HasSuffix(strings.TrimSpace(head), "base64") {
		var err error
		if data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(string(data)), ""), "=")); err != nil {
			data = nil
		}
	}
	isText := strings.Contains(head, "text/") || strings.Contains(head, "xml") || strings.Contains(head, "script") || strings.Contains(head, "json")
	r.Embedded = append(r.Embedded, Embedded{at, data, isText})
	return true
}

// unescapeLink decodes a link as an address bar does. What would end its host
// stays escaped, or good.com%2F@evil.com would seem to lead to good.com.
func unescapeLink(link string) string {
	if scheme, rest, ok := strings.Cut(link, "//"); ok {
		if at := strings.LastIndexByte(rest[:strings.IndexAny(rest+"/", `/?#\`)], '@'); at >= 0 {
			return scheme + "//" + rest[:at] + strings.ToValidUTF8(unescape(rest[at:]), "\ufffd")
		}
	}
	return strings.ToValidUTF8(unescape(link), "\ufffd")
}

// unescape decodes percent escapes, and leaves bad ones alone.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	pieces := strings.Split(s, "%")
	for i := 1; i < len(pieces); i++ {
		pieces[i] = "%" + pieces[i]
		if plain, err := url.PathUnescape(pieces[i]); err == nil {
			pieces[i] = plain
		}
	}
	return strings.Join(pieces, "")
}
