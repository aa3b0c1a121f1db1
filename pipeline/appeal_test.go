package pipeline_test

import (
	"testing"

	"github.com/moderation/moderation/pipeline"
)

var plea = pipeline.Decision{Actor: "site", Reason: "it is a quotation"}

func TestAnAppealGoesToAnotherReviewerOnce(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, id := t.Context(), s.held(doubtful)
		s.refuses(pipeline.ErrConflict)(s.Appeal(ctx, id, plea))
		must(s.Reject(ctx, id, pipeline.Decision{Actor: chief.Name, Reason: "an advert"}))
		for range 2 {
			must(s.Appeal(ctx, id, plea))
		}
		s.expect(id, pipeline.InReview)
		s.onlyCase(pipeline.CaseAppeal, 1, 0)
		s.check(s.Skip(ctx, id, chief)) // which must not shorten the bar to an hour
		s.offers(chief, 0)
		s.refuses(pipeline.ObstacleOwnRuling)(s.Reject(ctx, id, decisionBy(chief)))
		s.offers(reviewer2, id)
		must(s.Reject(ctx, id, pipeline.Decision{Actor: reviewer2.Name, Reason: "still an advert"}))
		s.refuses(pipeline.ErrConflict)(s.Appeal(ctx, id, plea))

		d := must(s.Dossier(ctx, id, reviewer1))
		if a := d.Appeal; a.Reason != plea.Reason || a.Outcome != pipeline.EventRejected || a.DecidedBy != reviewer2.Name || d.Obstacle != pipeline.ObstacleNoCase {
			t.Errorf("appeal %+v, obstacle %q", a, d.Obstacle)
		}
		if r := d.Record; r.Items != 1 || r.Rejected != 1 || r.Strikes[0].Reason != "still an advert" || r.Strikes[0].Title != doubtful {
			t.Errorf("record: %+v", r)
		}
	})
}

func TestADroppedAppealLeavesTheRejection(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, rejected := t.Context(), s.expect(s.submit(article(blocked)), pipeline.Rejected)
		id := rejected.ID
		must(s.Appeal(ctx, id, plea))
		must(s.Cancel(ctx, id, nobody))
		must(s.Appeal(ctx, id, plea))
		must(s.Withdraw(ctx, id, nobody))
		if item := s.expect(id, pipeline.Rejected); item.Reason != rejected.Reason || len(s.cases()) != 0 {
			t.Errorf("reason %q, cases %+v", item.Reason, s.cases())
		}
		must(s.Appeal(ctx, id, plea))
		must(s.Approve(ctx, id, decisionBy(reviewer1)))
		s.shows(id, blocked)
	})
}

func TestAnAppealAfterATakedown(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, id := t.Context(), s.expect(s.submit(article("hello")), pipeline.Published).ID
		must(s.Takedown(ctx, id, decisionBy(reviewer1)))
		must(s.Appeal(ctx, id, plea))
		must(s.Restore(ctx, id, decisionBy(reviewer1)))
		s.expectQueue(reviewer2, wholeQueue)

		must(s.Takedown(ctx, id, decisionBy(reviewer2)))
		s.edit(id, doubtful)
		if must(s.Appeal(ctx, id, plea)).State != pipeline.TakenDown || s.served(pageOf(id)) {
			t.Error("an appeal lifted the takedown")
		}
		s.offers(reviewer2, 0)
		s.offers(reviewer1, id)
		must(s.Approve(ctx, id, pipeline.Decision{Actor: reviewer1.Name, Revision: 1}))
		s.shows(id, "hello")
		s.onlyCase(pipeline.CaseReview, 2, 0)
		if d := must(s.Dossier(ctx, id, reviewer2)); d.Revision.Body != doubtful || d.Approved.Body != "hello" || d.Obstacle != "" {
			t.Errorf("dossier: %+v", d)
		}

		draft := s.submit(pipeline.Submission{Author: "author-1", Body: blocked, Draft: true})
		must(s.Takedown(ctx, draft, nobody))
		s.refuses(pipeline.ErrConflict)(s.Appeal(ctx, draft, plea))
	})
}
