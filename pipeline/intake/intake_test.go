package intake_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/intake"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type site struct {
	*testing.T
	*embedded.Node
	redis *redis.Client
}

func open(t *testing.T, config pipeline.Config) site {
	t.Parallel()
	connection := redis.NewClient(&redis.Options{Addr: testserver.Redis(t).Addr})
	t.Cleanup(func() { connection.Close() })
	config.Moderator, config.Logger = must(audit.New(audit.Config{})), slog.New(slog.DiscardHandler)
	node := must(embedded.Open(t.Context(), t.TempDir(), config))
	t.Cleanup(func() { node.Close() })
	return site{t, node, connection}
}

func (s site) consume() {
	stopped := make(chan error)
	go func() { stopped <- intake.Run(s.Context(), s.redis, s.Pipeline, slog.New(slog.DiscardHandler)) }()
	s.Cleanup(func() {
		if err := <-stopped; err != nil {
			s.Error(err)
		}
	})
}

func (s site) send(task *asynq.Task, options ...asynq.Option) string {
	return must(asynq.NewClientFromRedisClient(s.redis).Enqueue(task, append(options, asynq.Queue(intake.Queue))...)).ID
}

func (s site) await(what string, done func(*asynq.QueueInfo) bool) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	defer cancel()
	for !done(must(asynq.NewInspectorFromRedisClient(s.redis).GetQueueInfo(intake.Queue))) {
		if time.Sleep(20 * time.Millisecond); ctx.Err() != nil {
			s.Fatalf("still waiting for %s", what)
		}
	}
}

func (s site) items() int {
	return len(must(s.Items(s.Context(), pipeline.ItemFilter{})).Items)
}

func (s site) drain(items, refused int) []pipeline.RefusedTask {
	s.Helper()
	var kept []pipeline.RefusedTask
	s.await(fmt.Sprintf("%d items and %d refused tasks", items, refused), func(q *asynq.QueueInfo) bool {
		kept = must(s.RefusedTasks(s.Context(), 0, 100))
		return q.Size == 0 && s.items() == items && len(kept) == refused
	})
	return kept
}

func article(key, body string) *asynq.Task {
	return must(intake.NewTask(pipeline.Submission{Author: "writer", Body: body, IdempotencyKey: key}))
}

func TestAKeyMakesOneItem(t *testing.T) {
	s := open(t, pipeline.Config{})
	s.consume()
	for range 5 {
		s.send(article("a", "hello"))
	}
	s.drain(1, 0)
	s.send(article("a", "goodbye"))
	if kept := s.drain(1, 1); !strings.Contains(kept[0].Error, "other content") {
		t.Errorf("%+v", kept)
	}
}

func TestMalformedTasksAreKept(t *testing.T) {
	s := open(t, pipeline.Config{})
	s.consume()
	const start = `{"idempotency_key":"k","author":"writer","body":"hello"`
	cases := []struct{ kind, payload, want string }{
		{intake.TaskType, "", "not a submission"},
		{intake.TaskType, "\xff\x00", "not UTF-8"},
		{intake.TaskType, `{"author":"writer","body":"hello"}`, "idempotency_key is missing"},
		{intake.TaskType, start + `,"publishAt":"2099-01-01T00:00:00Z"}`, "publishAt"},
		{intake.TaskType, start + `,"scene":"nowhere"}`, "nowhere"},
		{intake.TaskType, start + `,"media_from":["a.png"]}`, "none is configured"},
		{intake.TaskType, start + `}{}`, "goes on"},
		{"email:send", start + `}`, "email:send"},
	}
	sent := map[string]int{}
	for i, c := range cases {
		sent[s.send(asynq.NewTask(c.kind, []byte(c.payload)))] = i
	}
	for _, kept := range s.drain(0, len(cases)) {
		c := cases[sent[kept.TaskID]]
		if payload := must(s.RefusedPayload(t.Context(), kept.ID)); string(payload) != c.payload || !strings.Contains(kept.Error, c.want) {
			t.Errorf("sent %q; kept %q with %q", c.payload, payload, kept.Error)
		}
	}
}

func TestTasksOutlastAnOutageWhateverTheirRetryLimit(t *testing.T) {
	s := open(t, pipeline.Config{})
	must(s.DB.ExecContext(t.Context(), "CREATE TRIGGER outage BEFORE INSERT ON items BEGIN SELECT RAISE(ABORT, 'disk full'); END"))
	s.send(article("a", "hello"), asynq.MaxRetry(0))
	s.send(article("b", "hello"), asynq.MaxRetry(1))
	s.consume()
	s.await("both to be postponed", func(q *asynq.QueueInfo) bool { return q.Retry >= 1 && q.Retry+q.Scheduled == 2 })
	must(s.DB.ExecContext(t.Context(), "DROP TRIGGER outage"))
	s.drain(2, 0)
}

func TestTasksWaitOutARateLimit(t *testing.T) {
	s := open(t, pipeline.Config{AuthorRate: 2})
	for _, key := range []string{"a", "b", "c", "d", "e", "f"} {
		s.send(article(key, "hello"))
	}
	s.consume()
	s.await("the rest to wait", func(q *asynq.QueueInfo) bool { return q.Retry > 0 && q.Retry+s.items() == 6 })
}

func TestArchivedTasksAreRescued(t *testing.T) {
	s := open(t, pipeline.Config{})
	s.send(article("a", "hello"), asynq.MaxRetry(0), asynq.Deadline(time.Now().Add(-time.Hour)))
	s.consume()
	s.drain(1, 0)
}

func TestArchivedTasksAreRescuedAfterAWipe(t *testing.T) {
	s := open(t, pipeline.Config{})
	producer := asynq.NewClientFromRedisClient(s.redis)
	must(producer.Enqueue(article("a", "wiped")))
	must(s.redis.FlushDB(t.Context()).Result())
	must(producer.Enqueue(article("b", "hello"), asynq.MaxRetry(0), asynq.Deadline(time.Now().Add(-time.Hour))))
	s.consume()
	for start := time.Now(); s.items() == 0; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("the task stayed in the archive")
		}
	}
}
