package bench

import (
	"strings"
	"testing"

	goaway "github.com/TwiN/go-away"
	cloudflare "github.com/cloudflare/ahocorasick"

	"github.com/moderation/moderation/dfa"
)

// BenchmarkCloudflare stops at 15,000 words, which take that library 1 GB; 65,000 take it over 4 GB.
func BenchmarkCloudflare(b *testing.B) {
	for _, c := range []struct{ list, corpus string }{{"zh_15k", "zh_comments"}, {"en_1k", "en_news"}} {
		words := wordList(b, c.list)
		ours, theirs := compile(b, words), cloudflare.NewStringMatcher(words)
		eachShape(b, c.list, []string{c.corpus}, func(b *testing.B, size int, items []string) {
			raw := make([][]byte, len(items))
			for i, item := range items {
				raw[i] = []byte(item)
			}
			speed := speeds(b, size, matcherPass(ours, items), func() {
				for _, item := range raw {
					theirs.Match(item)
				}
			})
			b.ReportMetric(speed[0]/speed[1], "x-cloudflare")
		})
	}
}

// BenchmarkGoAway sets word forms beside the filter that looks for much the same. That one ends at a line's first hit.
func BenchmarkGoAway(b *testing.B) {
	words := lines(strings.ToLower(read(b, "offence/en_canonical.txt")))
	ours := compile(b, words, dfa.WordForms())
	theirs := goaway.NewProfanityDetector().WithCustomDictionary(words, goaway.DefaultFalsePositives, nil)
	for _, corpus := range []string{"en_news", "en_web"} {
		b.Run(corpus, func(b *testing.B) {
			text := read(b, "corpus/"+corpus+".txt")
			items := lines(text)
			speed := speeds(b, len(text), matcherPass(ours, items), func() {
				for _, item := range items {
					theirs.IsProfane(item)
				}
			})
			b.ReportMetric(speed[0]/speed[1], "x-go-away")
		})
	}
}
