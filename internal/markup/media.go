package markup

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// foreignMedia lists what the sanitiser is about to remove without trace.
func foreignMedia(source string, files Files) (foreign []string) {
	tokens := html.NewTokenizer(strings.NewReader(source))
	for elements := 0; tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken {
			if elements++; elements > maxElements {
				panic(pastLimit("it has more than 50,000 elements"))
			}
		}
		for _, a := range token.Attr {
			if _, ours := files[strings.TrimSpace(a.Val)]; !ours && a.Val != "" && embeds(token.DataAtom, a) {
				foreign = append(foreign, a.Val)
			}
		}
	}
	return foreign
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

func (d *Document) placeMedia(parent *html.Node, files Files) {
	for _, n := range slices.Collect(parent.ChildNodes()) { // a copy, as media may be removed
		if n.DataAtom == atom.Img || n.DataAtom == atom.Video {
			d.place(n, files)
		} else {
			d.placeMedia(n, files)
		}
	}
}

// place replaces n with the file that it names, or with nothing.
func (d *Document) place(n *html.Node, files Files) {
	defer n.Parent.RemoveChild(n)
	at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "src" })
	if at < 0 {
		return
	}
	file, ours := files[n.Attr[at].Val]
	if !ours {
		return
	}
	d.Placed[n.Attr[at].Val] = true
	shown := &html.Node{Type: html.ElementNode, Data: "img", Attr: []html.Attribute{{Key: "src", Val: file.URL}}}
	if file.Video {
		shown.Data = "video"
		shown.Attr = append(shown.Attr, html.Attribute{Key: "controls"}, html.Attribute{Key: "preload", Val: "metadata"})
	} else {
		shown.Attr = append(shown.Attr, slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "src" })...)
	}
	n.Parent.InsertBefore(shown, n)
}
