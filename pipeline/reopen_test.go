package pipeline_test

import (
	"testing"

	"github.com/moderation/moderation/pipeline"
)

func TestAReopenedRejectionCanBeApprovedByWhoeverMadeIt(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, live := t.Context(), s.published(article("hello"))
		s.reportedBy(live, "a")
		for id, body := range map[pipeline.ID]string{s.held(doubtful): doubtful, live: "hello"} {
			s.refuses(pipeline.ErrConflict)(s.Reopen(ctx, id, lead))
			must(s.Reject(ctx, id, decisionBy(reviewer1)))
			for range 2 {
				must(s.Reopen(ctx, id, lead))
			}
			if d := must(s.Dossier(ctx, id, reviewer1)); d.Case.Kind != pipeline.CaseReopened || d.Reopenable || s.served(pageOf(id)) {
				t.Errorf("reopened, and so public or not in review: %+v", d)
			}
			s.refuses(pipeline.ErrConflict)(s.Appeal(ctx, id, plea))
			must(s.Approve(ctx, id, decisionBy(reviewer1)))
			s.shows(id, body)
		}
		s.expectQueue(chief, wholeQueue)
	})
}

func TestReopeningApprovesNothingAndCostsNoAppeal(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, id := t.Context(), s.published(article("hello"))
		s.edit(id, blocked)
		must(s.Reopen(ctx, id, lead))
		s.shows(id, "hello")
		must(s.Takedown(ctx, id, lead))
		s.refuses(pipeline.ErrConflict)(s.Reopen(ctx, id, lead))
		if item := must(s.Restore(ctx, id, lead)); item.Edit.State != pipeline.Rejected {
			t.Errorf("a takedown left the edit %s", item.Edit.State)
		}
		must(s.Reopen(ctx, id, lead))
		must(s.Reject(ctx, id, decisionBy(reviewer1)))
		must(s.Appeal(ctx, id, plea))
		must(s.Reopen(ctx, id, lead))
		s.onlyCase(pipeline.CaseAppeal, 2, 0)
	})
}
