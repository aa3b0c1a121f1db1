package markup

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// pageBlocks are the elements of a page that begin a new line for the reader.
var pageBlocks = strings.Fields(`p div br hr h1 h2 h3 h4 h5 h6 blockquote pre ul ol li dl dt dd
	table caption thead tbody tfoot tr figure figcaption section article header footer aside`)

// blocks adds those that the sanitiser leaves out.
var blocks = func() map[string]bool {
	set := map[string]bool{}
	for _, name := range append(strings.Fields("address center details dir fieldset form hgroup legend main menu nav optgroup option search summary"), pageBlocks...) {
		set[name] = true
	}
	return set
}()

// A layout writes a tree out as text.
type layout struct {
	*Text
	skeleton *skeleton // nil if the tree holds its own text
	styled   bool      // it obeys the elements that hide themselves or run inline
}

func (l layout) children(parent *html.Node, preformatted bool) {
	for n := range parent.ChildNodes() {
		switch n.Type {
		case html.ElementNode:
			l.element(n, preformatted)
		case html.TextNode:
			l.write(n.Data, preformatted)
		}
	}
}

func (l layout) write(text string, preformatted bool) {
	if preformatted {
		l.text = append(l.text, text...)
	} else {
		l.flow(text)
	}
}

func (l layout) element(n *html.Node, preformatted bool) {
	var mark html.Attribute
	if l.skeleton != nil && len(n.Attr) > 0 {
		mark = n.Attr[0]
	}
	switch {
	case mark.Key == markRun:
		i, _ := strconv.Atoi(mark.Val) // the skeleton wrote it
		r, start := &l.skeleton.runs[i], len(l.text)
		l.write(r.text, preformatted)
		l.align(start, len(l.text), l.skeleton.source, r.Span)
		r.shown = true
	case mark.Key == markUnseen || mark.Key == markHidden && l.styled:
	case mark.Key == markInline && l.styled:
		l.children(n, preformatted)
	case n.DataAtom == atom.Td || n.DataAtom == atom.Th:
		l.flow(" ")
		l.children(n, preformatted)
	case blocks[n.Data]:
		l.breakLine()
		l.children(n, preformatted || n.DataAtom == atom.Pre)
		l.breakLine()
	default:
		l.children(n, preformatted)
	}
}

// parseBody returns a node that holds the given HTML, as a browser builds it.
func parseBody(source string) (*html.Node, error) {
	body := &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div}
	nodes, err := html.ParseFragmentWithOptions(strings.NewReader(source), body, html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, refusal(err.Error())
	}
	for _, n := range nodes {
		body.AppendChild(n)
	}
	return body, nil
}
