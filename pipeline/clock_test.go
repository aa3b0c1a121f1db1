package pipeline_test

import (
	"errors"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

func TestWorkGoesOnWhenTheClockIsSetBack(t *testing.T) {
	for name, restart := range map[string]bool{"running": false, "stopped": true} {
		t.Run(name, func(t *testing.T) {
			eachBackend(t, func(t *testing.T, s *site) {
				ctx := t.Context()
				s.config.AuthorRate = 1
				s.start()
				held := s.expect(s.submit(pipeline.Submission{Author: "bo", Body: doubtful}), pipeline.InReview).ID
				s.stop()

				s.open()
				correct := must(s.RunFast(ctx, time.Hour))
				waiting := s.submit(article("accepted an hour from now"))
				later := s.submit(pipeline.Submission{Author: "cy", Body: "later", PublishAt: time.Now().Add(30 * time.Minute)})
				must(s.Claim(ctx, held, pipeline.Reviewer{Name: "dee"}))
				if !restart {
					s.check(correct())
					if next := s.submit(pipeline.Submission{Author: "eve", Body: "next"}); next <= later {
						t.Errorf("ID %d follows %d", next, later)
					}
					_, err := s.Submit(ctx, article("one too many"))
					if refusal, ok := errors.AsType[*pipeline.RetryError](err); !ok || refusal.After > time.Minute {
						t.Errorf("the author's second item got %#v", err)
					}
					if until := s.cases()[0].ClaimedUntil; time.Until(until) > 10*time.Minute {
						t.Errorf("the claim lasts until %s", until)
					}
				}
				s.stop()

				s.start()
				s.expect(waiting, pipeline.Published)
				s.expect(later, pipeline.Scheduled)
				s.expect(s.submit(pipeline.Submission{Author: "fay", Body: "new"}), pipeline.Published)
				if until := s.cases()[0].ClaimedUntil; time.Until(until) > 10*time.Minute {
					t.Errorf("the claim lasts until %s", until)
				}
			})
		})
	}
}

func TestChangesKeepTheirOrderAfterASlowReadingOfTheClock(t *testing.T) {
	s := newSite(t, backends["embedded"](t))
	s.open()
	s.RunLate(time.Minute)
	first, second := must(s.Submit(t.Context(), article("one"))), must(s.Submit(t.Context(), article("two")))
	if !second.CreatedAt.After(first.CreatedAt) {
		t.Errorf("made at %s, and then at %s", first.CreatedAt, second.CreatedAt)
	}
}

func TestAPageJobThatRunsEarlyComesBackInTime(t *testing.T) {
	eachBackend(t, func(_ *testing.T, s *site) {
		s.start()
		at := time.Now().Add(time.Hour).Truncate(time.Second)
		s.expect(s.submit(pipeline.Submission{Author: "writer", Body: "later", PublishAt: at}), pipeline.Scheduled)
		must(s.DB.Exec("UPDATE jobs SET due_at = ?", time.Now().UnixMicro()))
		s.eventually("the job waits for its time again", func() bool {
			var jobs int
			s.check(s.DB.QueryRow("SELECT COUNT(*) FROM jobs WHERE due_at = ?", at.UnixMicro()).Scan(&jobs))
			return jobs == 1
		})
	})
}
