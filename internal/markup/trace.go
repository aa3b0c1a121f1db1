package markup

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// A tracer is goldmark's HTML renderer, which also notes the source of what it writes.
type tracer struct {
	renderer.NodeRendererFuncRegisterer
}

func (tracer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	html.NewRenderer(html.WithUnsafe()).RegisterFuncs(tracer{r}) // a page is sanitised afterwards
}

func (t tracer) Register(kind ast.NodeKind, render renderer.NodeRendererFunc) {
	t.NodeRendererFuncRegisterer.Register(kind, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		out := w.(*tracedOutput)
		start := len(out.text)
		status, err := render(w, source, n, entering)
		if len(out.text) > start {
			out.trace(start, source, n, entering)
		}
		return status, err
	})
}

// A tracedOutput is HTML that knows the Markdown that it was made of.
type tracedOutput struct {
	boundedOutput
	source string
	skip   int // the byte order mark, which the parser does not get
}

// trace notes the source of what n has written from start.
func (o *tracedOutput) trace(start int, source []byte, n ast.Node, entering bool) {
	end := len(o.text)
	if block, ok := n.(*ast.HTMLBlock); ok && !entering && block.HasClosure() {
		o.from(start, end, Span{block.ClosureLine.Start, block.ClosureLine.Stop})
	}
	if !entering {
		return
	}
	switch n := n.(type) {
	case *ast.Text:
		o.from(start, len(bytes.TrimSuffix(bytes.TrimSuffix(o.text, []byte("\n")), []byte("<br>"))), Span{n.Segment.Start, n.Segment.Stop})
	case *ast.RawHTML:
		o.from(start, end, Span{n.Segments.At(0).Start, n.Segments.At(n.Segments.Len() - 1).Stop})
	case *ast.HTMLBlock:
		o.from(start, end, linesOf(n))
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		o.from(o.after(start+len("<pre>"), ">"), end, linesOf(n))
	case *ast.CodeSpan:
		o.from(o.after(start, ">"), end, textOf(n))
	case *ast.AutoLink:
		label := n.Label(source)
		at := placeOf(label, source, n)
		target, text := o.after(start, `href="`), o.after(start, `">`)
		o.from(target+max(bytes.Index(o.text[target:text], label[:min(len(label), 4)]), 0), text-len(`">`), at) // past a scheme that was added
		o.from(text, end-len("</a>"), at)
	case *ast.Link:
		o.attribute(start, "href", placeOf(n.Destination, source, n))
		o.attribute(start, "title", placeOf(n.Title, source, n))
	case *ast.Image:
		o.attribute(start, "src", placeOf(n.Destination, source, n))
		o.attribute(start, "alt", textOf(n))
		o.attribute(start, "title", placeOf(n.Title, source, n))
	}
}

func (o *tracedOutput) from(start, end int, source Span) {
	if start < end {
		o.align(start, end, o.source, Span{source.Start + o.skip, source.End + o.skip})
	}
}

// after returns the end of the first s in the output from start, or the end of the output.
func (o *tracedOutput) after(start int, s string) int {
	_, rest, _ := bytes.Cut(o.text[start:], []byte(s))
	return len(o.text) - len(rest)
}

func (o *tracedOutput) attribute(tag int, name string, source Span) {
	start := o.after(tag, " "+name+`="`)
	o.from(start, o.after(start, `"`)-1, source)
}

func linesOf(n ast.Node) Span {
	lines := n.Lines()
	if lines.Len() == 0 {
		return Span{}
	}
	return Span{lines.At(0).Start, lines.At(lines.Len() - 1).Stop}
}

// textOf spans the text below n.
func textOf(n ast.Node) (s Span) {
	_ = ast.Walk(n, func(n ast.Node, _ bool) (ast.WalkStatus, error) { // which fails only if this does
		if text, ok := n.(*ast.Text); ok {
			if s == (Span{}) {
				s.Start = text.Segment.Start
			}
			s.End = max(text.Segment.Stop, s.Start)
		}
		return ast.WalkContinue, nil
	})
	return s
}

// placeOf finds a value of n in the source. Mostly it is a slice of it, even
// where a link is defined far from its use.
func placeOf(value, source []byte, n ast.Node) Span {
	if at := cap(source) - cap(value); len(value) > 0 && at >= 0 && at < len(source) && &source[at] == &value[0] {
		return Span{at, at + len(value)}
	}
	const reach = 4096
	at := min(max(n.Pos(), 0), len(source))
	if i := bytes.Index(source[at:min(at+len(value)+reach, len(source))], value); i >= 0 {
		return Span{at + i, at + i + len(value)}
	}
	return Span{at, min(at+1, len(source))}
}

// renderMarkdown returns HTML that is not yet safe.
func renderMarkdown(source string, scale int) (*Text, error) {
	body := strings.TrimPrefix(source, "\ufeff")
	out := &tracedOutput{boundedOutput: boundedOutput{scale: scale}, source: source, skip: len(source) - len(body)}
	out.text = make([]byte, 0, len(body)+len(body)/2)
	err := markdown.Convert([]byte(body), out, withSteps(scale*maxSteps))
	return &out.Text, err
}
