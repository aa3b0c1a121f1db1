package pipeline_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moderation/moderation/pipeline"
)

func TestAConsumerYieldsToABurstForAWhile(t *testing.T) {
	for _, c := range []struct {
		name               string
		perSecond          int
		yield, least, most time.Duration
	}{
		{"a trickle", 5, time.Hour, 0, 0},
		{"a burst, until the limit", 300, time.Second, time.Second, time.Second},
		{"a burst, until it is over", 300, time.Hour, time.Second, 3 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))) // the bubble begins before the first ID
			s := newSite(t, backends["embedded"](t))
			s.open()
			s.submit(article("makes the first count, which would otherwise race the burst"))
			var group sync.WaitGroup
			for range c.perSecond {
				group.Go(func() { s.submit(article("hello")) })
			}
			group.Wait()
			time.Sleep(1100 * time.Millisecond)
			s.submit(article("counts the backlog"))

			ctx, stop := context.WithCancel(t.Context())
			began, waited := time.Now(), time.Duration(0)
			s.Follow(ctx, pipeline.Consumer{Name: "test", Yield: c.yield, Handle: func(context.Context, []pipeline.Event) error {
				waited = time.Since(began)
				stop()
				return nil
			}})
			if waited < c.least || waited > c.most {
				t.Errorf("%s: waited %v", c.name, waited)
			}
		})
	}
}
