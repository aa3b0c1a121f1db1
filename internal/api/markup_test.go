package api_test

import (
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
)

func TestAuditMarkup(t *testing.T) {
	d := start(t)
	result := decode[audit.Result](d.call(200, "POST /v1/audit/text", `{"text":"<p>代<span>开</span>发票","format":"html"}`))
	if result.Verdict != audit.Block || result.Findings[0].Start != 3 || result.Findings[0].End != 28 {
		t.Errorf("got %+v", result)
	}
	d.call(422, "POST /v1/audit/text", `{"text":"a","format":"rtf"}`)
	d.call(422, "POST /v1/audit/text", `{"text":"`+strings.Repeat("<div>", 1000)+`","format":"html"}`)
}
