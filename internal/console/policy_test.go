package console_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

func TestALeadChangesThePolicy(t *testing.T) {
	var words strings.Builder
	for i := range 120 {
		fmt.Fprintf(&words, "filler%c%c\n", 'a'+i/26, 'a'+i%26)
	}
	s := startSite(t, "--words", file(t, "spam.txt", words.String()+"代开发票\n"))
	verdict := func(text string) audit.Verdict {
		return call[audit.Result](s, "POST /v1/audit/text", fmt.Appendf(nil, `{"text":%q}`, text)).Verdict
	}
	b := s.signIn("lead", "lead")

	b.open("/console/policy")
	b.follow("tbody a")
	b.follow("[rel=next]")
	b.sees("51–100 of 121")
	b.fill("#search [name=q]", "发票")
	b.follow("#search button")
	b.follow("[name=entry]")
	b.sees("120 entries", "1 change in the draft")

	b.fill("#add [name=entries]", "fine\n(unclosed")
	b.fill("#add [name=mode]", "regex")
	b.follow("#add button")
	b.sees("entries: line 2", "120 entries")
	b.until(`document.querySelector("#add textarea").value === "fine\n(unclosed"`)
	b.attach("#import [name=file]", file(t, "bad.csv", "word,score\nalpha,1\nbeta,7\n"))
	b.follow("#import button")
	b.sees("bad.csv: line 3")
	b.attach("#import [name=file]", file(t, "more.csv", "word,category,score,near\r\n刷单,fraud,0.6,返利\r\n"))
	b.follow("#import button")
	b.sees("121 entries")
	b.inspect("policy-list")

	b.open("/console/policy")
	b.fill("#new-list [name=name]", strings.ReplaceAll(hostile, "/", ""))
	b.follow("#new-list button")
	b.fill("#add [name=entries]", "网络赌场，easy money\n"+hostile)
	b.fill("#add [name=category]", hostile)
	b.follow("#add button")
	b.sees("3 entries", hostile)
	b.inspect("policy-list-hostile")
	b.open("/console/policy")
	b.inspect("policy-lists")
	b.open("/console/policy?q=MONEY")
	b.sees("easy money")

	b.open("/console/policy/scene?name=comment")
	b.fill("[name=pass_ratio]", "80")
	b.fill("[name=category]", hostile)
	b.fill("[name=category_block]", "2")
	b.follow("#scene .primary")
	b.sees("pass_ratio is 80")
	b.fill("[name=pass_ratio]", "0,8")
	b.follow("#scene .primary")
	b.sees("80.0%")
	b.inspect("policy-scenes")

	// Another editor gets between the form and its saving.
	b.open("/console/policy/scene?name=comment")
	b.inspect("policy-scene")
	revision := call[struct{ Revision int }](s, "GET /v1/policy/draft", nil).Revision
	call[struct{}](s, fmt.Sprintf("PUT /v1/policy/draft/scenes/comment?revision=%d", revision), []byte(`{"pass_ratio":0.7}`))
	b.follow("#scene .primary")
	b.sees("the draft has been changed")
	b.until(`document.querySelector("[name=pass_ratio]").value === "0.7"`)

	b.open("/console/policy/try")
	b.inspect("policy-try-empty")
	b.fill("[name=text]", "欢迎来网*络*赌*场 "+hostile)
	b.follow("#try button")
	b.until(`document.querySelector("#side-0 .badge.pass") && document.querySelector("#side-1 mark").innerText === "网*络*赌*场"`)
	b.examine("policy-try")

	if verdict("easy money") != audit.Pass || verdict("代开发票") != audit.Block {
		t.Error("the draft is in force before it is published")
	}
	b.open("/console/policy/publish")
	b.sees("has not been backtested", "scene.comment.pass_ratio", "代开发票")
	b.inspect("policy-publish")
	b.fill("[name=note]", hostile)
	b.follow("#publish .primary")
	b.sees("Version 2 is now in force")
	b.inspect("policy-versions")
	item := s.submit(pipeline.Submission{Author: "a", Body: "easy money"})
	if item.Verdict != audit.Block || verdict("代开发票") != audit.Pass {
		t.Error("the published version is not in force")
	}
	b.open("/console/policy/versions/" + item.PolicyVersion)
	b.sees("Version 2", hostile)

	b.open("/console/policy/versions/1")
	b.inspect("policy-version")
	b.follow("#rollback button")
	b.sees("Version 3 is now in force")
	if verdict("easy money") != audit.Pass || verdict("代开发票") != audit.Block {
		t.Error("the roll-back is not in force")
	}
}
