package pipeline_test

import (
	"fmt"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

func TestCopiesTakeOneDecision(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, original := t.Context(), s.held(doubtful)
		var copies, others []pipeline.ID
		for i := range 120 {
			copies = append(copies, s.submit(pipeline.Submission{Author: fmt.Sprint("bot ", i), Title: fmt.Sprint("hello ", i), Body: doubtful + "\r\n"}))
		}
		s.idle()
		for _, sub := range []pipeline.Submission{
			{Author: "author-1", Body: doubtful}, // to be claimed
			{Author: "author-1", Body: doubtful}, // to be escalated
			{Author: "author-1", Body: doubtful + "?"},
			{Author: "author-1", Body: doubtful, Title: doubtful},
			{Author: doubtful, Body: doubtful},
			{Author: "author-1", Body: doubtful, Media: []pipeline.ID{s.upload()}},
			{Author: "author-1", Body: doubtful, Scene: "comment"},
		} {
			others = append(others, s.expect(s.submit(sub), pipeline.InReview).ID)
		}
		must(s.Claim(ctx, others[0], reviewer2))
		must(s.Escalate(ctx, others[1], decisionBy(reviewer2)))

		if c := must(s.Dossier(ctx, original, reviewer1)).Copies; c.Count != len(copies) || len(c.First) != 10 {
			t.Errorf("copies: %+v", c)
		}
		if ruled := must(s.Decide(ctx, original, pipeline.Ruling{Decision: decisionBy(reviewer1), Approve: true, Copies: true})); ruled.Copies != len(copies) {
			t.Errorf("%d copies were decided", ruled.Copies)
		}
		for _, id := range copies {
			s.expect(id, pipeline.Published)
		}
		for _, id := range others {
			s.expect(id, pipeline.InReview)
		}
	})
}

func TestAManualSceneShowsEveryTitle(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.Policy = audit.Policy{"article": {Mode: audit.Manual}}
		s.start()
		original, same := s.held(doubtful), s.held(doubtful)
		titled := s.expect(s.submit(pipeline.Submission{Author: "author-1", Title: "unseen", Body: doubtful}), pipeline.InReview).ID
		must(s.Decide(t.Context(), original, pipeline.Ruling{Copies: true}))
		s.expect(same, pipeline.Rejected)
		s.expect(titled, pipeline.InReview)
	})
}
