package markup

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A reader collects what a body shows, and points its media at our files.
type reader struct {
	Document
	files Files
	text  []byte
}

// skim notes what the sanitiser is about to remove without trace.
func (r *reader) skim(source string) {
	tokens := html.NewTokenizer(strings.NewReader(source))
	dropping, elements := false, 0
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken {
			if elements++; elements > maxElements {
				panic(pastLimit("it has more than 50,000 elements"))
			}
		}
		switch token.DataAtom {
		case atom.Script, atom.Style, atom.Title, atom.Iframe, atom.Object, atom.Noscript, atom.Noembed, atom.Noframes, atom.Frameset:
			dropping = token.Type != html.EndTagToken
		}
		if dropping && token.Type == html.TextToken {
			r.Dropped = append(r.Dropped, token.Data)
		}
		for _, a := range token.Attr {
			if _, ours := r.files[strings.TrimSpace(a.Val)]; !ours && a.Val != "" && embeds(token.DataAtom, a) {
				r.Foreign = append(r.Foreign, a.Val)
			}
		}
	}
}

// embeds reports whether a browser would load something visible for an attribute.
func embeds(element atom.Atom, a html.Attribute) bool {
	switch a.Key {
	case "src", "srcset", "srcdoc", "poster", "background":
		return element != atom.Script
	case "data":
		return element == atom.Object
	case "href", "xlink:href":
		return element == atom.Image
	case "style":
		return strings.Contains(strings.ToLower(a.Val), "url(")
	}
	return false
}

func (r *reader) children(parent *html.Node, preformatted bool) {
	for _, n := range slices.Collect(parent.ChildNodes()) { // a copy, as media may be removed
		switch {
		case n.Type == html.ElementNode:
			r.element(n, preformatted)
		case preformatted:
			r.text = append(r.text, n.Data...)
		default:
			r.flow(n.Data)
		}
	}
}

func (r *reader) element(n *html.Node, preformatted bool) {
	for _, a := range n.Attr {
		switch a.Key {
		case "alt", "title":
			r.Labels = append(r.Labels, a.Val)
		case "href":
			r.Links = append(r.Links, a.Val)
		}
	}
	switch {
	case n.DataAtom == atom.Img || n.DataAtom == atom.Video:
		r.media(n)
	case n.DataAtom == atom.Td || n.DataAtom == atom.Th:
		r.flow(" ")
		r.children(n, preformatted)
	case slices.Contains(blocks, n.Data):
		r.breakLine()
		r.children(n, preformatted || n.DataAtom == atom.Pre)
		r.breakLine()
	default:
		r.children(n, preformatted)
	}
}

// media replaces n with the file that it names, or with nothing.
func (r *reader) media(n *html.Node) {
	defer n.Parent.RemoveChild(n)
	at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "src" })
	if at < 0 {
		return
	}
	file, ours := r.files[n.Attr[at].Val]
	if !ours {
		return
	}
	r.Placed[n.Attr[at].Val] = true
	shown := &html.Node{Type: html.ElementNode, Data: "img", Attr: []html.Attribute{{Key: "src", Val: file.URL}}}
	if file.Video {
		shown.Data = "video"
		shown.Attr = append(shown.Attr, html.Attribute{Key: "controls"}, html.Attribute{Key: "preload", Val: "metadata"})
	} else {
		shown.Attr = append(shown.Attr, slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "src" })...)
	}
	n.Parent.InsertBefore(shown, n)
}

// flow adds text as a browser lays it out: a run of white space is one space.
func (r *reader) flow(text string) {
	for _, c := range []byte(text) {
		switch c {
		case ' ', '\t', '\n', '\r', '\f':
			if n := len(r.text); n > 0 && r.text[n-1] != ' ' && r.text[n-1] != '\n' {
				r.text = append(r.text, ' ')
			}
		default:
			r.text = append(r.text, c)
		}
	}
}

func (r *reader) breakLine() {
	switch n := len(r.text); {
	case n == 0 || r.text[n-1] == '\n':
	case r.text[n-1] == ' ':
		r.text[n-1] = '\n'
	default:
		r.text = append(r.text, '\n')
	}
}

// unescape decodes a link as an address bar does, leaving bad escapes alone.
func unescape(link string) string {
	pieces := strings.Split(link, "%")
	for i := 1; i < len(pieces); i++ {
		pieces[i] = "%" + pieces[i]
		if plain, err := url.PathUnescape(pieces[i]); err == nil {
			pieces[i] = plain
		}
	}
	return strings.ToValidUTF8(strings.Join(pieces, ""), "\ufffd")
}
