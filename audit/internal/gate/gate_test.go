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
	if open := gateOf(t, `abc`, `\p{Han}{50}`, `abc|.{9}`).Open("x"); !slices.Equal(open, []Opening{{1, 0, 1}, {2, 0, 1}}) {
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
	if open := g.Open("see " + expressions[77]); !slices.Equal(open, []Opening{{77, 0, 21}}) {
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

// randomText is short, or has long dull stretches, so that matches fall on the edges of blocks.
func randomText(random *rand.Rand) string {
	pieces := append([]string{"\xff", "\xe8\xb5"}, characters...)
	if random.IntN(4) > 0 { // those that move offsets make the gate open for the whole text
		pieces = slices.DeleteFunc(pieces, func(s string) bool { _, aligned := foldInto(nil, s); return !aligned })
	}
	var text strings.Builder
	for range 1 + random.IntN(2)*random.IntN(5) {
		for range random.IntN(24) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		dull := []string{"", "-", "文", "1", "z"}[random.IntN(5)]
		text.WriteString(strings.Repeat(dull, max(minBlock*(1+random.IntN(3))-text.Len()%minBlock-random.IntN(16), 0)/max(len(dull), 1)))
	}
	return text.String()
}

// Whatever the expression, the gate hides none of its matches and adds none.
func FuzzOpen(f *testing.F) {
	f.Add(`(?i)\bwh?atsapp\D{0,3}\d+|加.?(微信|vx)$`, "whatſapp 1", "加我vx")
	f.Fuzz(func(t *testing.T, expression, first, second string) {
		re, err := regexp.Compile(expression)
		text := first + strings.Repeat("-", minBlock-8) + second
		if err != nil || len(expression) > 100 {
			t.Skip()
		}
		want := re.FindAllStringIndex(text, -1)
		if re.MatchString("") || slices.ContainsFunc(want, func(span []int) bool { return span[0] == span[1] }) {
			t.Skip("a list refuses what can match nothing")
		}
		var got [][]int
		for _, o := range gateOf(t, expression).Open(text) {
			for _, span := range re.FindAllStringIndex(text[o.Start:o.End], -1) {
				got = append(got, []int{o.Start + span[0], o.Start + span[1]})
			}
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestTheOpeningsHoldJustTheMatchesOfTheWholeText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	narrowed, skipped := 0, 0
	for range 100 {
		expressions, compiled := make([]string, 10), make([]*regexp.Regexp, 10)
		for i := range expressions {
			expressions[i] = randomExpression(random, random.IntN(4))
			compiled[i] = regexp.MustCompile(expressions[i])
		}
		g := gateOf(t, expressions...)
		for range 15 {
			text := randomText(random)
			got := make([][][]int, len(expressions))
			skipped += len(expressions)
			for _, o := range g.Open(text) {
				skipped--
				for _, span := range compiled[o.Expression].FindAllStringIndex(text[o.Start:o.End], -1) {
					got[o.Expression] = append(got[o.Expression], []int{o.Start + span[0], o.Start + span[1]})
					if o.End-o.Start < len(text) {
						narrowed++
					}
				}
			}
			for i, re := range compiled {
				if want := re.FindAllStringIndex(text, -1); !slices.EqualFunc(got[i], want, slices.Equal) {
					t.Fatalf("%q in %q: got %v; want %v", expressions[i], text, got[i], want)
				}
			}
		}
	}
	if narrowed < 500 || skipped < 500 {
		t.Errorf("only %d matches were in part of a text, and %d runs were skipped", narrowed, skipped)
	}
}
