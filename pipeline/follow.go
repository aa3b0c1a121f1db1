package pipeline

// Webhooks, Kafka, the search index and the metrics all read the feed behind
// the pipeline's back, each from a cursor of its own. One that is down only
// falls behind: nothing waits for it, and the feed keeps what it has not seen.

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	consumerLease        = 15 * time.Second
	claimPoll            = time.Second
	firstConsumerBackoff = 500 * time.Millisecond
	maxConsumerBackoff   = 15 * time.Second
)

// A Consumer is handed every event, in order, at least once.
type Consumer struct {
	// Name identifies its cursor. A new name starts at the first event.
	Name string

	// Handle gets up to [MaxEvents] at a time. After an error it gets the same
	// ones again, perhaps with more, for as long as it takes.
	Handle func(context.Context, []Event) error

	// Pause lets events gather between batches, unless there is a backlog.
	Pause time.Duration

	// Yield is how long each batch may wait while the node takes a burst of
	// submissions, whose callers need the cores more.
	Yield time.Duration
}

// Follow runs c until ctx ends. Of the nodes that follow under one name, one
// holds a lease and does the work; another takes over if it dies.
func (p *Pipeline) Follow(ctx context.Context, c Consumer) {
	for {
		held, err := p.claimCursor(ctx, c.Name)
		if err == nil {
			err = p.followLeased(ctx, c, held)
		}
		if ctx.Err() == nil && !errors.Is(err, errCursorTaken) {
			p.config.Logger.Warn("cannot follow the events", "consumer", c.Name, "error", err)
		}
		if !rest(ctx, claimPoll) {
			return
		}
	}
}

// followLeased returns once the lease is lost or ctx ends.
func (p *Pipeline) followLeased(ctx context.Context, c Consumer, held cursorRow) error {
	ctx, stop := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		// Stops the work in time even if a renewal hangs.
		expiry := time.AfterFunc(held.leaseUntil.Sub(p.now()), func() { stop(errors.New("the lease ran out")) })
		defer expiry.Stop()
		for rest(ctx, consumerLease/3) {
			until := p.now().Add(consumerLease)
			if err := p.updateCursor(ctx, held, "lease_until = ?", micros(until)); err != nil {
				stop(err)
			}
			expiry.Reset(until.Sub(p.now()))
		}
	})
	stop(p.consume(ctx, c, held))
	renewing.Wait()

	releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = p.updateCursor(releasing, held, "lease_until = ?", micros(p.now())) // or else it runs out
	return context.Cause(ctx)
}

func (p *Pipeline) consume(ctx context.Context, c Consumer, held cursorRow) error {
	for after, backoff := held.seq, firstConsumerBackoff; ctx.Err() == nil; {
		p.outwaitBurst(ctx, c.Yield)
		events, err := p.Events(ctx, after, MaxEvents, claimPoll)
		if err == nil {
			err = held.check(ctx, p.sql)
		}
		if err != nil {
			return err
		}
		if len(events) == 0 {
			continue
		}

		if failure := c.Handle(ctx, events); failure != nil {
			if ctx.Err() != nil {
				break
			}
			delay := backoff/2 + rand.N(backoff/2)
			p.config.Logger.Warn("events were not handled, and will be retried",
				"consumer", c.Name, "after", after, "retry_in", delay.Round(time.Millisecond), "error", failure)
			if err := p.updateCursor(ctx, held, "error = ?", clip(failure.Error(), maxReason)); err != nil {
				return err
			}
			rest(ctx, delay)
			backoff = min(2*backoff, maxConsumerBackoff)
			continue
		}

		after, backoff = events[len(events)-1].Seq, firstConsumerBackoff
		if err := p.updateCursor(context.WithoutCancel(ctx), held, "seq = ?, error = ''", after); err != nil {
			return err
		}
		if len(events) < MaxEvents {
			rest(ctx, c.Pause)
		}
	}
	return ctx.Err()
}
