package wordcheck

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/dfa"
	"github.com/moderation/moderation/internal/textfile"
)

func check(t *testing.T, lexicon audit.Lexicon, sample ...string) *List {
	t.Helper()
	l, err := Check(t.Context(), lexicon)
	if err == nil && len(sample) > 0 {
		err = l.Score(t.Context(), strings.NewReader(strings.Join(sample, "\n")), textfile.Encoding{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestFaults(t *testing.T) {
	const combination, never = "looks like a combination", "never matches"
	cases := [][2]string{
		{"代开发票", ""}, {"代開發票", "duplicate"},
		{"c++", ""}, {"gambl*", ""}, {"*coin*", ""}, {"free money", ""}, {"at&t", ""}, {"example.com/ad", ""}, {"加V", ""},
		{"\u200b", never}, {"坏\uFFFD", never}, {strings.Repeat("长", 300), never}, {"白粉笔", never},
		{"出售+手枪", combination}, {"出售手枪 电话", combination}, {"代.*发票", combination}, {"buy+viagra", combination},
		{"公司", "common word"}, {"Table", "common word"}, {"64", "common word"},
	}
	lexicon := audit.Lexicon{Allow: audit.Words("", "白粉笔")}
	for _, c := range cases {
		lexicon.Words = append(lexicon.Words, audit.Entry{Text: c[0]})
	}
	for i, e := range check(t, lexicon).Entries {
		if e.note() != cases[i][1] {
			t.Errorf("%.20q: got %q, want %q", e.Text, e.note(), cases[i][1])
		}
	}
}

func TestALongListIsChecked(t *testing.T) {
	var lexicon audit.Lexicon
	for i := range 5000 {
		lexicon.Words = append(lexicon.Words, audit.Entry{Text: "代开" + string(rune('一'+i))})
	}
	if got := len(check(t, lexicon).Entries); got != 5000 {
		t.Errorf("%d entries were checked", got)
	}
}

func demoted(l *List) (texts []string) {
	for _, e := range l.Entries {
		if e.Demoted {
			texts = append(texts, e.Text)
		}
	}
	return texts
}

func TestScoreHoldsEachItemOut(t *testing.T) {
	l := check(t, audit.Lexicon{Words: audit.Words("", "客服", "客 服", "價格", "价格", "赌博", "毒品")},
		"客服很好", "客服很慢，客服不理人", "价格便宜", "价格便宜", "", "消毒品类很全", "不错")
	if want := (Sample{Items: 5, Before: 3, After: 1}); *l.Sample != want {
		t.Errorf("got %+v, want %+v", *l.Sample, want)
	}
	if got := fmt.Sprint(demoted(l)); got != "[客服 價格 价格]" {
		t.Errorf("demoted %s", got)
	}
}

func TestCommonWordsAreDemotedOnlyInAListFullOfOrdinaryOnes(t *testing.T) {
	words := audit.Words("", "公司", "代开发票", "果好")
	var sample []string
	for i := range 30 {
		words = append(words, audit.Entry{Text: fmt.Sprint("model", i)})
		sample = append(sample, fmt.Sprint("好苹果 model", i))
	}
	if got := demoted(check(t, audit.Lexicon{Words: words}, sample...)); len(got) != 32 || got[0] != "公司" || got[1] != "果好" {
		t.Errorf("demoted %q", got)
	}
	if got := demoted(check(t, audit.Lexicon{Words: words[:5]}, sample...)); len(got) != 2 || got[0] != "model0" {
		t.Errorf("of a short list, demoted %q", got)
	}
}

func TestTheScoredListIsSafeInASpreadsheetAndReadsBack(t *testing.T) {
	words := audit.Words("=ads", "=1+1", "+v信", "-sale", "@所有人", "＝加", "'=x", "''@y", "'tis", `"q`, `a "b", c`, "a;=b", "#tag", "word", "a|b")
	words = append(words,
		audit.Entry{Text: "Ab", Category: "c", Mode: dfa.Exact, Score: new(0.125)},
		audit.Entry{Text: `\d{5,}`, Category: "c", Regexp: true},
		audit.Entry{Text: "代开|代办", Category: "c", Combination: &audit.Combination{Near: "+票", Unless: "@税务局", Within: 7}})
	file := check(t, audit.Lexicon{Words: words}, "你好").CSV()

	rows, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		for _, cell := range row {
			if strings.IndexAny(cell, "=+-@＝") == 0 {
				t.Errorf("%q would run as a formula", cell)
			}
		}
	}
	read, err := audit.ReadWords(bytes.NewReader(file), "scored.csv", "")
	if err != nil || len(read) != len(words) {
		t.Fatalf("read %d of %d entries: %v", len(read), len(words), err)
	}
	for i, want := range words {
		if want.File, want.Line = "scored.csv", i+2; want.Score == nil {
			want.Score = new(1.0)
		}
		if !reflect.DeepEqual(read[i], want) {
			t.Errorf("got %#v, want %#v", read[i], want)
		}
	}
}
