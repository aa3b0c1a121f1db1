package intake

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/internal/redispace"
)

const (
	concurrency    = 32 // enough for submits to share commits
	pollInterval   = 100 * time.Millisecond
	outageDelay    = 2 * time.Second
	rescueInterval = 5 * time.Second
)

// errLater marks a task that waits for no fault of its own, and so spends no retry.
var errLater = errors.New("to be tried again")

type consumer struct {
	pipeline *pipeline.Pipeline
	redis    redis.UniversalClient
	client   *asynq.Client
	log      *slog.Logger
}

// Run submits the tasks of [Queue] to p until ctx ends. Any number of nodes may
// run it at once. It leaves the connection open.
func Run(ctx context.Context, connection redis.UniversalClient, p *pipeline.Pipeline, log *slog.Logger) error {
	c := &consumer{pipeline: p, redis: connection, client: asynq.NewClientFromRedisClient(connection), log: log}
	server := asynq.NewServerFromRedisClient(redispace.Client(ctx, connection), asynq.Config{
		Queues:                   map[string]int{Queue: 1},
		Concurrency:              concurrency,
		TaskCheckInterval:        pollInterval,
		DelayedTaskCheckInterval: time.Second,
		IsFailure:                func(err error) bool { return !errors.Is(err, errLater) },
		RetryDelayFunc:           func(_ int, err error, _ *asynq.Task) time.Duration { return delay(err) },
		LogLevel:                 asynq.FatalLevel, // rescue reports an outage, once and through log
	})
	if err := server.Start(c); err != nil {
		return err
	}
	defer server.Shutdown()
	inspector := asynq.NewInspectorFromRedisClient(connection)
	for failing := false; ; {
		err := c.rescue(ctx, inspector)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("the intake queue cannot be read", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(rescueInterval):
		}
	}
}

// ProcessTask succeeds only once the task is safe somewhere else.
func (c *consumer) ProcessTask(ctx context.Context, task *asynq.Task) error {
	id, _ := asynq.GetTaskID(ctx)
	err := c.submit(ctx, task)
	if hopeless(err) {
		c.log.Warn("task refused; GET /v1/refused-tasks lists it", "task", id, "error", err)
		err = c.pipeline.KeepRefusedTask(ctx, id, task.Type(), task.Payload(), err)
	}
	if err == nil {
		return nil
	}
	if _, pushedBack := errors.AsType[*pipeline.RetryError](err); !pushedBack {
		c.log.Warn("task postponed", "task", id, "error", err)
	}
	retried, _ := asynq.GetRetryCount(ctx)
	if limit, _ := asynq.GetMaxRetry(ctx); retried >= limit { // asynq would archive it, failure or not
		return c.requeue(ctx, task, delay(err))
	}
	return fmt.Errorf("%w: %w", errLater, err)
}

func (c *consumer) submit(ctx context.Context, task *asynq.Task) error {
	submission, err := decode(task)
	if err == nil {
		_, err = c.pipeline.Submit(ctx, submission)
	}
	return err
}

func hopeless(err error) bool {
	return errors.Is(err, pipeline.ErrInvalid) || errors.Is(err, pipeline.ErrTooLarge) || errors.Is(err, pipeline.ErrUnsupported) ||
		errors.Is(err, pipeline.ErrConflict) || errors.Is(err, pipeline.ErrNotFound)
}

// delay spreads the tasks that were refused together.
func delay(err error) time.Duration {
	wait := outageDelay
	if refusal, ok := errors.AsType[*pipeline.RetryError](err); ok {
		wait = max(refusal.After, time.Second)
	}
	return wait + rand.N(wait)
}

// requeue adds a copy of a task that has none of its producer's limits.
func (c *consumer) requeue(ctx context.Context, task *asynq.Task, after time.Duration) error {
	_, err := c.client.EnqueueContext(ctx, asynq.NewTask(task.Type(), task.Payload()), asynq.Queue(Queue), asynq.ProcessIn(after))
	return err
}

// rescue empties asynq's archive, which drops its oldest tasks. A task gets
// there without our say when its deadline passes, or a node dies on its last try.
func (c *consumer) rescue(ctx context.Context, inspector *asynq.Inspector) error {
	for ctx.Err() == nil {
		archived, err := inspector.ListArchivedTasks(Queue)
		if errors.Is(err, asynq.ErrQueueNotFound) {
			// A producer lists its queue only once, so not again after Redis has been wiped.
			return c.redis.SAdd(ctx, "asynq:queues", Queue).Err()
		}
		if len(archived) == 0 {
			return err
		}
		for _, info := range archived {
			if err := c.requeue(ctx, asynq.NewTask(info.Type, info.Payload), 0); err != nil {
				return err
			}
			if err := inspector.DeleteTask(Queue, info.ID); err != nil && !errors.Is(err, asynq.ErrTaskNotFound) {
				return err
			}
		}
	}
	return nil
}
