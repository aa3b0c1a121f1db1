package markup

import (
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var markdown = goldmark.New(
	goldmark.WithExtensions(
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.Strikethrough,
		extension.Linkify,
	),
	goldmark.WithParserOptions(parser.WithInlineParsers(util.Prioritized(chineseEmphasis{}, 499))), // just before the standard one
	goldmark.WithParserOptions(
		parser.WithBlockParsers(util.Prioritized(nestingGuard{}, 0)),
		parser.WithInlineParsers(util.Prioritized(markGuard{}, 0)),
		parser.WithParagraphTransformers(util.Prioritized(paragraphGuard{}, 0)),
	),
	goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(tracer{}, 999))), // in place of the standard one
)

// chineseEmphasis makes **注意：**正文 bold. CommonMark wants a space on the
// far side of a delimiter that touches punctuation, and Chinese has no spaces.
type chineseEmphasis struct{}

func (chineseEmphasis) Trigger() []byte { return []byte{'*'} }

func (chineseEmphasis) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	node := parser.NewEmphasisParser().Parse(parent, block, pc)
	delimiter, ok := node.(*parser.Delimiter)
	if rest, _ := block.PeekLine(); ok && len(rest) > 0 {
		after, _ := utf8.DecodeRune(rest)
		if (isChinese(before) || isChinese(after)) && !unicode.IsSpace(before) && !unicode.IsSpace(after) {
			delimiter.CanOpen, delimiter.CanClose = true, true
		}
	}
	return node
}

// isChinese includes Chinese punctuation and full-width forms.
func isChinese(r rune) bool {
	return unicode.Is(unicode.Han, r) || 0x3000 <= r && r <= 0x303F || 0xFF00 <= r && r <= 0xFFEF
}
