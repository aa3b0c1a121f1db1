package queue_test

import (
	"context"
	"crypto/tls"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hibiken/asynq"

	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/queue"
)

func TestParseRedisURL(t *testing.T) {
	for address, want := range map[string]asynq.RedisConnOpt{
		"redis://h":                   asynq.RedisClientOpt{Addr: "h:6379"},
		"rediss://u:p%2F@,@[::1]:1/2": asynq.RedisClientOpt{Addr: "[::1]:1", Username: "u", Password: "p/@,", DB: 2, TLSConfig: &tls.Config{MinVersion: tls.VersionTLS12}},
		"redis-cluster://:p@a:1,b":    asynq.RedisClusterClientOpt{Addrs: []string{"a:1", "b:6379"}, Password: "p"},
		"redis-sentinel://u:p@a,b:2/3?master=m&sentinel_password=s": asynq.RedisFailoverClientOpt{
			MasterName: "m", SentinelAddrs: []string{"a:26379", "b:2"}, Username: "u", Password: "p", DB: 3, SentinelPassword: "s",
		},
		"h:6379": nil, "redis://:secret/x@h": nil, "redis://:secret@a,b": nil, "redis-sentinel://:secret@h": nil, "redis-cluster://h/1": nil,
	} {
		got, err := queue.ParseRedisURL(address)
		if !reflect.DeepEqual(got, want) || (err != nil) != (want == nil) || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %+v, %v", address, got, err)
		}
	}
}

// table stands in for SQL. Its videos never end.
type table struct {
	mu      sync.Mutex
	waiting []pipeline.Ticket
}

func (*table) Now() time.Time { return time.Now() }

func (j *table) Due(_ context.Context, lane pipeline.Lane, by time.Time, limit int) (due []pipeline.Ticket, _ error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, t := range j.waiting {
		if t.Lane == lane && !t.Due.After(by) && len(due) < limit {
			due = append(due, t)
		}
	}
	return due, nil
}

func (j *table) Run(ctx context.Context, t pipeline.Ticket) error {
	if t.Lane == pipeline.LaneVideo {
		<-ctx.Done()
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waiting = slices.DeleteFunc(j.waiting, func(w pipeline.Ticket) bool { return w.Job == t.Job })
	return nil
}

func TestUnannouncedJobsRunBehindEndlessVideos(t *testing.T) {
	const videos, others = 200, 1500
	log := slog.New(slog.DiscardHandler)
	for name, open := range map[string]func(*testing.T) pipeline.Queue{
		"local": func(*testing.T) pipeline.Queue { return queue.NewLocal(log) },
		"redis": func(t *testing.T) pipeline.Queue {
			q, err := queue.NewRedis(testserver.Redis(t).URL, log)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { q.Close() })
			return q
		},
	} {
		t.Run(name, func(t *testing.T) {
			q, jobs := open(t), &table{}
			for i := range videos + others {
				lane := []pipeline.Lane{pipeline.LaneText, pipeline.LanePages}[i%2]
				if i < videos {
					lane = pipeline.LaneVideo
				}
				jobs.waiting = append(jobs.waiting, pipeline.Ticket{Job: pipeline.ID(i), Lane: lane, Due: time.Now()})
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			var working sync.WaitGroup
			defer working.Wait()
			defer cancel()
			working.Go(func() {
				if err := q.Work(ctx, jobs); err != nil {
					t.Error(err)
				}
			})
			for left := -1; left != videos; time.Sleep(10 * time.Millisecond) {
				if ctx.Err() != nil {
					t.Fatalf("%d jobs never ran", left-videos)
				}
				jobs.mu.Lock()
				left = len(jobs.waiting)
				jobs.mu.Unlock()
			}
		})
	}
}
