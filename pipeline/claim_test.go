package pipeline_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

var (
	reviewer1, reviewer2 = pipeline.Reviewer{Name: "reviewer-1"}, pipeline.Reviewer{Name: "reviewer-2"}
	chief                = pipeline.Reviewer{Name: "chief", Senior: true}
	wholeQueue           pipeline.QueueFilter
)

func decisionBy(r pipeline.Reviewer) pipeline.Decision {
	return pipeline.Decision{Actor: r.Name, Senior: r.Senior}
}

func (s *site) held(body string) pipeline.ID {
	s.t.Helper()
	return s.expect(s.submit(article(body)), pipeline.InReview).ID
}

// offers checks which item a reviewer gets next; 0 is none.
func (s *site) offers(r pipeline.Reviewer, want pipeline.ID) {
	s.t.Helper()
	c, err := s.ClaimNext(s.t.Context(), r, wholeQueue)
	if c.Item != want || err != nil && !errors.Is(err, pipeline.ErrNotFound) {
		s.t.Fatalf("%s got item %s (%v), want %s", r.Name, c.Item, err, want)
	}
}

// queued reads the queue one entry to a page.
func (s *site) queued(r pipeline.Reviewer, f pipeline.QueueFilter) (items []pipeline.ID) {
	for after := ""; ; {
		page := must(s.ReviewQueue(s.t.Context(), r, f, after, 1))
		for _, e := range page.Entries {
			items = append(items, e.Item)
		}
		if after = page.Next; after == "" {
			return items
		}
	}
}

func (s *site) expectQueue(r pipeline.Reviewer, f pipeline.QueueFilter, want ...pipeline.ID) {
	s.t.Helper()
	if got := s.queued(r, f); !slices.Equal(got, want) {
		s.t.Errorf("the queue of %s in %+v is %v, want %v", r.Name, f, got, want)
	}
}

func TestQueueOrder(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.Words = append(s.rules.Words, audit.Entry{Text: "worse", Score: new(0.8)})
		s.rules.Policy = audit.Policy{"comment": {ReviewDeadline: "1h"}}
		s.start()
		early, late, worse := s.held(strings.Repeat(doubtful, 100)), s.held(doubtful), s.held("worse")
		urgent := s.expect(s.submit(pipeline.Submission{Author: "author-1", Body: doubtful, Scene: "comment"}), pipeline.InReview).ID
		s.expectQueue(reviewer1, wholeQueue, urgent, worse, early, late)
		s.expectQueue(reviewer1, pipeline.QueueFilter{Scene: "article"}, worse, early, late)
		if title := must(s.ReviewQueue(t.Context(), reviewer1, wholeQueue, "", 0)).Entries[2].Title; !utf8.ValidString(title) || title == "" || len(title) > 200 {
			t.Errorf("headline %q", title)
		}

		must(s.Escalate(t.Context(), late, decisionBy(reviewer1)))
		s.expectQueue(reviewer1, wholeQueue, urgent, worse, early)
		s.expectQueue(chief, wholeQueue, late, urgent, worse, early)
		s.expectQueue(chief, pipeline.QueueFilter{Escalated: true}, late)
		s.expectQueue(reviewer1, pipeline.QueueFilter{Escalated: true})
		scenes := must(s.SceneQueues(t.Context()))
		if a := scenes[0]; a.Scene != "article" || a.Waiting != 3 || a.Escalated != 1 || a.Overdue != 0 || a.Oldest.IsZero() || scenes[1].Waiting != 1 {
			t.Errorf("scenes: %+v", scenes)
		}
	})
}

func TestClaims(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, first, second := t.Context(), s.held(doubtful), s.held(doubtful)
		s.offers(reviewer1, first)
		s.offers(reviewer1, first)
		s.offers(reviewer2, second)
		s.offers(chief, 0)
		for _, other := range []pipeline.Decision{decisionBy(reviewer2), decisionBy(chief), nobody} {
			s.refuses(pipeline.ObstacleClaimed)(s.Approve(ctx, first, other))
			s.refuses(pipeline.ErrConflict)(s.Escalate(ctx, first, other))
		}
		s.check(s.Release(ctx, first, reviewer2))
		if d := must(s.Dossier(ctx, first, reviewer2)); d.Obstacle != pipeline.ObstacleClaimed || d.Case.ClaimedBy != reviewer1.Name {
			t.Errorf("another's view: %q, %+v", d.Obstacle, d.Case)
		}

		s.check(s.Skip(ctx, first, reviewer1))
		s.offers(reviewer1, 0)
		must(s.Escalate(ctx, second, decisionBy(reviewer2)))
		s.refuses(pipeline.ErrForbidden)(s.Reject(ctx, second, decisionBy(reviewer2)))
		s.offers(chief, second)
		s.offers(reviewer2, first)
		must(s.Reject(ctx, second, decisionBy(chief)))

		seen := must(s.Claim(ctx, first, reviewer2))
		s.edit(first, doubtful+"!")
		s.refuses(pipeline.ObstacleNoCase)(s.Approve(ctx, first, pipeline.Decision{Actor: reviewer2.Name, Revision: seen.Revision}))
		s.refuses(pipeline.ObstacleNoCase)(s.Reject(ctx, first, pipeline.Decision{Actor: reviewer2.Name, Case: seen.ID}))
		s.offers(reviewer1, first) // the skip was of another revision
	})
}

func TestAClaimRunsOut(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.config.ClaimTime = 50 * time.Millisecond
		s.start()
		id := s.held(doubtful)
		first := must(s.Claim(t.Context(), id, reviewer1))
		if renewed := must(s.Claim(t.Context(), id, reviewer1)); !renewed.ClaimedUntil.After(first.ClaimedUntil) {
			t.Errorf("renewed until %s, from %s", renewed.ClaimedUntil, first.ClaimedUntil)
		}
		s.eventually("the claim has run out", func() bool { return s.cases()[0].ClaimedBy == "" })
		s.check(s.Renew(t.Context(), id, reviewer1)) // as nobody has taken it meanwhile
		s.eventually("the renewal has run out", func() bool { return s.cases()[0].ClaimedBy == "" })
		s.offers(reviewer2, id)
	})
}

func TestALateRenewalUndoesNoSkip(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		id := s.held(doubtful)
		first := must(s.Claim(t.Context(), id, reviewer1))
		if s.check(s.Renew(t.Context(), id, reviewer1)); !s.cases()[0].ClaimedUntil.After(first.ClaimedUntil) {
			t.Error("the claim was not renewed")
		}
		s.check(s.Skip(t.Context(), id, reviewer1))
		if err := s.Renew(t.Context(), id, reviewer1); !errors.Is(err, pipeline.ErrConflict) {
			t.Errorf("a renewal after a skip: %v", err)
		}
		s.offers(reviewer1, 0)
		s.offers(reviewer2, id)
	})
}

func TestNodesHandOutEachCaseOnce(t *testing.T) {
	t.Parallel()
	connect := backends["servers"](t)
	nodes := []*site{newSite(t, connect), newSite(t, connect), newSite(t, connect)}
	for _, s := range nodes {
		s.start()
	}
	const cases, readers = 40, 30
	for range cases {
		nodes[0].held(doubtful)
	}
	var group sync.WaitGroup
	for i := range 9 {
		group.Go(func() {
			s, r := nodes[i%len(nodes)], pipeline.Reviewer{Name: fmt.Sprint("reviewer ", i)}
			for {
				c, err := s.ClaimNext(t.Context(), r, wholeQueue)
				if errors.Is(err, pipeline.ErrNotFound) {
					return
				}
				if err == nil {
					_, err = s.Reject(t.Context(), c.Item, decisionBy(r)) // fails if another got it too
				}
				if s.check(err); err != nil {
					return
				}
			}
		})
	}
	group.Wait()

	live := nodes[0].expect(nodes[0].submit(article("hello")), pipeline.Published).ID
	for i := range 2 * readers {
		group.Go(func() { nodes[0].check(nodes[i%len(nodes)].Report(t.Context(), live, fmt.Sprint(i/2), nobody)) })
	}
	group.Wait()
	if open := nodes[0].cases(); len(open) != 1 || open[0].Reports != readers {
		t.Errorf("want one case, with %d reports: %+v", readers, open)
	}
}
