package pipeline_test

import (
	"errors"
	"testing"

	"github.com/moderation/moderation/pipeline"
)

func TestAnEscalationOutlastsTheClosingOfItsCase(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		for name, closeAndReopen := range map[string]func(pipeline.ID){
			"a takedown that is lifted": func(id pipeline.ID) {
				must(s.Takedown(t.Context(), id, decisionBy(reviewer1)))
				must(s.Restore(t.Context(), id, decisionBy(chief)))
			},
			"cancelling and submitting again": func(id pipeline.ID) {
				must(s.Cancel(t.Context(), id, pipeline.Decision{}))
				must(s.SubmitDraft(t.Context(), id, pipeline.Decision{}))
			},
		} {
			id := s.held(doubtful)
			must(s.Escalate(t.Context(), id, decisionBy(reviewer1)))
			closeAndReopen(id)
			s.expect(id, pipeline.InReview)
			if _, err := s.Approve(t.Context(), id, decisionBy(reviewer2)); !errors.Is(err, pipeline.ObstacleEscalated) {
				t.Fatalf("after %s, a reviewer's approval gives %v", name, err)
			}
			if c := must(s.Claim(t.Context(), id, chief)); c.Score != 0.6 {
				t.Errorf("after %s, the score is %v", name, c.Score)
			}
		}
	})
}

func TestUndoingARescanSparesWhatAPersonTookDownToo(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		confirmed, other := s.published(article(newlyBlocked)), s.published(article("a "+newlyBlocked))
		s.rescan(2, s.stricterRules())
		must(s.Takedown(t.Context(), confirmed, lead))

		s.check(s.UndoRescan(t.Context(), 2))
		if r := s.rescanned(2); r.Undone != 1 || r.Kept != 1 {
			t.Errorf("got %+v", r)
		}
		s.expectStanding("taken_down published", confirmed, other)
	})
}
