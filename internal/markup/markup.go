// Package markup reads HTML and Markdown for the audit, with the source of each
// character, and turns them into safe HTML for a page.
package markup

import (
	"regexp"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"golang.org/x/net/html"
)

// A File is an uploaded picture or video, as a page links to it.
type File struct {
	URL   string
	Video bool
}

// Files are what a body may show, by the source that names them there.
type Files map[string]File

// A Document is a rendered body.
type Document struct {
	HTML   string          // balanced, and without script, styles or foreign media
	Text   string          // what the reader sees of HTML
	Placed map[string]bool // the Files that HTML shows

	Foreign []string // sources of embedded media that are not among the Files
}

var paragraphBreak = regexp.MustCompile(`\n\s*\n`)

// wideSpaces keeps a browser from closing up a gap, and with it a word that
// the audit saw in pieces.
var wideSpaces = strings.NewReplacer("  ", "\u00a0 ", "\t", "\u00a0\u00a0\u00a0 ", "\f", "\u00a0")

// Line returns text as a browser shows it in a heading.
func Line(text string) string {
	var t Text
	t.flow(text)
	return string(t.text)
}

// TextHTML makes paragraphs of plain text.
func TextHTML(text string) string {
	var b strings.Builder
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	for _, paragraph := range paragraphBreak.Split(text, -1) {
		if paragraph = strings.Trim(paragraph, "\n"); paragraph != "" {
			b.WriteString("<p>" + strings.ReplaceAll(html.EscapeString(wideSpaces.Replace(paragraph)), "\n", "<br>\n") + "</p>\n")
		}
	}
	return b.String()
}

// Markdown renders GitHub's Markdown. HTML inside it is treated as by [HTML].
func Markdown(source string, files Files) (_ Document, err error) {
	defer recoverLimit(&err)
	unsafe, err := renderMarkdown(source, 1)
	if err != nil {
		return Document{}, err
	}
	return HTML(string(unsafe.text), files)
}

// HTML sanitises a fragment or a whole page.
func HTML(source string, files Files) (_ Document, err error) {
	defer recoverLimit(&err)
	doc := Document{Placed: map[string]bool{}, Foreign: foreignMedia(source, files)}
	body, err := parseBody(sanitiser.Sanitize(source))
	if err != nil {
		return Document{}, err
	}
	doc.placeMedia(body, files)
	var shown Text
	s := new(skeleton)
	layout{Text: &shown, skeleton: s}.write(s.flatten(nil, body), false)
	doc.Text = strings.TrimSpace(shown.String())

	out := boundedOutput{scale: 1}
	for n := range body.ChildNodes() {
		if err := html.Render(&out, n); err != nil {
			return Document{}, err
		}
	}
	doc.HTML = string(out.text)
	return doc, nil
}

// The sanitiser allows nothing that hides or reorders text, such as style,
// class, hidden, dir or ruby: those would part what is seen from what is audited.
var sanitiser = func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements(pageBlocks...)
	p.AllowElements(strings.Fields("th td b strong i em u s del ins mark code kbd sub sup small cite abbr")...)
	p.AllowAttrs("href", "title").OnElements("a")
	p.AllowAttrs("src", "alt", "title").OnElements("img")
	p.AllowAttrs("src").OnElements("video")
	p.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	p.AllowAttrs("colspan", "rowspan").Matching(bluemonday.Integer).OnElements("th", "td")
	p.AllowAttrs("align").Matching(bluemonday.CellAlign).OnElements("th", "td")
	p.AllowURLSchemes("http", "https", "mailto", "media")
	p.AllowRelativeURLs(true)
	p.RequireNoFollowOnLinks(true)
	return p
}()
