package bench

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	coregx "github.com/coregx/ahocorasick"

	"github.com/moderation/moderation/dfa"
)

func compile(tb testing.TB, words []string, opts ...dfa.Option) *dfa.Matcher {
	tb.Helper()
	m, err := dfa.Compile(words, opts...)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// A pass scans all the items once.
type pass func()

func matcherPass(m *dfa.Matcher, items []string) pass {
	var matches []dfa.Match
	return func() {
		for _, item := range items {
			matches = m.Append(matches[:0], item)
		}
	}
}

// A peer is another matcher. The build tag hyperscan adds one that needs cgo and libhyperscan-dev.
type peer struct {
	name     string
	compile  func(b *testing.B, words []string) func(items []string) pass
	tooLarge string // the list that does not fit in memory
}

var peers = []peer{{name: "coregx", compile: compileCoregx, tooLarge: "1M"}}

func compileCoregx(b *testing.B, words []string) func(items []string) pass {
	a, err := coregx.NewBuilder().AddStrings(words).Build()
	if err != nil {
		b.Fatal(err)
	}
	return func(items []string) pass {
		raw := make([][]byte, len(items))
		for i, item := range items {
			raw[i] = []byte(item)
		}
		return func() {
			for _, item := range raw {
				a.FindAllOverlapping(item)
			}
		}
	}
}

// speeds times passes over size bytes in turns, so that all meet the same
// machine, and returns their median speeds in MB/s. Each is run once before it
// is timed, because another has just emptied the caches.
func speeds(b *testing.B, size int, passes ...pass) []float64 {
	times := make([][]time.Duration, len(passes))
	for b.Loop() {
		for i, run := range passes {
			run()
			start := time.Now()
			run()
			times[i] = append(times[i], time.Since(start))
		}
	}
	medians := make([]float64, len(passes))
	for i, t := range times {
		slices.Sort(t)
		medians[i] = float64(size) / 1e6 / t[len(t)/2].Seconds()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medians[0], "MB/s")
	return medians
}

// race reports the speeds of two passes, and their ratio.
func race(b *testing.B, size int, ours, theirs pass, theirName string) {
	speed := speeds(b, size, ours, theirs)
	b.ReportMetric(speed[1], theirName+"-MB/s")
	b.ReportMetric(speed[0]/speed[1], "ratio")
}

var chineseCorpora = []string{"zh_comments", "zh_reviews", "zh_wiki"}

// eachShape runs f on each corpus as one document and line by line.
func eachShape(b *testing.B, name string, corpora []string, f func(b *testing.B, size int, items []string)) {
	for _, corpus := range corpora {
		text := read(b, "corpus/"+corpus+".txt")
		b.Run(name+"/"+corpus+"/document", func(b *testing.B) { f(b, len(text), []string{text}) })
		b.Run(name+"/"+corpus+"/lines", func(b *testing.B) { f(b, len(text), lines(text)) })
	}
}

// BenchmarkMatch reports our speed, each peer's, and ours over each peer's, such as x-coregx.
func BenchmarkMatch(b *testing.B) {
	for _, list := range []struct {
		name    string
		corpora []string
	}{{"zh_15k", chineseCorpora}, {"zh_large", chineseCorpora}, {"1M", chineseCorpora}, {"en_1k", []string{"en_news", "en_web"}}} {
		b.Run(list.name, func(b *testing.B) {
			words := wordList(b, list.name)
			rivals := slices.DeleteFunc(slices.Clone(peers), func(p peer) bool { return p.tooLarge == list.name })
			var compiled []func([]string) pass
			for _, p := range rivals {
				compiled = append(compiled, p.compile(b, words))
			}
			against := func(m *dfa.Matcher) func(*testing.B, int, []string) {
				return func(b *testing.B, size int, items []string) {
					passes := []pass{matcherPass(m, items)}
					for _, over := range compiled {
						passes = append(passes, over(items))
					}
					speed := speeds(b, size, passes...)
					for i, p := range rivals {
						b.ReportMetric(speed[i+1], p.name+"-MB/s")
						b.ReportMetric(speed[0]/speed[i+1], "x-"+p.name)
					}
					b.ReportMetric(testing.AllocsPerRun(1, passes[0]), "allocs")
				}
			}
			eachShape(b, "default", list.corpora, against(compile(b, words)))
			eachShape(b, "homophones", list.corpora, against(compile(b, words, dfa.Homophones())))
			if list.name != "1M" {
				eachShape(b, "everything", list.corpora[:1], against(compile(b, words, dfa.AllHomophones(), dfa.WordForms())))
			}
		})
	}
}

// BenchmarkMillion sets a million entries beside 65,000.
func BenchmarkMillion(b *testing.B) {
	million, large := compile(b, wordList(b, "1M")), compile(b, wordList(b, "zh_large"))
	eachShape(b, "default", chineseCorpora, func(b *testing.B, size int, items []string) {
		race(b, size, matcherPass(million, items), matcherPass(large, items), "65k")
	})
}

func BenchmarkCompile(b *testing.B) {
	for _, name := range []string{"en_1k", "zh_15k", "zh_large", "1M"} {
		b.Run(name, func(b *testing.B) {
			words := wordList(b, name)
			var m *dfa.Matcher
			for b.Loop() {
				m = compile(b, words)
			}
			with := liveHeap()
			runtime.KeepAlive(m)
			b.ReportMetric((with-liveHeap())/1e6, "MB")
			runtime.KeepAlive(words)
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkHostile(b *testing.B) {
	words := slices.Concat(wordList(b, "zh_large"), wordList(b, "en_1k"), []string{"哈", "哈哈", "哈哈哈", "*ab*", "*z*", "c++", "+s", "🎰", "🎲🎰"})
	m := compile(b, words, dfa.Homophones())
	for _, text := range []struct{ name, start, unit string }{
		{"one letter", "", "a"},
		{"one digit", "", "1"},
		{"one character", "", "赌"},
		{"spaced letters", "", "a "},
		{"spaced near misses", "", "f u c "},
		{"endless noise", "赌", "*"},
		{"endless spaces", "blow", " "},
		{"endless marks", "f", "\u0301"},
		{"invisible", "赌", "\u200b"},
		{"not UTF-8", "", "\xff"},
		{"leet symbols", "", "a$"},
		{"ligatures", "", "ﬁ"},
		{"split characters", "", "贝者"},
		{"filler", "", "代1"},
		{"leet symbols alone", "", "$"},
		{"joined emoji", "", "🎲\u200d"},
		{"one letter that is an entry", "", "z"},
		{"three hits at every place", "", "哈"},
		{"a hit at every word", "", "ass "},
		{"a hit at every place in one word", "", "ab"},
		{"a hit at every symbol", "", "🎰"},
	} {
		b.Run(text.name, func(b *testing.B) {
			hostile := text.start + strings.Repeat(text.unit, 1<<20/len(text.unit))
			run := matcherPass(m, []string{hostile})
			run()
			b.SetBytes(int64(len(hostile)))
			for b.Loop() {
				run()
			}
		})
	}
}
