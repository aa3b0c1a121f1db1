package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/internal/redispace"
)

// A redisLane has two asynq queues, and workers of its own.
type redisLane struct {
	name         pipeline.Lane
	fresh, swept string // the queues; swept goes first
	workers      int
	perTask      int
	poll         time.Duration

	redis   redis.UniversalClient
	client  *asynq.Client
	log     *slog.Logger
	outages *sparseLog
	outbox  chan pipeline.Ticket
	reached atomic.Int64 // the due time, in microseconds, of the last ticket taken from fresh
}

func (l *redisLane) drainOutbox(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case first := <-l.outbox:
			tickets := []pipeline.Ticket{first}
			for range len(l.outbox) {
				tickets = append(tickets, <-l.outbox)
			}
			_ = l.send(ctx, l.fresh, tickets) // the sweep makes up for it, and Join reports an outage
		}
	}
}

func (l *redisLane) send(ctx context.Context, queue string, tickets []pipeline.Ticket) error {
	for some := range slices.Chunk(tickets, l.perTask) {
		payload, err := json.Marshal(some)
		if err != nil {
			return err
		}
		// Retries and time limits belong to SQL, so asynq's are set out of the way.
		_, err = l.client.EnqueueContext(ctx, asynq.NewTask(queue, payload), asynq.Queue(queue), asynq.MaxRetry(1), asynq.Timeout(24*time.Hour))
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *redisLane) work(ctx context.Context, jobs pipeline.Jobs) error {
	server := asynq.NewServerFromRedisClient(redispace.Client(ctx, l.redis), asynq.Config{
		Concurrency: l.workers, Queues: map[string]int{l.swept: 2, l.fresh: 1}, StrictPriority: true,
		TaskCheckInterval: l.poll, Logger: asynqLog{l.outages}, LogLevel: asynq.WarnLevel,
	})
	var running sync.RWMutex // asynq abandons handlers that outlast its patience
	err := server.Start(asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error {
		running.RLock()
		defer running.RUnlock()
		return l.run(ctx, jobs, task)
	}))
	if err != nil {
		return err
	}
	l.keepSweeping(ctx, jobs)
	server.Shutdown()
	running.Lock()
	defer running.Unlock()
	return nil
}

func (l *redisLane) run(ctx context.Context, jobs pipeline.Jobs, task *asynq.Task) error {
	var tickets []pipeline.Ticket
	if err := json.Unmarshal(task.Payload(), &tickets); err != nil {
		return fmt.Errorf("%w: %w", asynq.SkipRetry, err)
	}
	var group sync.WaitGroup
	for _, t := range tickets {
		if task.Type() == l.fresh {
			l.reached.Store(t.Due.UnixMicro())
		}
		group.Go(func() {
			if ctx.Err() != nil {
				return // the sweep hands it to another node
			}
			if err := jobs.Run(ctx, t); err != nil && ctx.Err() == nil {
				logFailure(l.log, t, err)
			}
		})
	}
	group.Wait()
	return nil
}

// pause reports whether ctx outlasted d.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
