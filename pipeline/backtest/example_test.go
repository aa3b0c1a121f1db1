package backtest_test

import (
	"context"
	"fmt"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline/backtest"
)

// A Tally compares two moderators on texts of your own, without a pipeline.
func ExampleTally() {
	before := must(audit.New(audit.Config{Lexicon: audit.Lexicon{Words: audit.Words("gambling", "casino")}}))
	after := must(audit.New(audit.Config{Lexicon: audit.Lexicon{Words: audit.Words("gambling", "casino", "jackpot")}}))
	was, is := must(before.Scene("")), must(after.Scene(""))

	var tally backtest.Tally
	for _, text := range []string{"good morning", "a casino", "win the j4ckpot"} {
		old := must(before.AuditText(context.Background(), "", text))
		next := must(after.AuditText(context.Background(), "", text))
		tally.Add(backtest.Compare(&old, &next, &was, &is))
	}
	summary := tally.Summary()
	fmt.Println(summary.Flips, summary.Effects[0].Entry)
	// Output: [{pass block 1}] jackpot
}
