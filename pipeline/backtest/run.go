package backtest

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

const (
	day             = 24 * time.Hour
	examplesPerFlip = 15
	examplesOfCause = 5 // in one flip, so that the commonest leaves room for others
)

// A run is one backtest under way: one goroutine reads, and the others replay.
type run struct {
	pipeline      *pipeline.Pipeline
	before, after *audit.Moderator

	mu      sync.Mutex
	report  Backtest
	tally   Tally
	reviews Rates // in all
}

func (r *run) replayAll(ctx context.Context) error {
	request, since := r.report.Request, r.report.StartedAt.Add(-time.Duration(r.report.Days)*day)
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	expected, err := r.pipeline.CountPast(ctx, since, request.Limit)
	if err != nil {
		return err
	}
	r.mu.Lock()
	r.report.Expected = expected
	r.mu.Unlock()

	left := request.Limit
	for items, err := range r.pipeline.Past(ctx, since) {
		if err != nil {
			return cmp.Or(workers.Wait(), err)
		}
		items = items[:min(len(items), left)]
		workers.Go(func() error {
			for i := range items {
				if r.replay(ctx, &items[i]); ctx.Err() != nil {
					return ctx.Err()
				}
			}
			return nil
		})
		if left -= len(items); left == 0 {
			break
		}
	}
	return workers.Wait()
}

// A judgement is one policy's on an item.
type judgement struct {
	audit.Result
	scene audit.Scene
}

func (j *judgement) make(ctx context.Context, by *audit.Moderator, past audit.Replay) (err error) {
	if j.scene, err = by.Scene(past.Scene); err == nil {
		j.Result, err = by.Replay(ctx, past)
	}
	return err
}

// reviews is how many cases it opens, on average.
func (j *judgement) reviews() float64 {
	switch {
	case j.Action == audit.Review:
		return 1
	case j.Action == audit.Pass && j.Verdict == audit.Pass:
		return j.scene.SpotCheck
	}
	return 0
}

func (r *run) judge(ctx context.Context, item *pipeline.Past) (before, after judgement, err error) {
	defer func() { // as in a job, no item may stop the node
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	past, err := item.Replayable()
	if err == nil {
		past = past.Parsed()
		err = cmp.Or(before.make(ctx, r.before, past), after.make(ctx, r.after, past))
	}
	return before, after, err
}

func (r *run) replay(ctx context.Context, item *pipeline.Past) {
	before, after, err := r.judge(ctx, item)
	if ctx.Err() != nil {
		return
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	b := &r.report
	if b.Items++; b.Oldest.IsZero() || item.CreatedAt.Before(b.Oldest) {
		b.Oldest = item.CreatedAt
	}
	if err != nil {
		b.Unchecked++
		return
	}
	if item.HasMedia {
		b.WithMedia++
	}
	c := Compare(&before.Result, &after.Result, &before.scene, &after.scene)
	r.tally.Add(c)
	r.reviews.Before += before.reviews()
	r.reviews.After += after.reviews()
	if item.Decision != "" {
		decided := &b.Rejected
		if item.Decision == pipeline.EventApproved {
			decided = &b.Approved
		}
		decided.Before.add(c.From, 1)
		decided.After.add(c.To, 1)
	}
	if c.From != c.To {
		r.offer(Example{
			Item: item.Item, Revision: item.Revision, From: c.From, To: c.To, Decision: item.Decision,
			Cause: c.Cause(), Part: c.Finding.Part, Start: c.Finding.Start,
		})
	}
}

// offer keeps an example if there is room. Those that overrule a person have room of their own.
func (r *run) offer(e Example) {
	ofFlip, ofCause := 0, 0
	for i := range r.report.Examples {
		if kept := &r.report.Examples[i]; kept.From == e.From && kept.To == e.To && kept.Overrules() == e.Overrules() {
			if ofFlip++; kept.Cause == e.Cause {
				ofCause++
			}
		}
	}
	if ofFlip < examplesPerFlip && ofCause < examplesOfCause {
		r.report.Examples = append(r.report.Examples, e)
	}
}

func (r *run) snapshot() Backtest {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.report
	b.Summary, b.Seconds = r.tally.Summary(), time.Since(b.StartedAt).Seconds()
	b.Examples = slices.SortedFunc(slices.Values(b.Examples), func(a, b Example) int { return cmp.Compare(b.Item, a.Item) })
	if b.Items > 0 {
		days := float64(b.StartedAt.Sub(b.Oldest)) / float64(day)
		if b.Items < b.Limit || days <= 0 { // a site that is minutes old has not had a day's items a minute
			days = max(days, 1)
		}
		b.ReviewsADay = Rates{r.reviews.Before / days, r.reviews.After / days}
	}
	return b
}
