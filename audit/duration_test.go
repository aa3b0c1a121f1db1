package audit_test

import (
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
)

func TestRetentionNeedsAUnit(t *testing.T) {
	const refused = -1
	for text, want := range map[audit.Duration]time.Duration{
		"": 0, "90m": 90 * time.Minute, "90d": 90 * 24 * time.Hour,
		"90": refused, "0": refused, "-1d": refused, "d": refused, "1d12h": refused, "213504d": refused,
	} {
		got := time.Duration(refused)
		if m, err := audit.New(audit.Config{Policy: audit.Policy{"article": {Retention: text}}}); err == nil {
			got = m.Scenes()[0].Retention
		}
		if got != want {
			t.Errorf("%q is %v, want %v", text, got, want)
		}
	}
}
