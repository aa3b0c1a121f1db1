package pipeline_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

func (s *site) reportedBy(id pipeline.ID, readers ...string) {
	s.t.Helper()
	for _, reader := range readers {
		s.check(s.Report(s.t.Context(), id, reader, pipeline.Decision{Reason: "rude"}))
	}
}

func (s *site) onlyCase(kind pipeline.CaseKind, revision, reports int) {
	s.t.Helper()
	if open := s.cases(); len(open) != 1 || open[0].Kind != kind || open[0].Revision != revision || open[0].Reports != reports {
		s.t.Fatalf("want one %s on revision %d with %d reports: %+v", kind, revision, reports, open)
	}
}

func TestReportsReopenALiveItem(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, id := t.Context(), s.expect(s.submit(article("hello")), pipeline.Published).ID
		s.reportedBy(id, "a", "a", "b")
		s.onlyCase(pipeline.CaseReport, 1, 2)
		s.shows(id, "hello")

		must(s.Approve(ctx, id, decisionBy(reviewer1)))
		s.reportedBy(id, "a", "b", "c", "d")
		s.expectQueue(reviewer1, wholeQueue)
		s.reportedBy(id, "e")
		s.onlyCase(pipeline.CaseReport, 1, 3)
		if reports := must(s.Dossier(ctx, id, reviewer1)).Reports; len(reports) != 5 || reports[0].Reader != "e" || reports[0].Reason != "rude" {
			t.Errorf("reports: %+v", reports)
		}
		must(s.Reject(ctx, id, decisionBy(reviewer1)))
		s.expect(id, pipeline.TakenDown)
		if err := s.Report(ctx, id, "f", nobody); !errors.Is(err, pipeline.ErrConflict) {
			t.Errorf("a report on what is not live: %v", err)
		}

		s.check(s.Delete(ctx, id, nobody))
		var left int
		if s.check(s.DB.QueryRow("SELECT COUNT(*) FROM reports").Scan(&left)); left != 0 {
			t.Errorf("%d reports outlive the item", left)
		}
	})
}

func TestReportsFollowTheItem(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.Policy = audit.Policy{"article": {SpotCheck: 1}}
		s.start()
		ctx, id := t.Context(), s.expect(s.submit(article("hello")), pipeline.Published).ID
		must(s.Takedown(ctx, id, nobody))
		must(s.Restore(ctx, id, nobody))
		s.onlyCase(pipeline.CaseSpotCheck, 1, 0)
		s.expect(id, pipeline.Published)
		s.reportedBy(id, "a", "b")
		s.edit(id, "hello!")
		s.onlyCase(pipeline.CaseReport, 2, 2)
		must(s.Withdraw(ctx, id, nobody))
		must(s.SubmitDraft(ctx, id, nobody))
		s.expect(id, pipeline.Published)
		s.onlyCase(pipeline.CaseReport, 2, 2)
		must(s.Takedown(ctx, id, nobody))
		must(s.Restore(ctx, id, nobody))
		s.onlyCase(pipeline.CaseReport, 2, 2)
		must(s.Approve(ctx, id, pipeline.Decision{Revision: 2}))
		s.edit(id, "hello!!")
		s.onlyCase(pipeline.CaseSpotCheck, 3, 0)
	})
}

func TestReportsLeadTheQueueUntilTheyFade(t *testing.T) {
	for halfLife, leads := range map[time.Duration]bool{time.Hour: true, 100 * time.Millisecond: false} {
		t.Run(halfLife.String(), func(t *testing.T) {
			eachBackend(t, func(_ *testing.T, s *site) {
				s.config.ReportHalfLife = halfLife
				s.start()
				held, live := s.held(doubtful), s.expect(s.submit(article("hello")), pipeline.Published).ID
				s.reportedBy(live, "a", "b", "c", "d", "e", "f", "g", "h")
				if leads {
					s.expectQueue(reviewer1, wholeQueue, live, held)
					return
				}
				s.eventually("the reports have faded", func() bool { return slices.Equal(s.queued(reviewer1, wholeQueue), []pipeline.ID{held, live}) })
			})
		})
	}
}

func TestAReadersRate(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.config.ReportRate = 1
		s.start()
		first, second := s.expect(s.submit(article("one")), pipeline.Published).ID, s.expect(s.submit(article("two")), pipeline.Published).ID
		s.reportedBy(first, "a", "a")
		if err := s.Report(t.Context(), second, "a", nobody); !errors.Is(err, pipeline.ErrRateLimited) {
			t.Errorf("a second report in a minute: %v", err)
		}
		s.onlyCase(pipeline.CaseReport, 1, 1)
	})
}
