package bench

// These benchmarks measure what the built command finds in offending text, and
// what it flags in harmless text. They report shares, not times, so run them once:
//
//	go test -run '^$' -bench Text -benchtime 1x -data DIR
//
// An item is a line, and it is flagged if its verdict is review or block.

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	goaway "github.com/TwiN/go-away"
)

// BenchmarkTextHomophones counts the disguised sentences that are flagged, and
// the reviews that are flagged though they hold no entry as it is listed.
func BenchmarkTextHomophones(b *testing.B) {
	const list = "offence/zh_homophone_words.txt"
	exact := exactly(b, list)
	_, disguised := columns(b, "offence/zh_homophone_pairs.tsv")
	reviews := lines(read(b, "corpus/zh_reviews.txt"))
	measureText(b, func(c command) {
		flags := []string{"--words", dataPath(list), "--homophones", "all"}
		b.ReportMetric(percent(c.scan(disguised, flags...), verdict.flagged), "%found")
		b.ReportMetric(percent(disguised, exact), "%found-exact")
		b.ReportMetric(percent(c.scan(reviews, flags...), flaggedBeyond(exact)), "%reviews-added")
	})
}

// BenchmarkTextDisguises counts the harmless items that the default disguises
// add to what a real list flags exactly.
func BenchmarkTextDisguises(b *testing.B) {
	const list = "words/zh_15k.txt"
	exact := exactly(b, list)
	measureText(b, func(c command) {
		for _, corpus := range []string{"reviews", "wiki"} {
			verdicts := c.scan(lines(read(b, "corpus/zh_"+corpus+".txt")), "--words", dataPath(list))
			b.ReportMetric(percent(verdicts, flaggedBeyond(exact)), "%"+corpus+"-added")
		}
	})
}

// BenchmarkTextWordForms runs go-away twice: as it comes, and with the same
// list in place of its own, keeping its exceptions.
func BenchmarkTextWordForms(b *testing.B) {
	const list = "offence/en_canonical.txt"
	spellings, news := lines(read(b, "offence/en_spellings.txt")), lines(read(b, "corpus/en_news.txt"))
	b.Run("auditd", func(b *testing.B) {
		measureText(b, func(c command) {
			flags := []string{"--words", dataPath(list), "--word-forms"}
			b.ReportMetric(percent(c.scan(spellings, flags...), verdict.flagged), "%found")
			b.ReportMetric(percent(c.scan(news, flags...), verdict.flagged), "%news")
		})
	})
	peer := func(detector *goaway.ProfanityDetector) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(percent(spellings, detector.IsProfane), "%found")
				b.ReportMetric(percent(news, detector.IsProfane), "%news")
			}
			b.ReportMetric(0, "ns/op")
		}
	}
	words := lines(strings.ToLower(read(b, list)))
	b.Run("go-away", peer(goaway.NewProfanityDetector().WithCustomDictionary(words, goaway.DefaultFalsePositives, nil)))
	b.Run("go-away-own-list", peer(goaway.NewProfanityDetector()))
}

// BenchmarkTextStarter reports on the even lines alone as well, because the
// list was written with the odd ones in view.
func BenchmarkTextStarter(b *testing.B) {
	for _, name := range []string{"offence/zh_spam", "corpus/zh_reviews", "corpus/zh_wiki", "corpus/en_news", "corpus/en_web"} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			items := lines(read(b, name+".txt"))
			measureText(b, func(c command) {
				verdicts := c.scan(items)
				_, heldOut := oddAndEven(verdicts)
				b.ReportMetric(percent(verdicts, verdict.flagged), "%flagged")
				b.ReportMetric(percent(heldOut, verdict.flagged), "%flagged-held-out")
				b.ReportMetric(percent(verdicts, verdict.blocked), "%blocked")
			})
		})
	}
}

// BenchmarkTextWordsCheck scores a real list on half of the reviews, and tries
// it on the other half and on spam.
func BenchmarkTextWordsCheck(b *testing.B) {
	list := dataPath("words/zh_large.txt")
	sample, others := oddAndEven(lines(read(b, "corpus/zh_reviews.txt")))
	spam := lines(read(b, "offence/zh_spam.txt"))
	measureText(b, func(c command) {
		scored := filepath.Join(b.TempDir(), "scored.csv")
		c.run("words", "check", "--sample", save(b, sample), "--out", scored, list)
		for stage, words := range map[string]string{"before": list, "after": scored} {
			b.ReportMetric(percent(c.scan(others, "--words", words), verdict.flagged), "%reviews-"+stage)
			b.ReportMetric(percent(c.scan(spam, "--words", words), verdict.flagged), "%spam-"+stage)
		}
	})
}

// BenchmarkTextClassifier trains on COLD's training split and tests on its
// development split. The speed is that of a whole scan, start-up and JSON included.
func BenchmarkTextClassifier(b *testing.B) {
	labels, comments := columns(b, "offence/cold_dev.tsv")
	measureText(b, func(c command) {
		model := filepath.Join(b.TempDir(), "abuse.model")
		training := c.run("train", "--out", model, dataPath("offence/cold_train.tsv"))
		b.ReportMetric(training.cpu.Seconds(), "train-cpu-s")

		// The list only keeps the starter list out of the figures.
		flags := []string{"--words", save(b, []string{"nosuchword"}), "--model", model}
		right := 0
		for i, v := range c.scan(comments, flags...) {
			if v.flagged() == (labels[i] != "ok") {
				right++
			}
		}
		b.ReportMetric(100*float64(right)/float64(len(labels)), "%accuracy")

		const rounds = 20
		many := save(b, slices.Repeat(comments, rounds))
		scanning := c.run(slices.Concat(scanLines, flags, []string{many})...)
		b.ReportMetric(float64(rounds*len(comments))/scanning.cpu.Seconds(), "comments/cpu-s")
	})
}
