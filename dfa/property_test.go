package dfa

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cloudflare/ahocorasick"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults, so that runs repeat; the command line overrides them.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// Small alphabets, so that near misses are common.
var (
	entryPieces = strings.Split("a|s|s|i|l|t|h|e|f|4|1| |+|.|$|*|赌|博|机|发|票|к|а|η|🎰|pen|is|ass", "|")
	noisePieces = strings.Split(" | | |-|*|.|,|，|！|'|`|&|丶|\n|+|＋|🎰|👩\u200d💻|\u200b|\u0301|\xff|\xe4\xb8|\xe0\x98\xa7|@|$|!|#########", "|")
	textPieces  = slices.Concat(entryPieces, noisePieces, strings.Split("A|Ｓ|5|7|ﬁ|ß|賭|堵|搏|鸡|Η|К|é|ⓐ|𝐬|sss|the quick brown fox jumps over a lazy dog ", "|"))
	standIns    = map[rune][]string{
		'a': {"A", "4", "@", "а", "aaa", "á", "ⓐ"}, 's': {"5", "$", "sss", "Ｓ", "ß"}, 'i': {"1", "!", "iiii", "ﬁ"}, 'l': {"1"},
		'h': {"Η"}, 'η': {"Η"}, '赌': {"賭", "堵", "贝者", "貝者", "du"}, '博': {"搏", "bo", "BO"}, '机': {"機", "鸡", "木几", "ji"},
		'行': {"航", "形", "hang", "xing"}, '啊': {"a", "阿", "口阿"}, '绿': {"lv", "lü"}, '+': {"＋"}, ' ': {"\n", "  ", "-", ""}, '*': {"", "ab"},
	}
)

func joined(pieces []string, most int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most), func(s []string) string { return strings.Join(s, "") })
}

// disguisedText strings together entries in disguise, random pieces and padding that moves them across blocks.
func disguisedText(t *rapid.T, entries []string) string {
	var b strings.Builder
	for range rapid.IntRange(1, 8).Draw(t, "parts") {
		switch rapid.IntRange(0, 5).Draw(t, "part") {
		case 0:
			b.WriteString(joined(textPieces, 8).Draw(t, "pieces"))
		case 1:
			padding := rapid.SampledFrom([]string{"文", "go ", " "}).Draw(t, "padding")
			b.WriteString(strings.Repeat(padding, rapid.IntRange(1, blockCodes+12).Draw(t, "times")))
		default:
			for _, r := range rapid.SampledFrom(entries).Draw(t, "entry") {
				forms := append([]string{string(r), string(r)}, standIns[r]...)
				b.WriteString(rapid.SampledFrom(forms).Draw(t, "form"))
				if rapid.IntRange(0, 3).Draw(t, "gap") == 3 {
					b.WriteString(joined(noisePieces, 2).Draw(t, "noise"))
				}
			}
			b.WriteString(rapid.SampledFrom([]string{" ", "", "。"}).Draw(t, "end"))
		}
	}
	return b.String()
}

func checkAgainstOracle(t rapid.TB, entries, allow []string, homophones hearing, text string) {
	m, err := Compile(entries, []Option{Allow(allow...), Homophones(), AllHomophones()}[:homophones+1]...)
	if err != nil {
		t.Fatal(err)
	}
	distinct := slices.Clone(entries)
	for _, d := range m.Duplicates() {
		distinct[d.Entry] = ""
	}
	var got []span
	for _, match := range m.Append(nil, text) {
		got = append(got, span{match.Start, match.End, match.Entry})
	}
	if want := bruteForce(distinct, allow, homophones, text); !slices.Equal(got, want) {
		t.Fatalf("entries %q, allow %q, text %q:\n got %v\nwant %v", entries, allow, text, got, want)
	}
}

func TestAgreesWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := rapid.SliceOfN(joined(entryPieces, 6), 1, 6).Draw(t, "entries")
		allow := rapid.SliceOfN(joined(entryPieces, 4), 0, 1).Draw(t, "allow")
		checkAgainstOracle(t, entries, allow, hearings.Draw(t, "homophones"), disguisedText(t, slices.Concat(entries, allow)))
	})
}

var hearings = rapid.SampledFrom([]hearing{deaf, longOnes, allOnes})

func TestChineseDisguisesAgreeWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := rapid.SliceOfN(joined(strings.Split("赌博机行航啊绿贝", ""), 9), 1, 4).Draw(t, "entries")
		written := slices.Clone(entries)
		for _, e := range entries {
			written = append(written, strings.Join(strings.Split(e, ""), rapid.SampledFrom([]string{"1", "a", "-x "}).Draw(t, "filler")))
		}
		checkAgainstOracle(t, entries, nil, hearings.Draw(t, "homophones"), disguisedText(t, written))
	})
}

// English text goes through the skimmer, whose lanes and blocks must lose nothing at their seams.
func TestFindsAWordAtEveryOffset(t *testing.T) {
	m, err := Compile([]string{"online casino", "代开发票", "scam"})
	if err != nil {
		t.Fatal(err)
	}
	for _, padding := range []string{" ", "文"} {
		for _, word := range []string{"online    casino", "代 開 发 票", "s - c - a - m", "$cam"} {
			for before := range 1200 {
				prefix := strings.Repeat(padding, before)
				got := m.Append(nil, prefix+word+strings.Repeat(padding, before%97))
				if len(got) != 1 || got[0].Start != len(prefix) || got[0].End != len(prefix+word) {
					t.Fatalf("%q after %d times %q: got %v", word, before, padding, got)
				}
			}
		}
	}
}

func TestExactModeAgreesWithAhoCorasick(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		notBlank := joined(entryPieces, 4).Filter(func(s string) bool { return strings.TrimSpace(s) != "" })
		words := rapid.SliceOfNDistinct(notBlank, 1, 8, rapid.ID).Draw(t, "words")
		text := joined(slices.Concat(words, textPieces), 30).Draw(t, "text")
		entries := make([]Entry, len(words))
		for i, w := range words {
			entries[i] = Entry{w, Exact}
		}
		m, err := CompileEntries(entries)
		if err != nil {
			t.Fatal(err)
		}

		var found []int
		count := 0
		for _, match := range m.Append(nil, text) {
			if text[match.Start:match.End] != words[match.Entry] {
				t.Fatalf("%v does not span %q", match, words[match.Entry])
			}
			found = append(found, match.Entry)
		}
		for i := range len(text) {
			for _, w := range words {
				if strings.HasPrefix(text[i:], w) {
					count++
				}
			}
		}
		if len(found) != count {
			t.Fatalf("got %d occurrences, want %d", len(found), count)
		}
		want := ahocorasick.NewStringMatcher(words).Match([]byte(text))
		slices.Sort(want)
		slices.Sort(found)
		if found = slices.Compact(found); !slices.Equal(found, want) {
			t.Fatalf("got entries %v, want %v", found, want)
		}
	})
}

func FuzzAppend(f *testing.F) {
	f.Add("ass|赌博机|c++|*casino*|free money", "a$$ 堵*搏*機 c ++ bestcasinos free\nmoney\xff")
	f.Add("*s*|*sss5|+s|#ad|🎰🎲", "sssssssss5 +$$$ #@d ßßßß 🎰\u200d🎰\u200d🎲")
	f.Add("代开发票|赌博|行", "代1开2发3票 贝者博 du bo 航 in a run of ASCII that is long enough to skim")
	f.Fuzz(func(t *testing.T, list, text string) {
		if len(list) > maxEntryLength || len(text) > 1000 {
			t.Skip("too long for the oracle")
		}
		checkAgainstOracle(t, strings.Split(strings.ToValidUTF8(list, ""), "|"), nil, hearing(len(list)%3), text)
	})
}
