package pipeline_test

import (
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/pdq"
	"github.com/moderation/moderation/pipeline"
)

func TestAReviewerSeesEntriesThatWereAddedWhileTheCaseWaited(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		id := s.held(doubtful + " " + newlyBlocked)
		s.rescan(2, s.stricterRules())

		var entries []string
		for _, f := range must(s.Dossier(t.Context(), id, reviewer2)).Revision.Findings {
			entries = append(entries, f.Entry)
		}
		if want := []string{doubtful, newlyBlocked}; !slices.Equal(entries, want) {
			t.Errorf("the hits are %q, want %q", entries, want)
		}
	})
}

func TestAReviewerSeesAPictureThatWasBlockedWhileTheCaseWaited(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.OCR = widePictures{new(atomic.Bool)}
		s.start()
		id := s.expect(s.submit(s.withPicture(doubtful, mottled(2, 200, 200))), pipeline.InReview).ID
		hash, _ := pdq.Of(mottled(2, 400, 400))
		s.rules.Bank = must(audit.Bank{}.With(audit.BlockedPicture{Hash: hash}))
		s.check(s.Moderator().Replace(s.rules))
		if found := must(s.Dossier(t.Context(), id, reviewer1)).Revision.Findings; len(found) != 2 || found[1].Kind != audit.KindPicture {
			t.Errorf("the hits are %+v", found)
		}
	})
}

func TestAnApprovalClosesNoReportOrHitUnseen(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx := t.Context()
		look := func(id pipeline.ID) pipeline.Ruling {
			d := must(s.Dossier(ctx, id, reviewer1))
			return pipeline.Ruling{Decision: pipeline.Decision{Actor: reviewer1.Name, Case: d.Case.ID}, Approve: true, Stamp: d.Stamp}
		}
		reported, edited, flooded := s.published(article(newlyDoubtful)), s.published(article("hello")), s.published(article("hello"))
		s.reportedBy(reported, "a")
		s.edit(edited, doubtful)
		for id, changes := range map[pipeline.ID][]func(){
			reported: {func() { s.reportedBy(reported, "b") }, func() { s.rescan(2, s.stricterRules()) }},
			edited:   {func() { s.reportedBy(edited, "a") }}, // on the live revision, whose case the edit's approval closes
		} {
			for _, change := range changes {
				before := look(id)
				change()
				if _, err := s.Decide(ctx, id, before); !errors.Is(err, pipeline.ObstacleStale) {
					t.Errorf("an approval from before the change: %v", err)
				}
			}
			must(s.Decide(ctx, id, look(id)))
		}

		s.reportedBy(flooded, "a")
		before := look(flooded)
		for i := range 49 {
			s.reportedBy(flooded, strconv.Itoa(i))
		}
		full := look(flooded)
		s.reportedBy(flooded, "b")
		if look(flooded) != full {
			t.Error("a flood of reports keeps an approval out")
		}
		before.Approve = false // more objections are no reason to refuse a rejection
		must(s.Decide(ctx, flooded, before))
	})
}
