package audit_test

import (
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
)

func TestMaskRefusesToLeaveFindingsShowing(t *testing.T) {
	m, err := audit.New(audit.Config{Lexicon: audit.Lexicon{Words: audit.Words("abuse", "damn"), MaxFindings: 2}})
	if err != nil {
		t.Fatal(err)
	}
	scene, err := m.Scene("comment")
	if err != nil {
		t.Fatal(err)
	}
	for times, want := range map[int]string{2: "**** **** ", 5: ""} {
		text := strings.Repeat("damn ", times)
		result, err := m.AuditText(t.Context(), scene.Name, text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := scene.Mask(text, result, '*'); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
