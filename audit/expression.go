package audit

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"sort"

	"github.com/moderation/moderation/audit/internal/gate"
	"github.com/moderation/moderation/dfa"
)

const (
	maxExpressionBytes = 4096
	maxExpressionSteps = 2_000_000 // of all together: .{1000} has seven bytes, and takes 100 KB
)

// expressions are the regular expressions of a list, behind their gate.
type expressions struct {
	list    []expression
	gate    *gate.Gate
	allowed *dfa.Matcher // of the allow-list; nil without one
}

type expression struct {
	listing
	*regexp.Regexp
}

// newExpressions returns nil if l has no regular expression.
func newExpressions(l Lexicon) (*expressions, error) {
	var x expressions
	var trees []*syntax.Regexp
	var steps int
	for _, w := range distinctRules(l.Words, func(w *Entry) bool { return w.Regexp }) {
		tree, err := parseExpression(w)
		if err == nil {
			if steps += stepsOf(tree); steps > maxExpressionSteps {
				err = errors.New("with it, the expressions have more than 2,000,000 steps; each repeat, as in {1000}, counts")
			}
		}
		if err != nil {
			return nil, w.locate(fmt.Errorf("regular expression %.60q: %w", w.Text, err))
		}
		compiled, err := regexp.Compile(w.Text)
		if err != nil {
			return nil, w.locate(err)
		}
		x.list, trees = append(x.list, expression{listingOf(&w), compiled}), append(trees, tree)
	}
	if len(trees) == 0 {
		return nil, nil
	}
	x.gate = gate.New(trees)
	if len(l.Allow) > 0 {
		var err error
		if x.allowed, err = dfa.Compile(l.allowed()); err != nil {
			return nil, locateEntry(err, func(bad *dfa.EntryError) Entry { return l.Allow[bad.Index] })
		}
	}
	return &x, nil
}

func parseExpression(w Entry) (*syntax.Regexp, error) {
	if w.Combination != nil {
		return nil, errors.New("it cannot have near, unless or within")
	}
	if len(w.Text) > maxExpressionBytes {
		return nil, fmt.Errorf("it is longer than %d bytes", maxExpressionBytes)
	}
	tree, err := syntax.Parse(w.Text, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s at %.40q; the syntax is RE2, without look-around or back-references", bad.Code, bad.Expr)
	}
	if err == nil && canBeEmpty(tree) {
		return nil, errors.New("it can match without a single character, so it would flag any text")
	}
	return tree, err
}

// stepsOf estimates the length of re's program.
func stepsOf(re *syntax.Regexp) int {
	steps := 1
	if re.Op == syntax.OpLiteral {
		steps = len(re.Rune)
	}
	for _, sub := range re.Sub {
		steps += stepsOf(sub) * max(re.Min, re.Max, 1)
	}
	return steps
}

func canBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(re.Sub, canBeEmpty)
	case syntax.OpRepeat:
		return re.Min == 0 || canBeEmpty(re.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
	default:
		return true
	}
}

// find adds the matches in text to list.
func (x *expressions) find(ctx context.Context, text string, list *shortlist) error {
	allowed := allowedSpans{matcher: x.allowed, text: text}
	current, wanted := -1, 0
	for _, o := range x.gate.Open(text) {
		if o.Expression != current {
			current, wanted = o.Expression, list.limit
		}
		// The search goes on for as long as allowed phrases use it up.
		for effort, before, more := 1, wanted, wanted > 0; more && wanted == before; effort *= 4 {
			if err := ctx.Err(); err != nil {
				return err
			}
			var spans [][]int
			spans, more = x.search(current, text[o.Start:o.End], wanted, effort)
			for _, span := range spans {
				if m := (dfa.Match{Start: o.Start + span[0], End: o.Start + span[1]}); !allowed.cover(m) {
					x.list[current].addTo(list, KindRegexp, text, m, "")
					wanted--
				}
			}
		}
	}
	return nil
}

// search returns the first matches of an expression, and whether there may be
// more. One search takes linear time, but with a.*b|a each reads the whole
// line, so there are only as many as keep the total linear too.
func (x *expressions) search(i int, text string, wanted, effort int) (spans [][]int, more bool) {
	const few, spareBytes = 4, 1 << 20
	n := min(wanted, few) * effort
	if spans = x.list[i].FindAllStringIndex(text, n); len(spans) == n {
		if affordable := min(wanted, (few*len(text)+spareBytes)/x.gate.Stride(i, text)) * effort; affordable > n {
			n, spans = affordable, x.list[i].FindAllStringIndex(text, affordable)
		}
	}
	return spans, len(spans) == n
}

// allowedSpans are the allowed phrases in a text, found when first asked for.
type allowedSpans struct {
	matcher *dfa.Matcher // nil once they are found
	text    string
	spans   []dfa.Match // by start; each ends where the furthest so far does
}

func (a *allowedSpans) cover(m dfa.Match) bool {
	if a.matcher != nil {
		a.spans, a.matcher = a.matcher.Append(nil, a.text), nil
		for i := 1; i < len(a.spans); i++ {
			a.spans[i].End = max(a.spans[i].End, a.spans[i-1].End)
		}
	}
	n := sort.Search(len(a.spans), func(i int) bool { return a.spans[i].Start > m.Start })
	return n > 0 && a.spans[n-1].End >= m.End
}
