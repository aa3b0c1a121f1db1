package audit_test

import (
	"fmt"
	"testing"

	"github.com/moderation/moderation/audit"
)

func TestContactsAndDomains(t *testing.T) {
	c := audit.Config{
		Policy:  audit.Policy{"comment": {Contacts: new(true)}},
		Domains: audit.Domains{Allowed: []string{"good.com"}, Blocked: []string{"evil.com"}},
	}
	m, err := audit.New(c)
	if err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct{ scene, text, want string }{
		{"article", "159 1234 5678", "pass"},
		{"comment", "159 1234 5678", "review contact phone:15912345678"},
		{"comment", "https://good.com/a", "pass"},
		{"article", "https://good.com@evil.com/a", "block blocked_domain link:evil.com"},
	} {
		r, err := m.AuditText(t.Context(), tt.scene, tt.text)
		got := r.Verdict.String()
		for _, f := range r.Findings {
			got += fmt.Sprint(" ", f.Category, " ", f.Entry)
		}
		if err != nil || got != tt.want {
			t.Errorf("%+v: got %q, %v", tt, got, err)
		}
	}

	before := m.PolicyVersion()
	c.Domains.Allowed = nil
	if err := m.Replace(c); err != nil || m.PolicyVersion() == before {
		t.Errorf("other domains leave the version as it was: %v", err)
	}
}
