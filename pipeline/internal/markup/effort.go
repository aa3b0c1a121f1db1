package markup

// goldmark takes quadratic time on some input, minutes for a megabyte, and
// cannot be cancelled. Two parsers that match nothing watch it from inside, and
// unwind it with a panic, which convertMarkdown turns into an error.

import (
	"errors"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

const (
	maxNesting = 100
	maxSteps   = 200_000_000 // about a second
)

type tooComplex struct{ error }

type nestingGuard struct{ parser.BlockParser } // only Open is ever called, as it opens nothing

func (nestingGuard) Trigger() []byte             { return []byte(">-+*0123456789") }
func (nestingGuard) CanInterruptParagraph() bool { return true }
func (nestingGuard) CanAcceptIndentedLine() bool { return false }

func (nestingGuard) Open(parent ast.Node, _ text.Reader, _ parser.Context) (ast.Node, parser.State) {
	for depth := 0; parent != nil; parent = parent.Parent() {
		if depth++; depth > maxNesting {
			panic(tooComplex{errors.New("the Markdown nests lists or quotations too deeply")})
		}
	}
	return nil, parser.NoChildren
}

var stepsKey = parser.NewContextKey()

// A markGuard charges each mark with the most that it can cost: a search
// through its paragraph so far and, for the end of a link, the rest of its line.
type markGuard struct{}

func (markGuard) Trigger() []byte { return []byte("*_~]") }

func (markGuard) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	steps := pc.ComputeIfAbsent(stepsKey, func() any { return new(int) }).(*int)
	*steps += parent.ChildCount()
	if line, _ := block.PeekLine(); line[0] == ']' {
		*steps += len(line)
	}
	if *steps > maxSteps {
		panic(tooComplex{errors.New("the Markdown has too many marks in one paragraph")})
	}
	return nil
}
