package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/dfa"
)

func auditorPass(b *testing.B, words []audit.Entry, items []string) pass {
	b.Helper()
	auditor, err := audit.NewText(audit.Lexicon{Words: words})
	if err != nil {
		b.Fatal(err)
	}
	ctx := b.Context()
	return func() {
		for _, item := range items {
			if _, err := auditor.Audit(ctx, item); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkAuditor sets the text auditor beside the matcher inside it. Matches
// of entries that are only recorded are not weighed, which is most of the cost.
func BenchmarkAuditor(b *testing.B) {
	for _, list := range []struct {
		name    string
		corpora []string
	}{{"zh_15k", chineseCorpora}, {"zh_large", chineseCorpora}, {"en_1k", []string{"en_news"}}} {
		words := wordList(b, list.name)
		for _, score := range []float64{1, 0.1} {
			entries := audit.Words("", words...)
			for i := range entries {
				entries[i].Score = &score
			}
			eachShape(b, fmt.Sprint(list.name, "/score=", score), list.corpora, func(b *testing.B, size int, items []string) {
				race(b, size, auditorPass(b, entries, items), matcherPass(compile(b, words, dfa.Homophones()), items), "matcher")
			})
		}
	}
}

// expressions builds 500 regular expressions on words drawn from real lists.
func expressions(b *testing.B) (all []audit.Entry) {
	usable := func(list, letters string) (words []string) {
		for _, word := range wordList(b, list) {
			if len(word) >= 6 && !strings.ContainsAny(word, letters) {
				words = append(words, word)
			}
		}
		return words
	}
	const special = `\.+*?()|[]{}^$`
	chinese, english := usable("zh_15k", special), usable("en_1k", special)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words []string) string { return words[random.IntN(len(words))] }
	for len(all) < 500 {
		for _, text := range []string{
			fmt.Sprintf(`%s.{0,10}%s`, pick(chinese), pick(chinese)),
			fmt.Sprintf(`(%s|%s)[:： ]*\d{5,}`, pick(chinese), pick(chinese)),
			fmt.Sprintf(`(?i)\b%s\s+(now|today|here)\b`, pick(english)),
			fmt.Sprintf(`(?i)https?://\w*%s\.(com|net|top)`, pick(english)),
			fmt.Sprintf(`[加找]我?%s[a-z0-9_]{6,20}`, pick(chinese)),
		} {
			all = append(all, audit.Entry{Text: text, Regexp: true})
		}
	}
	return all
}

// BenchmarkExpressions sets 500 regular expressions beside 5, so the cost is 1/ratio times as high.
func BenchmarkExpressions(b *testing.B) {
	all := expressions(b)
	eachShape(b, "500", []string{"zh_reviews", "zh_wiki", "en_news"}, func(b *testing.B, size int, items []string) {
		race(b, size, auditorPass(b, all, items), auditorPass(b, all[:5], items), "5")
	})
}

// BenchmarkCombinationFlood sets a text that is nothing but the words of
// combinations beside a tenth of it. A ratio near 1 means linear time.
func BenchmarkCombinationFlood(b *testing.B) {
	var rules []audit.Entry
	for within := range 10 {
		rules = append(rules, audit.Entry{Text: "代开", Combination: &audit.Combination{Near: "发票 & 电话", Unless: "税务", Within: 10 << within}})
	}
	const piece = "代开发票电话税务"
	tenth := strings.Repeat(piece, 4000)
	short := auditorPass(b, rules, []string{tenth, tenth, tenth, tenth, tenth, tenth, tenth, tenth, tenth, tenth})
	race(b, 10*len(tenth), auditorPass(b, rules, []string{strings.Repeat(tenth, 10)}), short, "tenth")
}
