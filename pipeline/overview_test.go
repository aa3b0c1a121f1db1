package pipeline_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

func TestOverviewCountsEachEventOnce(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.Contacts = true
		s.start()
		ctx, shanghai := t.Context(), time.FixedZone("CST", 8*60*60)
		settled := func(days int) (o pipeline.Overview) {
			s.idle()
			s.eventually("the events are counted", func() bool {
				o = must(s.Overview(ctx, days, shanghai))
				return o.Uncounted == 0
			})
			return o
		}
		held := func(body string) pipeline.ID { return s.expect(s.submit(article(body)), pipeline.InReview).ID }
		must(s.Takedown(ctx, s.live(article("fine")), byLead))
		s.expect(s.submit(article(blocked+blocked)), pipeline.Rejected)
		first, second, third := held("甲，"+doubtful), held("乙，"+doubtful), held("丙，"+doubtful)
		held("call 13800138000")
		_, err := s.DB.Exec("UPDATE cases SET opened_at = opened_at - ? WHERE item_id = ?", time.Hour.Microseconds(), first)
		s.check(err)
		must(s.Approve(ctx, first, byLead))
		settled(1)
		s.stop()
		s.start()
		must(s.Approve(ctx, second, byLead))
		must(s.Reject(ctx, third, byLead))

		for days, periods := range map[int]int{1: 24, 7: 28, 30: 30} {
			o := settled(days)
			got := o.Total
			want := pipeline.Activity{
				Start: got.Start, Submitted: 6, Passed: 1, Held: 4, Blocked: 1, Approved: 2, Rejected: 1, TakenDown: 1,
				Waits: 3, WaitedSeconds: got.WaitedSeconds, LongestWaitSeconds: got.LongestWaitSeconds,
			}
			if got != want || got.LongestWaitSeconds < 3600 || got.MeanWait() < 20*time.Minute || got.MeanWait() > 25*time.Minute {
				t.Errorf("%d days: the total is %+v", days, got)
			}
			last := o.Periods[len(o.Periods)-1]
			if len(o.Periods) != periods || last.Start.Hour()%(24*days/periods) != 0 || last.Start.Location() != shanghai || *last.Backlog != 1 {
				t.Errorf("%d days: %d periods, of which the last is %+v", days, len(o.Periods), last)
			}
			entries := []pipeline.EntryTally{
				{Kind: audit.KindWord, Category: "spam", Entry: doubtful, Hits: 3, Upheld: 1, Overturned: 2},
				{Kind: audit.KindContact, Category: "contact", Entry: "phone", Hits: 1},
				{Kind: audit.KindWord, Category: "gambling", Entry: blocked, Hits: 1},
			}
			if !slices.Equal(o.Entries, entries) {
				t.Errorf("%d days: the entries are %+v", days, o.Entries)
			}
		}
		if _, err := s.Overview(ctx, pipeline.MaxOverviewDays+1, time.UTC); !errors.Is(err, pipeline.ErrInvalid) {
			t.Errorf("too many days: %v", err)
		}
	})
}
