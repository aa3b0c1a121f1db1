package markup

// A megabyte of markup can ask for minutes of work or gigabytes of output:
// goldmark is quadratic on some input, pads short table rows, and repeats a
// link's target at each use, as an HTML parser does with unclosed tags. It
// cannot be cancelled either. So guards that match nothing watch from inside,
// and unwind with a panic, which recoverLimit turns into an error.

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// The limits of a page. A longer text that is only read gets the last three for each MiB.
const (
	maxNesting  = 100
	maxElements = 50_000
	maxOutput   = 8 << 20
	maxSteps    = 200_000_000 // about a second
)

// blockCost stops a flood of tiny blocks before their tree takes gigabytes. A
// list's item is charged up to three times.
const blockCost = maxSteps / maxElements / 4

const maxSource = 16 << 20

func scaleOf(source string) int {
	if len(source) > maxSource {
		panic(pastLimit("it is longer than 16 MiB"))
	}
	return 1 + max(len(source)-1, 0)>>20
}

type pastLimit string

func refusal(cause string) error { return errors.New("the markup cannot be rendered: " + cause) }

var errCrashed = refusal("the parser failed")

func recoverLimit(err *error) {
	switch cause := recover().(type) {
	case nil:
	case pastLimit:
		*err = refusal(string(cause))
	default: // these are strangers' bytes, and one text must not end the process
		*err = fmt.Errorf("%w: %v", errCrashed, cause)
	}
}

// A boundedOutput is a buffered writer that holds nothing back, so that its length is always known.
type boundedOutput struct {
	Text
	scale int
}

func (o *boundedOutput) Write(p []byte) (int, error)       { return o.grow(append(o.text, p...)) }
func (o *boundedOutput) WriteString(s string) (int, error) { return o.grow(append(o.text, s...)) }
func (o *boundedOutput) WriteRune(r rune) (int, error)     { return o.grow(utf8.AppendRune(o.text, r)) }
func (o *boundedOutput) Available() int                    { return 0 }
func (o *boundedOutput) Buffered() int                     { return 0 }
func (o *boundedOutput) Flush() error                      { return nil }

func (o *boundedOutput) WriteByte(c byte) error {
	_, err := o.grow(append(o.text, c))
	return err
}

func (o *boundedOutput) grow(text []byte) (int, error) {
	if len(text) > o.scale*maxOutput {
		panic(pastLimit(fmt.Sprintf("it expands to more than %d MiB", o.scale*maxOutput>>20)))
	}
	n := len(text) - len(o.text)
	o.text = text
	return n, nil
}

type nestingGuard struct{ parser.BlockParser } // only Open is ever called, as it opens nothing

func (nestingGuard) Trigger() []byte             { return []byte(">-+*#0123456789") }
func (nestingGuard) CanInterruptParagraph() bool { return true }
func (nestingGuard) CanAcceptIndentedLine() bool { return false }

func (nestingGuard) Open(parent ast.Node, _ text.Reader, pc parser.Context) (ast.Node, parser.State) {
	charge(pc, blockCost, "elements")
	for depth := 0; parent != nil; parent = parent.Parent() {
		if depth++; depth > maxNesting {
			panic(pastLimit("it nests lists or quotations too deeply"))
		}
	}
	return nil, parser.NoChildren
}

var stepsKey = parser.NewContextKey()

func withSteps(steps int) parser.ParseOption {
	pc := parser.NewContext()
	pc.Set(stepsKey, &steps)
	return parser.WithContext(pc)
}

func charge(pc parser.Context, cost int, what string) {
	left := pc.Get(stepsKey).(*int)
	if *left -= cost; *left < 0 {
		panic(pastLimit("it has too many " + what))
	}
}

// A markGuard charges each mark with the most that it can cost: a search
// through its paragraph so far and, for the end of a link, the rest of its line.
type markGuard struct{}

func (markGuard) Trigger() []byte { return []byte("*_~]") }

func (markGuard) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	cost := parent.ChildCount()
	if line, _ := block.PeekLine(); line[0] == ']' {
		cost += len(line)
	}
	charge(pc, cost, "marks in one paragraph")
	return nil
}

// A paragraphGuard charges for what a paragraph may turn out to be.
type paragraphGuard struct{}

func (paragraphGuard) Transform(paragraph *ast.Paragraph, source text.Reader, pc parser.Context) {
	charge(pc, blockCost, "elements")
	lines := paragraph.Lines()
	widest := 0
	for i, segment := range lines.Sliced(0, lines.Len()) {
		line, below := bytes.TrimSpace(segment.Value(source.Source())), lines.Len()-i
		if bytes.HasPrefix(line, []byte("[")) {
			charge(pc, below, "link definitions in a row")
		}
		if columns := bytes.Count(line, []byte("|")); columns > widest && len(bytes.Trim(line, "|-: \t")) == 0 { // the rule under a table's head
			charge(pc, below*columns*(maxSteps/maxElements/2), "table cells")
			widest = columns
		}
	}
}
