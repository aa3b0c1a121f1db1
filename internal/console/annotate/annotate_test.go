package annotate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/console/annotate"
	"github.com/moderation/moderation/internal/markup"
)

func randomText(r *rand.Rand, pieces int) string {
	var b strings.Builder
	for range r.IntN(pieces) {
		b.WriteString([]string{"a", "cat", " ", "\n", "赌", "博", "😀", "."}[r.IntN(8)])
	}
	return b.String()
}

func TestEachByteLiesInJustItsMarks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text := randomText(r, 12)
		var marks []annotate.Mark
		for hit := range r.IntN(12) {
			marks = append(marks, annotate.Mark{Start: r.IntN(len(text)+2) - 1, End: r.IntN(len(text) + 2), Hit: hit})
		}
		joined := ""
		for _, run := range annotate.Highlight(text, marks) {
			for at := len(joined); at < len(joined)+len(run.Text); at++ {
				var want []int
				for _, m := range marks {
					if m.Fits(text) && m.Start <= at && at < m.End {
						want = append(want, m.Hit)
					}
				}
				if !slices.Equal(run.Hits, want) {
					t.Fatalf("byte %d of %q with %v is in %v, want %v", at, text, marks, run.Hits, want)
				}
			}
			joined += strings.ToValidUTF8(run.Text, "?")
		}
		if joined != text {
			t.Fatalf("the runs of %q make %q", text, joined)
		}
	}
}

func TestPlaceFindsHitsInTheReadersText(t *testing.T) {
	moderator, err := audit.New(audit.Config{Lexicon: audit.Lexicon{Words: audit.Words("x", "赌博", "casino")}})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		format       audit.Format
		source, want string
	}{
		{audit.HTML, "<h1>你好</h1><p>来<b>赌</b>博吧</p>", "赌博"},
		{audit.HTML, "<p>a &amp; b</p><p>&#36172;&#21338;</p>", "赌博"},
		{audit.HTML, `<p>see <a href="/casino">this</a> one</p>`, ""},
		{audit.Markdown, "# Title\n\n- one\n- a ca**si**no & more\n", "casino"},
		{audit.Markdown, "casino", "casino"},
		{audit.Markdown, "| a | b |\n|---|---|\n| c | 赌 博 |\n", "赌 博"},
	} {
		result, err := moderator.AuditMarkup(t.Context(), "", c.format, c.source)
		if err != nil || len(result.Findings) != 1 {
			t.Fatalf("%q: %v, %v", c.source, result.Findings, err)
		}
		read := markup.ReadHTML
		if c.format == audit.Markdown {
			read = markup.ReadMarkdown
		}
		reading, err := read(c.source)
		if err != nil {
			t.Fatal(err)
		}
		shown, f, got := reading.Shown.String(), result.Findings[0], ""
		if m, ok := annotate.Place(&reading.Shown, shown, annotate.Mark{Start: f.Start, End: f.End}); ok {
			got = shown[m.Start:m.End]
		}
		if got != c.want {
			t.Errorf("%q: placed at %q, want %q", c.source, got, c.want)
		}
	}
}

func TestPhraseStaysInItsClause(t *testing.T) {
	for _, c := range [][4]string{
		{"警方坚决打击", "赌博", "违法行为", "打击赌博违法"},
		{"注意，", "赌博", "害人。", "赌博害人"},
		{"We watched ", "Casino", " Royale again", "watched Casino Royale"},
		{"Done. ", "casino", ", then\nmore", "casino"},
		{"去了Grand ", "casino", "\n酒店", "Grand casino"},
	} {
		got := annotate.Phrase(c[0]+c[1]+c[2], annotate.Mark{Start: len(c[0]), End: len(c[0] + c[1])})
		if got != c[3] {
			t.Errorf("got %q, want %q", got, c[3])
		}
	}
}

func TestDifferenceHoldsBothTexts(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		old, now := randomText(r, 150), randomText(r, 150)
		before, after := "", ""
		for _, c := range annotate.Difference(old, now) {
			before, after = before+c.Same+c.Removed, after+c.Same+c.Added
		}
		if old != now && (before != old || after != now) {
			t.Fatalf("%q and %q came back as %q and %q", old, now, before, after)
		}
	}
}

func TestDifferenceLeavesOutLongSharedText(t *testing.T) {
	long := strings.Repeat("今天天气很好。\n", 10_000)
	changes := annotate.Difference(long+"good tea"+long, long+"cheap tea"+long)
	if len(changes) != 2 || changes[0].Removed != "good" || changes[0].Added != "cheap" || len(fmt.Sprint(changes)) > 500 {
		t.Errorf("got %.1000v", changes)
	}
}
