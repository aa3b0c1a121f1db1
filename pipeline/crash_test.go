package pipeline_test

import (
	"strings"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

// strand leaves an item's job as a killed process does: leased, and unfinished.
func (s *site) strand(id pipeline.ID, earlierCrashes int) {
	must(s.DB.Exec("UPDATE jobs SET node = 0, due_at = ?, attempts = ?, crashes = ? WHERE item_id = ?",
		time.Now().Add(15*time.Second).UnixMicro(), earlierCrashes+1, earlierCrashes, id))
}

func TestJobsAfterACrash(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.open()
		once, twice, thrice := s.submit(article("a")), s.submit(article("b")), s.submit(article("c"))
		for crashes, id := range []pipeline.ID{once, twice, thrice} {
			s.strand(id, crashes)
		}
		s.stop()
		s.open()
		var leased int
		if s.check(s.DB.QueryRow("SELECT COUNT(*) FROM jobs WHERE due_at > ?", time.Now().UnixMicro()).Scan(&leased)); leased > 0 {
			t.Errorf("%d jobs wait for their leases", leased)
		}
		s.stop()
		s.start()
		s.expect(once, pipeline.Published)
		s.expect(twice, pipeline.Published)
		if item := s.expect(thrice, pipeline.InReview); !strings.Contains(item.Reason, "stopped 3 times") {
			t.Errorf("reason: %s", item.Reason)
		}
	})
}
