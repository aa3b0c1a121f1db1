// Package markup turns a body into safe HTML, and into the text that a reader
// of that HTML sees. Both come from one tree, so they cannot disagree.
package markup

import (
	"bufio"
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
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
	Text   string          // what the reader sees
	Links  []string        // targets, unescaped
	Labels []string        // alt texts and tooltips
	Placed map[string]bool // the Files that HTML shows

	Foreign []string // sources of embedded media that are not among the Files
	Dropped []string // text of the elements that were removed whole, such as scripts
}

var paragraphBreak = regexp.MustCompile(`\n\s*\n`)

// wideSpaces keeps a browser from closing up a gap, and with it a word that
// the audit saw in pieces.
var wideSpaces = strings.NewReplacer("  ", "\u00a0 ", "\t", "\u00a0\u00a0\u00a0 ", "\f", "\u00a0")

// Line returns text as a browser shows it in a heading.
func Line(text string) string {
	var r reader
	r.flow(text)
	return string(r.text)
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
	var unsafe boundedOutput
	if err := markdown.Convert([]byte(strings.TrimPrefix(source, "\ufeff")), &unsafe); err != nil {
		return Document{}, err
	}
	return HTML(string(unsafe.html), files)
}

// HTML sanitises a fragment or a whole page.
func HTML(source string, files Files) (_ Document, err error) {
	defer recoverLimit(&err)
	r := reader{files: files, Document: Document{Placed: map[string]bool{}}}
	r.skim(source)
	body := &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div}
	nodes, err := html.ParseFragment(strings.NewReader(sanitiser.Sanitize(source)), body)
	if err != nil {
		return Document{}, fmt.Errorf("the body cannot be rendered: %w", err)
	}
	for _, n := range nodes {
		body.AppendChild(n)
	}
	r.children(body, false)
	r.Text = string(bytes.TrimSpace(r.text))

	var out boundedOutput
	buffered := bufio.NewWriter(&out) // or Render would make one for each node
	for n := range body.ChildNodes() {
		if err := html.Render(buffered, n); err != nil {
			return Document{}, err
		}
	}
	if err := buffered.Flush(); err != nil {
		return Document{}, err
	}
	r.HTML = string(out.html)
	for i, link := range r.Links { // only now is their total length known to be bounded
		r.Links[i] = unescape(link)
	}
	return r.Document, nil
}

// blocks begin a new line for the reader.
var blocks = strings.Fields(`p div br hr h1 h2 h3 h4 h5 h6 blockquote pre ul ol li dl dt dd
	table caption thead tbody tfoot tr figure figcaption section article header footer aside`)

// The sanitiser allows nothing that hides or reorders text, such as style,
// class, hidden, dir or ruby: those would part what is seen from what is audited.
var sanitiser = func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements(blocks...)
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
