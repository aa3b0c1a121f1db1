package audit_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
)

func TestMarkup(t *testing.T) {
	objects := audit.Func[audit.Media, audit.Report](func(_ context.Context, m audit.Media) (audit.Report, error) {
		file, err := m.Open()
		if err != nil {
			return audit.Report{}, err
		}
		defer file.Close()
		data, err := io.ReadAll(file)
		return audit.Report{Findings: []audit.Finding{{Category: string(data), Score: 1}}}, err
	})
	m, err := audit.New(audit.Config{
		Lexicon: audit.Lexicon{Words: audit.Words("gambling", "casino")}, Contacts: true,
		Domains:       audit.Domains{Allowed: []string{"good.com"}, Blocked: []string{"evil.com"}},
		ImageAuditors: []audit.Auditor[audit.Media, audit.Report]{objects},
	})
	if err != nil {
		t.Fatal(err)
	}
	svg := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte("<svg><text>casino</text></svg>"))
	for _, tt := range []struct {
		format       audit.Format
		source, want string
	}{
		{audit.HTML, "a ca<b>si</b>&#110;o<i hidden> b</i>", "body ca<b>si</b>&#110;o;"},
		{audit.HTML, "ca<i hidden>x</i>sino", "body ca<i hidden>x</i>sino;"},
		{audit.HTML, `<p class="casino">cas</p><p>ino<!-- casino --><script src="https://cdn.example.com/a.js"></script>`, ""},
		{audit.HTML, `<script>casino</script><img src="//evil.com/a.png">`, "markup casino;markup evil.com/a.png;"},
		{audit.HTML, `<a href="https://good.com%2F@evil.com">good.com</a>`, "links https://good.com%2F@evil.com;"},
		{audit.HTML, `<img src="` + svg + `">`, "body " + svg + ";"},
		{audit.Markdown, "159**1234**5678 ![casino](data:image/png;base64,YQ==)", "body 159**1234**5678;alt casino;inline[0] data:image/png;base64,YQ==;"},
		{audit.Markdown, "see https://example.com/a", "body https://example.com/a;"},
		{audit.Plain, "ca<span>sino", ""},
	} {
		r, err := m.AuditMarkup(t.Context(), "", tt.format, tt.source)
		got := ""
		for _, f := range r.Findings {
			got += fmt.Sprintf("%s %s;", f.Part, tt.source[f.Start:f.End])
		}
		if err != nil || got != tt.want {
			t.Errorf("%s: got %q, %v", tt.source, got, err)
		}
	}

	for _, source := range []string{strings.Repeat("<div>", 1000), `<img src="data:image/png;base64,!">`} {
		if r, err := m.AuditMarkup(t.Context(), "", audit.HTML, source); !errors.Is(err, audit.ErrUnreadable) || r.Verdict == audit.Pass {
			t.Errorf("%.30s: got %v, %v", source, r.Verdict, err)
		}
	}
	if _, err := m.AuditMarkup(t.Context(), "", "rtf", "a"); err == nil {
		t.Error("an unknown format was audited")
	}
}
