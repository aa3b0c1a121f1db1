package audit_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/dfa"
)

func TestDuplicatesCountOnceInEachCategory(t *testing.T) {
	text, err := audit.NewText(audit.Lexicon{Words: []audit.Entry{
		{Text: "赌博", Category: "a", Score: new(0.3)},
		{Text: "賭博", Category: "a", Score: new(0.7)},
		{Text: "赌博", Category: "b"},
		{Text: "赌博", Category: "b"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	report, err := text.Audit(t.Context(), "去赌博")
	var got []string
	for _, f := range report.Findings {
		got = append(got, fmt.Sprint(f.Category, " ", f.Score, f.Start, f.End))
	}
	if want := []string{"a 0.7 3 9", "b 1 3 9"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAFloodOfMildFindingsHidesNoGraveOne(t *testing.T) {
	m := mustModerator(t, audit.Config{Lexicon: audit.Lexicon{MaxFindings: 3, Words: []audit.Entry{
		{Text: "mild", Score: new(0.1)}, {Text: "grave"},
	}}})
	r, err := m.AuditText(t.Context(), "", strings.Repeat("mild ", 50)+"grave")
	if err != nil || r.Verdict != audit.Block || len(r.Findings) != 4 || r.Omitted != 47 || r.Findings[3].Entry != "grave" {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestATextThatIsAllHitsIsRefused(t *testing.T) {
	m := mustModerator(t, audit.Config{Lexicon: audit.Lexicon{Words: []audit.Entry{{Text: "a", Mode: dfa.Exact, Score: new(0.1)}}}})
	if r, err := m.AuditText(t.Context(), "", strings.Repeat("a", 1<<21+1)); !errors.Is(err, audit.ErrUnreadable) || r.Verdict != 0 {
		t.Errorf("got %v, %v", r.Verdict, err)
	}
}

func TestABadEntryIsLocated(t *testing.T) {
	for _, w := range []audit.Entry{{Text: "\xff"}, {Text: "a", Score: new(2.0)}} {
		w.File, w.Line = "a.txt", 7
		if _, err := audit.NewText(audit.Lexicon{Words: []audit.Entry{w}}); !strings.HasPrefix(fmt.Sprint(err), "a.txt: line 7: ") {
			t.Errorf("%+v: got %v", w, err)
		}
	}
}

func TestACleanTextAllocatesNothing(t *testing.T) {
	m, ctx := mustModerator(t, audit.Config{}), t.Context()
	if n := testing.AllocsPerRun(100, func() { _, _ = m.AuditText(ctx, "", "周末去了西湖, and it was fine") }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAResultThatIsUsedAgainKeepsOnlyItsMemory(t *testing.T) {
	lexicon, ctx := audit.Lexicon{MaxFindings: 3, Words: audit.Words("", "赌博", "代开发票")}, t.Context()
	for _, contacts := range []bool{true, false} {
		m := mustModerator(t, audit.Config{Lexicon: lexicon, Contacts: contacts})
		var got audit.Result
		for _, text := range []string{"", "代开法票，赌*博", "去赌博", "好", strings.Repeat("赌博，", 9), "赌博13800138000"} {
			for _, scene := range []string{"comment", "unknown"} {
				want, wantErr := m.AuditText(ctx, scene, text)
				if err := m.AuditTextInto(ctx, &got, scene, text); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(err, wantErr) {
					t.Errorf("%q: got %+v, %v; want %+v, %v", text, got, err, want, wantErr)
				}
			}
		}
	}
}

func TestTheStarterListLeavesOrdinaryTextAlone(t *testing.T) {
	m := mustModerator(t, audit.Config{})
	for _, text := range []string{"屏幕不存在偏色情况", "古代考试很难", "支援交通建设", "微博彩蛋", "而且听起来不错", "好评都是刷单来的吧", "Scunthorpe won the class cup"} {
		if r, err := m.AuditText(t.Context(), "", text); err != nil || r.Verdict != audit.Pass {
			t.Errorf("%s: got %+v, %v", text, r.Findings, err)
		}
	}
}
