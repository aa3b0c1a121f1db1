package gate

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

func gateOf(t *testing.T, expressions ...string) *Gate {
	t.Helper()
	trees := make([]*syntax.Regexp, len(expressions))
	for i, expression := range expressions {
		var err error
		if trees[i], err = syntax.Parse(expression, syntax.Perl); err != nil {
			t.Fatal(err)
		}
	}
	return New(trees)
}

func TestTheGateOpensOnlyForRequiredLiterals(t *testing.T) {
	for _, tt := range []struct{ expression, opens, stays string }{
		{`(?i)wh?atsapp\D{0,3}\d+`, "WATSAPP 1", "what app 1"},
		{`(?i)wh?atsapp\D{0,3}\d+`, "whatſapp1", "whatsapp me"},
		{`(?i)казино`, "КАЗИНО", "кино"},
		{`加.{0,3}(微信|薇信|vx)`, "加我vx", "用微信支付"},
		{`https?://bit\.ly/\w+`, "http://bit.ly/a", "https://example.org/a"},
		{`1[3-9]\d{9}`, "13800138000", "in 2020"},
		{`(buy|cheap)+ (pills|v[i1]agra)`, "buy v1agra", "buy a pill"},
	} {
		g := gateOf(t, tt.expression)
		if len(g.Open(tt.opens)) != 1 || len(g.Open(tt.stays)) != 0 {
			t.Errorf("%s: opens %v for %q and %v for %q", tt.expression, g.Open(tt.opens), tt.opens, g.Open(tt.stays), tt.stays)
		}
	}
}

func TestAnExpressionWithoutLiteralsAlwaysRuns(t *testing.T) {
	if open := gateOf(t, `abc`, `\p{Han}{50}`, `abc|.{9}`).Open("x"); !slices.Equal(open, []int{1, 2}) {
		t.Errorf("got %v", open)
	}
}

func TestManyLiteralsAreCutToFit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	expressions := make([]string, 3000)
	for i := range expressions {
		expressions[i] = fmt.Sprintf("x%016x", random.Uint64())
	}
	g := gateOf(t, expressions...)
	if _, _, size := g.keys(maxKeyLength); size <= maxKeyBytes || len(g.opens) > maxKeyBytes {
		t.Fatalf("%d bytes uncut, %d keys", size, len(g.opens))
	}
	if open := g.Open("see " + expressions[77]); !slices.Equal(open, []int{77}) {
		t.Errorf("got %v", open)
	}
}

var characters = []string{"a", "A", "b", "k", "K", "\u212a", "s", "ſ", "σ", "ς", "Σ", "Ａ", "ａ", "赌", "博", "1", " ", "\n", "\ufffd"}

func randomExpression(random *rand.Rand, depth int) string {
	pick := func(s ...string) string { return s[random.IntN(len(s))] }
	if depth == 0 {
		return pick(pick(characters...), pick(characters...)+pick(characters...), "["+pick(characters...)+pick(characters...)+"]",
			pick(".", `\d`, `\w`, `\b`, "^", "$", "[^a]", "(?:)", `[^\x00-\x{10FFFF}]`))
	}
	a, b := randomExpression(random, depth-1), randomExpression(random, random.IntN(depth))
	return pick(a+b, b+a, a+b, "("+a+"|"+b+")", "(?i:"+a+")"+b, "(?:"+a+")"+pick("?", "*", "+", "{2}", "{0,2}", "{1,3}")+b)
}

func TestTheGateSkipsNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := append([]string{"\xff", "\xe8\xb5"}, characters...)
	matched, skipped := 0, 0
	for range 150 {
		expressions, compiled := make([]string, 12), make([]*regexp.Regexp, 12)
		for i := range expressions {
			expressions[i] = randomExpression(random, random.IntN(4))
			compiled[i] = regexp.MustCompile(expressions[i])
		}
		g := gateOf(t, expressions...)
		for range 60 {
			var text strings.Builder
			for range random.IntN(24) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			open := g.Open(text.String())
			for i, re := range compiled {
				switch isOpen, matches := slices.Contains(open, i), re.MatchString(text.String()); {
				case matches && !isOpen:
					t.Fatalf("%q matches %q, but needs %q", expressions[i], text.String(), g.needs[i])
				case matches:
					matched++
				case !isOpen:
					skipped++
				}
			}
		}
	}
	if matched < 10000 || skipped < 10000 {
		t.Errorf("only %d matched and %d were skipped", matched, skipped)
	}
}
