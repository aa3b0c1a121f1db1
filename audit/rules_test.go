package audit_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
)

func compileTable(rows string, l audit.Lexicon) (*audit.Text, error) {
	var err error
	if l.Words, err = audit.ReadWords(strings.NewReader("word;near;unless;within;mode;score\n"+rows), "rules.csv", ""); err != nil {
		return nil, err
	}
	return audit.NewText(l)
}

// sightings gives each finding as its text, its score and its doubt.
func sightings(t *testing.T, rows string, l audit.Lexicon, text string) string {
	t.Helper()
	auditor, err := compileTable(rows, l)
	if err != nil {
		t.Fatal(err)
	}
	report, err := auditor.Audit(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, f := range report.Findings {
		all = append(all, strings.TrimSpace(fmt.Sprint(text[f.Start:f.End], " ", f.Score, " ", f.Doubt)))
	}
	return strings.Join(all, "; ")
}

func TestWhatARowFinds(t *testing.T) {
	const invoices = "代开|代办;发票|普票;税务局;4"
	for _, tt := range []struct{ rows, text, want string }{
		{"毒品", "出售毒品", "毒品 1"},
		{"毒品", "消毒品类", "毒品 0.3 ordinary"},
		{"毒品;;;;;0.2", "消毒品类", "毒品 0.2"},
		{"毒品;;;;exact", "消毒品类", "毒品 1"},
		{"代开发票", "代1开2发3票", "代1开2发3票 0.6 filler"},
		{"代开发票", "黛凯发漂", "黛凯发漂 0.6 same-sound"},
		{"代开发票", "dai kai fa piao", ""},
		{"代开发票;;;;homophones", "dai kai fa piao", "dai kai fa piao 0.6 same-sound"},
		{"代开发票\n黛凯发漂", "代开发票", "代开发票 1"},
		{"代开发票\n黛凯发漂;;;;;0.1", "黛凯发漂", "黛凯发漂 0.6 same-sound; 黛凯发漂 0.1"},
		{"scam", "scams", ""},
		{"scam;;;;forms", "scams and scampi", "scams 1"},

		{invoices, "代开各类发票", "代开各类发票 1"},
		{invoices, "普票，可以代办", "普票，可以代办 1"},
		{invoices, "代*開 - - - - - 發票", "代*開 - - - - - 發票 1"},
		{invoices, "代开一二三四发票", "代开一二三四发票 1"},
		{invoices, "代开一二三四五发票", ""},
		{invoices, "发票，发票", ""},
		{invoices, "去税务局代开发票", ""},
		{invoices, "税务局一二三四五，代开发票", "代开发票 1"},
		{invoices + "\n" + invoices + "\n發票;;;;;0.2", "代开发票", "代开发票 1; 发票 0.2"},
		{"buy;pills & cheap", "cheap pills, buy now", "cheap pills, buy 1"},
		{"buy;pills & cheap", "buy pills", ""},
		{"win|prize;win|prize", "win", ""},
		{`R\&D;grant`, "r&d grant", "r&d grant 1"},
		{"casino;;royale", "Casino Royale", ""},
		{"casino;;royale", "a casino", "casino 1"},
		{"毒品;出售", "出售消毒品类", "出售消毒品 0.3 ordinary"},
		{"毒品;出售", "出售消毒品类和毒品", "出售消毒品类和毒品 1"},

		{`v[x信]\d{5,};;;;regex;0.6`, "加vx12345或v信67890", "vx12345 0.6; v信67890 0.6"},
		{`vx\d+;;;;regex`, "VX1", ""},
		{`(?i)vx\d+;;;;regex` + "\ncasino", "VX1 casino", "VX1 1; casino 1"},
	} {
		if got := sightings(t, tt.rows, audit.Lexicon{}, tt.text); got != tt.want {
			t.Errorf("%q in %q: got %q; want %q", tt.rows, tt.text, got, tt.want)
		}
	}
}

func TestAllowedPhrasesCoverRules(t *testing.T) {
	l := audit.Lexicon{Allow: audit.Words("", "Casino Royale"), MaxFindings: 2}
	if got := sightings(t, "casino;bonus", l, "Casino Royale bonus"); got != "" {
		t.Errorf("got %q", got)
	}
	if got := sightings(t, "(?i)cas+ino;;;;regex", l, strings.Repeat("Casino Royale ", 20)+"cassino"); got != "cassino 1" {
		t.Errorf("got %q", got)
	}
}

func TestSearchesThatReadFarAheadAreFew(t *testing.T) {
	line := strings.Repeat("a", 300_000)
	for rows, want := range map[string]int{"a.*b|a;;;;regex": 7, "a.?b|a;;;;regex": 1000} {
		if got := strings.Count(sightings(t, rows, audit.Lexicon{}, line), "a"); got != want {
			t.Errorf("%s: %d findings; want %d", rows, got, want)
		}
	}
}

func TestABadRuleIsLocated(t *testing.T) {
	for row, want := range map[string]string{
		"a;b &":                         "a word is missing",
		";b":                            "no word",
		"a;b;c & d":                     "unless takes alternatives",
		"a;b&c&d&e&f":                   "the most is 5",
		"a;b;;near":                     "not a whole number",
		"a;" + strings.Repeat("b", 300): "256",
		"a(?=b);;;;regex":               "RE2",
		"a|b*;;;;regex":                 "any text",
		"a;b;;;regex":                   "cannot have near",
		"a;;;;fuzzy":                    "forms or regex",
	} {
		_, err := compileTable("fine\n"+row, audit.Lexicon{})
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "rules.csv: line 3: ") || !strings.Contains(got, want) {
			t.Errorf("%.20s: got %v", row, err)
		}
	}
}

func TestScenesMatchByTheirOwnSettings(t *testing.T) {
	m := mustModerator(t, audit.Config{
		Lexicon: audit.Lexicon{Words: audit.Words("fraud", "代开发票", "scam"), WordForms: true},
		Policy:  audit.Policy{"nickname": {Homophones: audit.HomophonesAll, WordForms: new(false)}},
	})
	for scene, want := range map[string]string{"article": "scam", "comment": "scam", "nickname": "代开发票"} {
		if r, err := m.AuditText(t.Context(), scene, "代kai发票 scams"); err != nil || len(r.Findings) != 1 || r.Findings[0].Entry != want {
			t.Errorf("%s: got %+v, %v", scene, r.Findings, err)
		}
	}
}

func TestEveryPartOfARuleIsInThePolicyVersion(t *testing.T) {
	var versions []string
	for _, w := range []audit.Entry{
		{}, {Regexp: true}, {Combination: &audit.Combination{Near: "b"}},
		{Combination: &audit.Combination{Unless: "b"}}, {Combination: &audit.Combination{Near: "b", Within: 5}},
	} {
		w.Text = "a"
		for _, forms := range []bool{false, true} {
			version := mustModerator(t, audit.Config{Lexicon: audit.Lexicon{Words: []audit.Entry{w}, WordForms: forms}}).PolicyVersion()
			if slices.Contains(versions, version) {
				t.Errorf("%+v, word forms %t: the version is not new", w, forms)
			}
			versions = append(versions, version)
		}
	}
}

// A literalCombination is of exact words of letters, so that bytes measure distance.
type literalCombination struct {
	groups [][]string
	unless string
	within int
}

// occurs tries every way to place the groups from at on. The first word is text[start:firstEnd].
func (c literalCombination) occurs(text string, groups [][]string, start, firstEnd, at int) bool {
	if len(groups) == 0 {
		reach := c.within + len(c.unless)
		return c.unless == "" || !strings.Contains(text[max(start-reach, 0):min(at+reach, len(text))], c.unless)
	}
	for g, alternatives := range groups {
		rest := slices.Delete(slices.Clone(groups), g, g+1)
		for _, word := range alternatives {
			for p := at; p < len(text); p++ {
				switch end := p + len(word); {
				case !strings.HasPrefix(text[p:], word):
				case firstEnd == 0 && c.occurs(text, rest, p, end, end),
					firstEnd > 0 && p-firstEnd <= c.within && c.occurs(text, rest, start, firstEnd, end):
					return true
				}
			}
		}
	}
	return false
}

func TestCombinationsAgreeWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	letters := func(n int) string {
		s := make([]byte, n)
		for i := range s {
			s[i] = "abc"[random.IntN(3)]
		}
		return string(s)
	}
	found := 0
	for range 150 {
		var rows strings.Builder
		combinations := make([]literalCombination, 4)
		for i := range combinations {
			c := literalCombination{within: 1 + random.IntN(6), unless: letters(3 * random.IntN(2))}
			var cells []string
			for range 1 + random.IntN(4) {
				alternatives := []string{letters(1 + random.IntN(3)), letters(2 + random.IntN(3))}
				c.groups, cells = append(c.groups, alternatives), append(cells, strings.Join(alternatives, "|"))
			}
			combinations[i] = c
			fmt.Fprintf(&rows, "%s;;%s;%d;exact;0.%d\n", strings.Join(cells, "&"), c.unless, c.within, i+1)
		}
		auditor, err := compileTable(rows.String(), audit.Lexicon{})
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			text := letters(random.IntN(20))
			report, _ := auditor.Audit(t.Context(), text)
			for i, c := range combinations {
				got := slices.ContainsFunc(report.Findings, func(f audit.Finding) bool { return f.Score == float64(i+1)/10 })
				if want := c.occurs(text, c.groups, 0, 0, 0); got != want {
					t.Fatalf("%+v in %q: got %t", c, text, got)
				}
				if got {
					found++
				}
			}
		}
	}
	if found < 1000 {
		t.Errorf("only %d were found", found)
	}
}
