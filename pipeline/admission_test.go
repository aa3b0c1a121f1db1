package pipeline_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

func TestAuthorRateHoldsAcrossNodes(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.config.AuthorRate = 0 // the default
		s.start()
		nodes := []*site{s, s.secondNode()}
		repeat := article("hello")
		repeat.IdempotencyKey = "k"
		first := s.submit(repeat)
		var accepted atomic.Int32
		var callers sync.WaitGroup
		for i := range 100 {
			callers.Go(func() {
				if id := nodes[i%2].submit(repeat); id != first {
					t.Errorf("a repeat made item %s", id)
				}
				_, err := nodes[i%2].Submit(t.Context(), pipeline.Submission{Author: "writer", Body: "x", Draft: true})
				if err == nil {
					accepted.Add(1)
				} else if retry, _ := errors.AsType[*pipeline.RetryError](err); !errors.Is(err, pipeline.ErrRateLimited) || retry.After <= 0 || retry.After > 61*time.Second {
					t.Errorf("refused with %v", err)
				}
			})
		}
		callers.Wait()
		if accepted.Load() != 59 || s.submit(repeat) != first {
			t.Errorf("%d were accepted after the first", accepted.Load())
		}
		s.refuses(pipeline.ErrRateLimited)(s.Edit(t.Context(), first, pipeline.Edit{Body: "more"}))
		s.submit(pipeline.Submission{Author: "other", Body: "x"})

		must(s.DB.Exec("UPDATE rates SET ends_at = ends_at - 61000000"))
		s.submit(article("a minute later"))
	})
}

func TestTokenRate(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.config.ActorRate, s.config.AuthorRate = 2, 1
		s.open()
		for _, try := range []struct {
			actor, author string
			want          error
		}{
			{"shop", "writer", nil}, {"shop", "writer", pipeline.ErrRateLimited}, // which costs the token nothing
			{"shop", "other", nil}, {"shop", "cat", pipeline.ErrRateLimited}, {"blog", "cat", nil},
		} {
			s.refuses(try.want)(s.Submit(t.Context(), pipeline.Submission{Actor: try.actor, Author: try.author, Body: "x"}))
		}
	})
}

func TestOnlyDueJobsFillTheBacklog(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.config.MaxBacklog = 3
		s.start()
		for range 4 {
			later := article("later")
			later.PublishAt = time.Now().Add(time.Hour)
			s.expect(s.submit(later), pipeline.Scheduled)
			s.expect(s.submit(article(doubtful)), pipeline.InReview)
		}
		s.stop()
		s.open()
		keyed := func(n int) pipeline.Submission {
			return pipeline.Submission{Author: "writer", Body: "x", IdempotencyKey: fmt.Sprint(n)}
		}
		ids := []pipeline.ID{s.submit(keyed(0)), s.submit(keyed(1)), s.submit(keyed(2))}
		s.refuses(pipeline.ErrBusy)(s.Submit(t.Context(), keyed(3)))
		if s.submit(keyed(0)) != ids[0] {
			t.Error("a repeat made another item")
		}
		must(s.Takedown(t.Context(), ids[0], nobody))
	})
}
