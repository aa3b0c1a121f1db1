package bench

// BenchmarkFeature times each feature through each interface, on all cores, at
// three sizes of item. Run it with -benchtime 1x: a picture that comes again is not read again.

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/classifier"
	"github.com/moderation/moderation/audit/pdq"
)

// A setup turns a feature on, in the command or in the library.
type setup struct {
	words, model, bank string // files; without words, the starter list
	homophones         audit.Homophones
	forms, contacts    bool
}

func (s setup) flags() (flags []string) {
	for name, value := range map[string]string{"words": s.words, "model": s.model, "bank": s.bank, "homophones": string(s.homophones)} {
		if value != "" {
			flags = append(flags, "--"+name, value)
		}
	}
	return append(flags, fmt.Sprint("--word-forms=", s.forms), fmt.Sprint("--contacts=", s.contacts))
}

func (s setup) config(b *testing.B) audit.Config {
	c := audit.Config{Lexicon: audit.Lexicon{Homophones: s.homophones, WordForms: s.forms}, Contacts: s.contacts}
	var err error
	if s.words != "" {
		c.Words, err = audit.ReadWordFile(s.words, "")
		check(b, err)
	}
	if s.model != "" {
		c.Classifier, err = classifier.ReadFile(s.model)
		check(b, err)
	}
	if s.bank != "" {
		source, err := audit.ReadBankSource(b.Context(), s.bank, "")
		check(b, err)
		c.Bank, err = c.Bank.With(source.Pictures...)
		check(b, err)
	}
	return c
}

// features gives, for each, its setup and its items at the three sizes.
var features = []struct {
	name string
	make func(*testing.B) (setup, [3]load)
}{
	{"words", func(b *testing.B) (setup, [3]load) {
		return setup{words: dataPath("words/zh_large.txt")}, texts(chinese(b), audit.Plain)
	}},
	{"homophones", func(b *testing.B) (setup, [3]load) {
		return setup{words: dataPath("words/zh_15k.txt"), homophones: audit.HomophonesAll}, texts(chinese(b), audit.Plain)
	}},
	{"forms", func(b *testing.B) (setup, [3]load) {
		return setup{words: dataPath("words/en_1k.txt"), forms: true}, texts(english(b), audit.Plain)
	}},
	{"contacts", func(b *testing.B) (setup, [3]load) {
		return setup{contacts: true}, texts(chinese(b), audit.Plain)
	}},
	{"expressions", func(b *testing.B) (setup, [3]load) {
		rows := []string{"word\tmode", `(电话|热线|回复)[:： ]*\w+` + "\tregex"}
		for _, e := range expressions(b) {
			rows = append(rows, e.Text+"\tregex")
		}
		return setup{words: saveAs(b, "expressions.tsv", rows)}, texts(chinese(b), audit.Plain)
	}},
	{"html", func(b *testing.B) (setup, [3]load) {
		return setup{}, texts(wrapped(chinese(b), `<p class="a">%s<a href="/b"><b>%s</b></a></p>`), audit.HTML)
	}},
	{"markdown", func(b *testing.B) (setup, [3]load) {
		return setup{}, texts(wrapped(chinese(b), "%s [**%s**](/b)\n\n"), audit.Markdown)
	}},
	{"classifier", func(b *testing.B) (setup, [3]load) {
		model := filepath.Join(b.TempDir(), "abuse.model")
		execute(b, program(b), "train", "--out", model, dataPath("offence/cold_train.tsv"))
		return setup{model: model}, texts(chinese(b), audit.Plain)
	}},
	{"pictures", func(b *testing.B) (setup, [3]load) {
		files := mediaFiles(b, "text/*")
		return setup{words: keywordList(b, labelsOf(b, files))}, pictures(b, files)
	}},
	{"qr", func(b *testing.B) (setup, [3]load) {
		return setup{contacts: true}, pictures(b, mediaFiles(b, "qr/*.png"))
	}},
	{"hashes", func(b *testing.B) (setup, [3]load) {
		files := mediaFiles(b, "notext/*")
		listed, _ := execute(b, program(b), append([]string{"hash"}, files...)...)
		bank, random := lines(listed), rand.New(rand.NewPCG(*seed, 0))
		for len(bank) < 100_000 {
			bank = append(bank, pdq.Hash{random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64()}.String())
		}
		return setup{bank: save(b, bank)}, pictures(b, files)
	}},
	{"video", func(b *testing.B) (setup, [3]load) {
		film := mediaFiles(b, "video/film*")
		return setup{words: keywordList(b, labelsOf(b, film))}, clips(b, film[0])
	}},
}

// BenchmarkFeature's peak memory is that of the process which audits, with its
// workers, over this size and the smaller ones. For Go it includes the items.
func BenchmarkFeature(b *testing.B) {
	for _, f := range features {
		b.Run(f.name, func(b *testing.B) {
			s, loads := f.make(b)
			for _, way := range interfaces {
				b.Run(way.name, func(b *testing.B) {
					run := way.open(b, s)
					var all []result
					for _, l := range loads {
						b.Run(l.size, func(b *testing.B) {
							for b.Loop() {
								all = append(all, run(b, l))
							}
							all[len(all)-1].report(b, l)
						})
					}
					if len(all) == len(loads) && !slices.ContainsFunc(all, func(r result) bool { return r.flagged > 0 }) {
						b.Error("nothing was flagged, so the feature may have been off")
					}
				})
			}
		})
	}
}

// A result is that of the first items of a load, each of which got a verdict.
type result struct {
	items, flagged int
	wall           time.Duration
	peakMB         float64
}

func (r result) report(b *testing.B, l load) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(r.items)*l.amount/r.wall.Seconds(), l.unit+"/s")
	b.ReportMetric(r.peakMB, "peak-MB")
	b.ReportMetric(100*float64(r.flagged)/float64(r.items), "%flagged")
}
