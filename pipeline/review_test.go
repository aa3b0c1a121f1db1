package pipeline_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

func TestDecisions(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx := t.Context()
		first := s.expect(s.submit(article(doubtful)), pipeline.InReview).ID
		second := s.expect(s.submit(article(doubtful)), pipeline.InReview).ID
		page := must(s.OpenCases(ctx, pipeline.CaseFilter{Scene: "article", Cursor: pipeline.Cursor{After: s.cases()[0].ID}})).Cases
		if len(page) != 1 || page[0].Item != second {
			t.Errorf("after the first case: %+v", page)
		}
		if _, err := s.Approve(ctx, first, pipeline.Decision{Revision: 2}); !errors.Is(err, pipeline.ErrConflict) {
			t.Errorf("another revision: %v", err)
		}

		must(s.Approve(ctx, first, pipeline.Decision{Actor: "reviewer-1"}))
		s.expect(first, pipeline.Published)
		s.expectHistory(first, pipeline.EventSubmitted, pipeline.EventHeld, pipeline.EventApproved, pipeline.EventPublished)
		must(s.Reject(ctx, second, pipeline.Decision{Actor: "reviewer-1", Reason: "an advert"}))
		if item := s.expect(second, pipeline.Rejected); item.Reason != "an advert" || len(s.cases()) != 0 {
			t.Errorf("reason %q, cases %v", item.Reason, s.cases())
		}
		if _, err := s.Approve(ctx, second, pipeline.Decision{}); !errors.Is(err, pipeline.ErrConflict) {
			t.Errorf("a second decision: %v", err)
		}
		if _, err := s.Approve(ctx, 1, pipeline.Decision{}); !errors.Is(err, pipeline.ErrNotFound) {
			t.Errorf("no such item: %v", err)
		}
	})
}

func TestOnlyOneOfTwoReviewersDecides(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		id := s.expect(s.submit(article(doubtful)), pipeline.InReview).ID
		var approval, rejection error
		var reviewers sync.WaitGroup
		reviewers.Go(func() { _, approval = s.Approve(t.Context(), id, pipeline.Decision{}) })
		reviewers.Go(func() { _, rejection = s.Reject(t.Context(), id, pipeline.Decision{}) })
		reviewers.Wait()
		if (approval == nil) == (rejection == nil) {
			t.Errorf("approval: %v; rejection: %v", approval, rejection)
		}
	})
}

func TestSpotCheck(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.Policy = audit.Policy{"article": {SpotCheck: 1}}
		s.start()
		kept := s.expect(s.submit(article("hello")), pipeline.Published).ID
		dropped := s.expect(s.submit(article("hello")), pipeline.Published).ID
		if cases := s.cases(); len(cases) != 2 || cases[0].Kind != pipeline.CaseSpotCheck {
			t.Fatalf("cases: %+v", cases)
		}
		must(s.Approve(t.Context(), kept, pipeline.Decision{}))
		must(s.Reject(t.Context(), dropped, pipeline.Decision{}))
		s.idle()
		s.expect(kept, pipeline.Published)
		s.expect(dropped, pipeline.TakenDown)
		if !s.served(pageOf(kept)) || s.stored(pageOf(dropped)) {
			t.Error("the pages do not follow the decisions")
		}
	})
}
