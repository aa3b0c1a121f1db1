package pipeline_test

import (
	"slices"
	"testing"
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
