package console_test

import "testing"

func TestAMissingPageIsExplainedInTheReadersLanguage(t *testing.T) {
	b := startSite(t).signIn("lead-1", "lead")
	b.open("/console/nowhere")
	b.sees("Not found", "lead-1")
	b.follow("a[lang=zh]")
	b.sees("未找到", "审核队列")
	b.inspect("missing")
}
