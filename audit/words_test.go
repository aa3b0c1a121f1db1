package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/dfa"
)

func describeEntries(words []audit.Entry) (rows []string) {
	for _, w := range words {
		row := w.Category + "/" + w.Text
		if w.Score != nil {
			row += fmt.Sprint("/", *w.Score)
		}
		if w.Mode == dfa.Exact {
			row += "/exact"
		}
		rows = append(rows, row)
	}
	return rows
}

func TestReadWords(t *testing.T) {
	plain := []string{"bet/赌博", "bet/free spins"}
	table := []string{"gambling/赌博/0.5", "bet/a,b/exact"}
	for _, tt := range []struct {
		name, file, text string
		want             []string
	}{
		{"one a line", "lists/bet.txt", "赌博\nfree spins\n", plain},
		{"Windows", "bet.txt", "\uFEFF赌博\r\nfree spins", plain},
		{"CR alone", "bet", "赌博\rfree spins\r", plain},
		{"comments and blanks", "bet.txt", "# a, b\n\n\u3000赌博 \n  # c\nfree spins\t\n", plain},
		{"separators", "bet.txt", "|赌博，、 free spins,\n", plain},
		{"joined files", "bet.txt", "赌博\n\uFEFFfree spins", plain},
		{"the word word", "bet.txt", "word,c#", []string{"bet/word", "bet/c#"}},
		{"CSV", "bet.csv", "word,category,score,mode\n赌博,gambling,0.5\n\"a,b\",,,exact\n", table},
		{"TSV", "bet.tsv", "word\tcategory\tscore\tmode\n赌博\tgambling\t0.5\na,b\t\t\texact\n", table},
		{"table saved as text", "bet.txt", "word\tcategory\tscore\tmode\n赌博\tgambling\t0.5\na,b\t\t\texact\n", table},
		{"spreadsheet", "bet.CSV", "Our list;;\r\n\r\nNote;Score; Word ;Category;MODE\r\nx;0,5;赌博;gambling;\r\n;;;;\r\n;;a,b;;Exact\r\n", table},
		{"quoted by a spreadsheet", "bet.txt", "\"赌博, free spins\"\n", plain},
		{"copied from Markdown", "bet.txt", "```text\n赌博\nfree spins\n```\n", plain},
		{"a Markdown table", "bet.csv", "| word | note | note |\n|---|:-:|-|\n| 赌博 | | |\n| free spins | | |\n", plain},
		{"typed in full width", "bet.csv", "ｗｏｒｄ，category，score，mode\n赌博，gambling，０．５\na,b，，，Ｅｘａｃｔ。\n", table},
		{"percent, and spaces around quotes", "bet.csv", "word,category,score,mode\n赌博,gambling,50%\n \"a,b\" ,,,exact\n", table},
		{"joined tables", "bet.csv", "word,category,score\n赌博,gambling,0.5\n\uFEFFmode,word\nexact,\"a,b\"\n", table},
		{"any characters", "bet.csv", "word\n#tag\na|b\n\"5\"\"\"\n", []string{"bet/#tag", "bet/a|b", `bet/5"`}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			words, err := audit.ReadWords(strings.NewReader(tt.text), tt.file, "")
			if got := describeEntries(words); err != nil || !slices.Equal(got, tt.want) {
				t.Errorf("got %q, %v; want %q", got, err, tt.want)
			}
		})
	}
}

func TestReadWordsNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"赌博,gambling":                         `a.csv: no column is named "word"`,
		"word,word":                           "a.csv: line 1: there are two columns",
		"word\na,b":                           "a.csv: line 2: there are more cells than columns",
		"word\n\"a\nb\n":                      "a.csv: line 2: a quote is not closed",
		"word\n\"a\nb\"\n":                    "a.csv: line 2: a quote is not closed",
		"PK\x03\x04\x14\x00":                  "a.csv: the file is a workbook",
		"word\n" + strings.Repeat(",", 20000): "a.csv: line 2: the row has more than 16,384 cells",
		"word,score\n\na,80":                  `a.csv: line 3: score "80"`,
		"word,score\na,NaN":                   `a.csv: line 2: score "NaN"`,
		"word,mode\na,fuzzy":                  `a.csv: line 2: mode "fuzzy"`,
		"word\n\xb6\xc4\xb2\xa9":              "a.csv: line 2 is not UTF-8",
	} {
		if _, err := audit.ReadWords(strings.NewReader(text), "a.csv", ""); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAPlainListThatWouldBeMisreadIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a\n赌博\tgambling":              `a.txt: line 2: "赌博\tgambling" has a tab`,
		"赌博；赌场\ncasino;\na":            `a.txt: line 1: "赌博；赌场" has a semicolon`,
		"Our list\nword,score\n赌博,0.5": "a.txt: line 2 names the columns of a table",
	} {
		if _, err := audit.ReadWords(strings.NewReader(text), "a.txt", ""); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestListsThatWouldExhaustMemoryOrTimeAreRefused(t *testing.T) {
	var categories []audit.Entry
	for i := range 1001 {
		categories = append(categories, audit.Entry{Text: "casino", Category: fmt.Sprint(i)})
	}
	repeats := []audit.Entry{{Text: "(?:" + strings.Repeat("ab", 1001) + "){1000}", Regexp: true}}
	for want, words := range map[string][]audit.Entry{"1000 categories": categories, "2,000,000 steps": repeats} {
		if _, err := audit.NewText(audit.Lexicon{Words: words}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnEmptyListIsNotTheStarterList(t *testing.T) {
	for name, text := range map[string]string{"a.txt": "", "a.csv": "word"} {
		if words, err := audit.ReadWords(strings.NewReader(text), name, ""); err != nil || words == nil {
			t.Errorf("%s: got %#v, %v", name, words, err)
		}
	}
}
