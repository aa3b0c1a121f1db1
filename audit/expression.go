package audit

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/moderation/moderation/audit/internal/gate"
	"github.com/moderation/moderation/dfa"
)

const maxExpressionBytes = 4096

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
	for _, w := range distinctRules(l.Words, func(w *Entry) bool { return w.Regexp }) {
		tree, err := parseExpression(w)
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
	var allowed []dfa.Match
	unread := x.allowed != nil
	for _, i := range x.gate.Open(text) {
		if err := ctx.Err(); err != nil {
			return err
		}
		e := &x.list[i]
		// Each search may read the rest of the text, so there are only as many as can be reported.
		spans := e.FindAllStringIndex(text, list.limit)
		if len(spans) > 0 && unread {
			allowed, unread = x.allowed.Append(nil, text), false
		}
		for limit := list.limit; ; spans = e.FindAllStringIndex(text, limit) {
			more := len(spans) == limit
			if spans = outside(allowed, spans); len(spans) > 0 || !more {
				break
			}
			limit *= 4 // allowed phrases must not use up the searches
		}
		for _, span := range spans {
			list.add(e.finding(KindRegexp, text, dfa.Match{Start: span[0], End: span[1]}, ""))
		}
	}
	return nil
}

// outside drops the spans that lie wholly inside an allowed phrase. Both are ordered by start.
func outside(allowed []dfa.Match, spans [][]int) [][]int {
	end := 0
	return slices.DeleteFunc(spans, func(span []int) bool {
		for ; len(allowed) > 0 && allowed[0].Start <= span[0]; allowed = allowed[1:] {
			end = max(end, allowed[0].End)
		}
		return span[1] <= end
	})
}
