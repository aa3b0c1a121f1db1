package labelled

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/moderation/moderation/audit/classifier"
	"github.com/moderation/moderation/internal/textfile"
)

func TestRead(t *testing.T) {
	for _, tt := range []struct{ name, table, want string }{
		{"plain", "label\ttext\nok\ta\nspam\tb", "2 ok a|3 spam b|"},
		{"as a spreadsheet saves it", "\uFEFFMy labels;;\r\n\r\nID; Text ;LABEL\r\n1;\"a;b\";OK\r\n;;\r\n2;c;Spam\r\n", "4 ok a;b|6 spam c|"},
		{"lines and quotes in a cell", "label,text\nok,\"a\n\"\"b\"\"\"\nspam,c\n", "2 ok a\n\"b\"|4 spam c|"},
		{"lines in a cell between tabs", "label\ttext\nok\t\"a\nb\"\nspam\tc\n", "2 ok a\nb|4 spam c|"},
		{"stray quotes between tabs", "label\ttext\nok\t\"a\nspam\tb\"\nok\t\"c\" d\n", `2 ok "a|3 spam b"|4 ok "c" d|`},
		{"unquoted commas in the last column", "label,text\nok,a, b,\n", "2 ok a, b|"},
		{"labels as typed", "label,text\nＯＫ,a\nSpam.,b\n", "2 ok a|3 spam b|"},
		{"joined files", "label,text\nok,a\n\uFEFFlabel,text\nspam,b\n", "2 ok a|4 spam b|"},
		{"a row without text", "label,text\nok,\nspam,b\n", "3 spam b|"},
		{"no header", "ok\ta\n", `t: no row names the columns "label" and "text"`},
		{"two text columns", "text,label,text\n", "t: line 1: there are two columns"},
		{"no rows", "label,text\n", "t: the table has no rows"},
		{"no label", "label,text\n,a\n", "t: line 2: the text has no label"},
		{"a broken row", "label\ttext\nok\ta\nb\n", "t: line 3: the row has no"},
		{"unquoted commas elsewhere", "text,label\na, b,ok\n", "t: line 2: there are more cells"},
		{"an open quote", "label,text\nok,\"a\nspam,b\n", "t: line 2: a quote is not closed"},
		{"another encoding", "label,text\nok,\xb6\xc4\n", "t: line 2 is not UTF-8"},
	} {
		rows, err := Read(strings.NewReader(tt.table), "t", textfile.Encoding{})
		var got strings.Builder
		for _, row := range rows {
			fmt.Fprintf(&got, "%d %s %s|", row.Line, row.Label, row.Text)
		}
		if err == nil && got.String() != tt.want || err != nil && !strings.HasPrefix(err.Error(), tt.want) {
			t.Errorf("%s: got %q, %v; want %q", tt.name, &got, err, tt.want)
		}
	}
}

func TestScorecard(t *testing.T) {
	var card Scorecard
	card.Add("ok", nil)
	card.Add("ok", []string{"ads"})
	card.Add("spam", []string{"ads", "spam"})
	card.Add("spam", []string{"ads"})
	card.Add("spam", nil)
	var got strings.Builder
	if err := card.WriteText(&got); err != nil {
		t.Fatal(err)
	}
	const want = `category  labelled  flagged  precision  recall  caught
ads       0         3        0.0%       -       -
spam      3         1        100.0%     33.3%   66.7%
(any)     3         3        66.7%      66.7%   66.7%

accuracy 60.0% of 5 items; 1 of 2 harmless items flagged (50.0%)
`
	if got.String() != want {
		t.Errorf("got\n%s", &got)
	}
}

func TestHoldOutGivesNoCreditForRememberingCopies(t *testing.T) {
	var examples []classifier.Example
	for i := range 400 {
		text := i % 100
		examples = append(examples, classifier.Example{Label: []string{"ok", "spam"}[text%2], Text: string(rune(0x3400 + text))})
	}
	if got := HoldOut(examples); got.Items() != 400 || got.overall.correct != 0 {
		t.Errorf("caught %d among %d texts that have nothing in common", got.overall.correct, got.Items())
	}
}

// Each row has a label and a text, and a line at or above that text.
func FuzzRead(f *testing.F) {
	f.Add("Title\nID;text;label\n1;\"a\n\"\"b\"\"\";OK\n;;\nlabel;text\nspam;c;d")
	f.Add("label\ttext\nok\t\"a\nspam\tb\"\n")
	f.Fuzz(func(t *testing.T, file string) {
		rows, err := Read(strings.NewReader(file), "t", textfile.Encoding{})
		if (err == nil) == (len(rows) == 0) {
			t.Fatalf("%d rows and the error %v", len(rows), err)
		}
		lines, above := strings.Split(strings.ReplaceAll(file, "\r\n", "\n"), "\n"), 1
		for _, row := range rows {
			if row.Label == "" || row.Text == "" || row.Line <= above {
				t.Fatalf("%+v follows line %d", row, above)
			}
			above = row.Line
			start := row.Text[:strings.IndexAny(row.Text+"\n", "\n\"\uFEFF,;|\t，")]
			if utf8.ValidString(file) && !strings.Contains(file, "\r") && !strings.Contains(strings.Join(lines[row.Line-1:], "\n"), start) {
				t.Fatalf("%+v is not there", row)
			}
		}
	})
}
