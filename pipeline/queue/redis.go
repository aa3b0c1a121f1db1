package queue

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/moderation/moderation/pipeline"
)

const (
	siteKey   = "moderation:site"
	siteLease = 10 * time.Second

	// outbox is how many of a lane's tickets may wait for Redis. The rest are left to the sweep.
	outbox = 4096
)

// Redis hands jobs to the nodes of a site through asynq. It carries only tickets
// that are due, and a sweep from SQL replaces any that it loses, so Redis may
// be stopped or wiped at any time.
type Redis struct {
	redis redis.UniversalClient
	log   *slog.Logger
	lanes map[pipeline.Lane]*redisLane

	open       context.Context // until Close
	close      context.CancelFunc
	background sync.WaitGroup
	joined     sync.Once
}

// NewRedis returns a queue on the server that [ParseRedisURL] finds in address.
func NewRedis(address string, log *slog.Logger) (*Redis, error) {
	options, err := ParseRedisURL(address)
	if err != nil {
		return nil, err
	}
	q := &Redis{redis: options.MakeRedisClient().(redis.UniversalClient), log: log, lanes: map[pipeline.Lane]*redisLane{}}
	q.open, q.close = context.WithCancel(context.Background())
	client := asynq.NewClientFromRedisClient(q.redis)
	for name, workers := range laneWorkers() {
		l := &redisLane{
			name: name, redis: q.redis, client: client, log: log.With("lane", name), outbox: make(chan pipeline.Ticket, outbox),
			fresh: "moderation:" + string(name), swept: "moderation:" + string(name) + ":swept",
			workers: workers, perTask: 1, poll: 200 * time.Millisecond,
		}
		l.outages = newSparseLog(l.log)
		if name == pipeline.LaneText || name == pipeline.LanePages {
			// A task costs more than a quick job, so under load several share one.
			l.workers, l.perTask, l.poll = 16, 8, 25*time.Millisecond
		}
		q.lanes[name] = l
		q.background.Go(func() { l.drainOutbox(q.open) })
	}
	return q, nil
}

// Close disconnects. Call it after Work has returned.
func (q *Redis) Close() error {
	q.close()
	q.background.Wait()
	return q.redis.Close()
}

// Join marks the server as the site's, for as long as one of its nodes is up.
func (q *Redis) Join(ctx context.Context, site string) error {
	if err := q.mark(ctx, site); err != nil {
		return err
	}
	q.joined.Do(func() {
		q.background.Go(func() {
			outages := newSparseLog(q.log)
			for pause(q.open, siteLease/4) {
				if err := q.mark(q.open, site); err != nil && q.open.Err() == nil {
					outages.failed("jobs cannot be handed out", err.Error())
				}
			}
		})
	})
	return nil
}

var markScript = redis.NewScript(`
if (redis.call("GET", KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
redis.call("SET", KEYS[1], ARGV[1], "PX", ARGV[2])
return 1`)

func (q *Redis) mark(ctx context.Context, site string) error {
	ours, err := markScript.Run(ctx, q.redis, []string{siteKey}, site, siteLease.Milliseconds()).Bool()
	switch {
	case err != nil:
		return fmt.Errorf("reaching Redis: %w", err)
	case !ours:
		return fmt.Errorf("%w: a node with another database has used this Redis in the last %s", pipeline.ErrOtherSite, siteLease)
	}
	return nil
}

// Notify sends the tickets that are due. The sweep finds the others in their time.
func (q *Redis) Notify(now time.Time, tickets []pipeline.Ticket) {
	for _, t := range tickets {
		if t.Due.After(now) {
			continue
		}
		select {
		case q.lanes[t.Lane].outbox <- t:
		default:
		}
	}
}

// Work runs jobs until ctx ends, and waits for those that are running.
func (q *Redis) Work(ctx context.Context, jobs pipeline.Jobs) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, l := range q.lanes {
		group.Go(func() error { return l.work(ctx, jobs) })
	}
	return group.Wait()
}
