package queue

// The sweep sends what SQL says is due and Redis does not hold: jobs that were
// scheduled, that lost their node, or whose ticket was lost. It must not send a
// backlog twice. Tickets leave the fresh queue in order, so a job is missing if
// it is still unclaimed although later ones have left, or although that queue
// is empty. Its own tickets go to the swept queue, which it fills only when
// empty. A wrong guess costs a ticket that is out of date, and nothing more.

import (
	"context"
	"time"

	"github.com/moderation/moderation/pipeline"
)

const (
	sweepEvery = 150 * time.Millisecond
	inFlight   = 200 * time.Millisecond // allowed for a ticket to reach Redis, or to be claimed
	sweepTasks = 64
)

func (l *redisLane) keepSweeping(ctx context.Context, jobs pipeline.Jobs) {
	for delay := time.Duration(0); pause(ctx, delay); {
		delay = sweepEvery
		if err := l.sweep(ctx, jobs); err != nil && ctx.Err() == nil {
			l.outages.failed("cannot sweep for due jobs", err.Error())
			delay = time.Second
		}
	}
}

func (l *redisLane) sweep(ctx context.Context, jobs pipeline.Jobs) error {
	if busy, err := l.holdsTasks(ctx, l.swept); err != nil || busy {
		return err
	}
	backlog, err := l.holdsTasks(ctx, l.fresh)
	if err != nil {
		return err
	}
	by := jobs.Now()
	if backlog {
		by = time.UnixMicro(l.reached.Load())
	}
	tickets, err := jobs.Due(ctx, l.name, by.Add(-inFlight), sweepTasks*l.perTask)
	if err != nil || len(tickets) == 0 {
		return err
	}
	if first, err := l.redis.SetNX(ctx, l.swept+":turn", 1, sweepEvery).Result(); err != nil || !first {
		return err // another node is sending the same
	}
	return l.send(ctx, l.swept, tickets)
}

// holdsTasks reads asynq's list itself: its Inspector samples the memory of a
// whole queue for a count.
func (l *redisLane) holdsTasks(ctx context.Context, queue string) (bool, error) {
	pending, err := l.redis.LLen(ctx, "asynq:{"+queue+"}:pending").Result()
	return pending > 0, err
}
