package markup

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// pageBlocks are the elements of a page that begin a new line for the reader.
var pageBlocks = strings.Fields(`p div br hr h1 h2 h3 h4 h5 h6 blockquote pre ul ol li dl dt dd
	table caption thead tbody tfoot tr figure figcaption section article header footer aside`)

// blocks adds those that the sanitiser leaves out.
var blocks = func() map[atom.Atom]bool {
	set := map[atom.Atom]bool{}
	for _, name := range append(strings.Fields("address center details dir fieldset form hgroup legend main menu nav optgroup option search summary"), pageBlocks...) {
		set[atom.Lookup([]byte(name))] = true
	}
	return set
}()

// A layout writes a tree out as text.
type layout struct {
	*Text
	skeleton *skeleton
	styled   bool // it obeys the elements that hide themselves or run inline
}

func (l layout) write(tree []node, preformatted bool) {
	for len(tree) > 0 {
		n, below := tree[0], tree[1:1+tree[0].descendants]
		tree = tree[1+len(below):]
		switch {
		case n.mark == markRun:
			l.run(&l.skeleton.runs[n.run], preformatted)
		case n.mark == markUnseen || n.mark == markHidden && l.styled:
		case n.mark == markInline && l.styled:
			l.write(below, preformatted)
		case n.element == atom.Td || n.element == atom.Th:
			l.flow(" ")
			l.write(below, preformatted)
		case blocks[n.element]:
			l.breakLine()
			l.write(below, preformatted || n.element == atom.Pre)
			l.breakLine()
		default:
			l.write(below, preformatted)
		}
	}
}

func (l layout) run(r *run, preformatted bool) {
	start := len(l.text)
	if preformatted {
		l.text = append(l.text, r.text...)
	} else {
		l.flow(r.text)
	}
	if r.shown = true; r.Span != (Span{}) {
		l.align(start, len(l.text), l.skeleton.source, r.Span)
	}
}
