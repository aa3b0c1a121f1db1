package markup

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A node is an element or a run. A tree is a slice of them, each before its descendants.
type node struct {
	element     atom.Atom
	mark        mark
	descendants int32
	run         int32 // an index, if the mark is markRun
}

// A mark is the only attribute that an element of a skeleton can have.
type mark uint8

const (
	markRun    mark = iota + 1
	markUnseen      // never shown as part of the text
	markHidden      // shown once a sanitiser has removed what hides it
	markInline      // a block that its style keeps in the line
)

var markNames = []string{markRun: "run", markUnseen: "unseen", markHidden: "hidden", markInline: "inline"}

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

// flatten appends what the parser has put below parent to a tree. Its text becomes runs without a source.
func (s *skeleton) flatten(tree []node, parent *html.Node) []node {
	for n := range parent.ChildNodes() {
		switch n.Type {
		case html.TextNode:
			tree = append(tree, node{mark: markRun, run: int32(len(s.runs))})
			s.runs = append(s.runs, run{text: n.Data, shown: true})
		case html.ElementNode:
			element, at := node{element: n.DataAtom}, len(tree)
			if len(n.Attr) > 0 && s.source != "" { // a page has attributes of its own
				element.mark = mark(max(slices.Index(markNames, n.Attr[0].Key), 0))
			}
			if element.mark == markRun {
				i, _ := strconv.Atoi(n.Attr[0].Val) // the skeleton wrote it
				element.run = int32(i)
			}
			tree = s.flatten(append(tree, element), n)
			tree[at].descendants = int32(len(tree) - at - 1)
		}
	}
	return tree
}

// A tidyTree spares the parser where a skeleton leaves it nothing to decide, as
// editors and Markdown write it: each end tag ends the innermost element, and
// no start tag implies an end. It gives up at the first tag that it is not sure of.
type tidyTree struct {
	nodes       []node
	open        []int // indexes in nodes
	inParagraph bool
	gaveUp      bool
}

func (t *tidyTree) add(n node) {
	if !t.gaveUp {
		t.nodes = append(t.nodes, n)
	}
}

func (t *tidyTree) innermost() atom.Atom {
	if len(t.open) == 0 {
		return 0
	}
	return t.nodes[t.open[len(t.open)-1]].element
}

func (t *tidyTree) start(n node, selfClosing bool) {
	if t.gaveUp = t.gaveUp || len(t.open) == maxNesting || !t.takes(n.element); t.gaveUp {
		return
	}
	if n.element != atom.Br && n.element != atom.Hr && n.element != atom.Img {
		t.open, t.gaveUp = append(t.open, len(t.nodes)), selfClosing
		t.inParagraph = t.inParagraph || n.element == atom.P
	}
	t.nodes = append(t.nodes, n)
}

// takes reports whether the parser would just put an element inside the innermost one.
func (t *tidyTree) takes(element atom.Atom) bool {
	switch element {
	case atom.Br, atom.Img, atom.Span, atom.Sub, atom.Sup, atom.Del, atom.Ins, atom.Mark, atom.Kbd, atom.Cite, atom.Abbr, atom.Time:
		return true
	case atom.P, atom.Div, atom.Hr, atom.Blockquote, atom.Pre, atom.Ul, atom.Ol, atom.Figure, atom.Figcaption,
		atom.Section, atom.Article, atom.Header, atom.Footer, atom.Aside:
		return !t.inParagraph
	case atom.Li:
		return t.innermost() == atom.Ul || t.innermost() == atom.Ol
	}
	return isHeading(element) && !t.inParagraph && !isHeading(t.innermost())
}

func isHeading(element atom.Atom) bool {
	return slices.Contains([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, element)
}

func (t *tidyTree) end(element atom.Atom) {
	if t.gaveUp = t.gaveUp || element == 0 || element != t.innermost(); t.gaveUp {
		return
	}
	at := t.open[len(t.open)-1]
	t.nodes[at].descendants = int32(len(t.nodes) - at - 1)
	t.open, t.inParagraph = t.open[:len(t.open)-1], t.inParagraph && element != atom.P
}

// tree says where each run of a skeleton is shown.
func (s *skeleton) tree() ([]node, error) {
	if !s.tidy.gaveUp {
		for len(s.tidy.open) > 0 {
			s.tidy.end(s.tidy.innermost())
		}
		return s.tidy.nodes, nil
	}
	body, err := parseBody(string(s.html))
	if err != nil {
		return nil, err
	}
	return s.flatten(s.tidy.nodes[:0], body), nil
}
