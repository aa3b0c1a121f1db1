package pipeline_test

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/mysqldb"
	"github.com/moderation/moderation/pipeline/objects"
	"github.com/moderation/moderation/pipeline/queue"
)

func TestNodesStartTogetherAndShareTheWork(t *testing.T) {
	t.Parallel()
	connect := backends["servers"](t)
	nodes := []*site{newSite(t, connect), newSite(t, connect), newSite(t, connect), newSite(t, connect)}
	var group sync.WaitGroup
	group.Go(nodes[0].open) // only accepts
	for _, s := range nodes[1:] {
		group.Go(s.start)
	}
	group.Wait()

	const each = 25
	ids := make([][each]pipeline.ID, len(nodes))
	for n, s := range nodes {
		for i := range each {
			group.Go(func() {
				sub := article("hello")
				sub.IdempotencyKey = fmt.Sprint(i)
				ids[n][i] = s.submit(sub)
			})
		}
	}
	group.Wait()
	numbers := map[pipeline.ID]bool{}
	for n, s := range nodes {
		if ids[n] != ids[0] {
			t.Errorf("the same keys made other items on node %d", n)
		}
		numbers[s.submit(article("own"))>>12&1023] = true
	}
	if len(numbers) != len(nodes) {
		t.Errorf("%d nodes have the numbers %v", len(nodes), numbers)
	}
	for _, id := range ids[0] {
		nodes[0].expect(id, pipeline.Published)
		nodes[0].expectHistory(id, pipeline.EventSubmitted, pipeline.EventPassed, pipeline.EventPublished)
	}
}

func TestANodeWithOtherStorageIsRefused(t *testing.T) {
	t.Parallel()
	database, redis, bucket := servers.Database(t), testserver.Redis(t).URL, servers.Bucket(t)
	first := newSite(t, onServers(t, database, redis, bucket))
	first.open()
	for name, connect := range map[string]func(*pipeline.Config){
		"a folder":         func(c *pipeline.Config) { c.DB = must(mysqldb.Open(t.Context(), database)) },
		"another bucket":   onServers(t, database, redis, servers.Bucket(t)),
		"another database": func(c *pipeline.Config) { c.Objects = must(objects.OpenS3(t.Context(), bucket)) },
		"only the queue":   func(c *pipeline.Config) { c.Queue = must(queue.NewRedis(redis, c.Logger)) },
	} {
		c := first.config
		c.Moderator = must(audit.New(first.rules))
		connect(&c)
		if _, err := embedded.Open(t.Context(), t.TempDir(), c); !errors.Is(err, pipeline.ErrOtherSite) {
			t.Errorf("with %s: %v", name, err)
		}
	}
}

func TestANodeThatLostItsNumberTakesAnother(t *testing.T) {
	eachBackend(t, func(_ *testing.T, s *site) {
		s.open()
		must(s.DB.Exec("UPDATE nodes SET holder = 'other', name = 'other'"))
		s.eventually("its IDs have number 1", func() bool {
			time.Sleep(100 * time.Millisecond)
			return s.submit(article("a"))>>12&1023 == 1
		})
	})
}

// Only the database's clock counts, here set an hour behind the node's.
func TestANodeWhoseClockIsAheadDoesNotPublishEarly(t *testing.T) {
	t.Parallel()
	database := servers.Database(t) + "?timestamp=" + url.QueryEscape("UNIX_TIMESTAMP(SYSDATE(6)) - 3600")
	connect := onServers(t, database, testserver.Redis(t).URL, servers.Bucket(t))
	s := newSite(t, func(c *pipeline.Config) {
		connect(c)
		c.DB.SetMaxIdleConns(0) // a session's timestamp stands still, and so no retry would ever fall due
	})
	s.config.RetryDelay = 3 * time.Second // past the next reading of the clock
	var failed atomic.Bool
	s.onPut = func(string) error {
		if failed.CompareAndSwap(false, true) {
			return errors.New("a hiccup")
		}
		return nil
	}
	s.start()
	sub := article("later")
	sub.PublishAt = time.Now().Add(-time.Minute)
	later := s.submit(sub)
	s.expect(later, pipeline.Scheduled)
	s.expect(s.submit(article("now")), pipeline.Published)
	if s.stored(pageOf(later)) {
		t.Error("the page is there early")
	}
}

func TestOutages(t *testing.T) {
	t.Parallel()
	database, redis, store := testserver.MySQL(t), testserver.Redis(t), testserver.MinIO(t)
	s := newSite(t, onServers(t, database.URL, redis.URL, store.URL))
	s.config.RetryDelay = 100 * time.Millisecond
	s.start()

	redis.Stop()
	id := s.submit(article("without Redis"))
	if h := s.Health(t.Context()); h.Queue == nil || h.Database != nil || h.Objects != nil {
		t.Errorf("without Redis: %+v", h)
	}
	redis.Start(t)
	s.expect(id, pipeline.Published)

	store.Stop()
	id = s.submit(article("without MinIO"))
	if h := s.Health(t.Context()); h.Objects == nil {
		t.Errorf("without MinIO: %+v", h)
	}
	store.Start(t)
	s.expect(id, pipeline.Published)

	database.Stop()
	if _, err := s.Submit(t.Context(), article("refused")); err == nil || s.Health(t.Context()).Database == nil {
		t.Errorf("without the database, Submit gives %v and the node is well", err)
	}
	database.Start(t)
	s.expect(s.submit(article("after a restart")), pipeline.Published)
}

func onRedis(t *testing.T, address string) *site {
	folder := filepath.Join(t.TempDir(), "objects")
	return newSite(t, func(c *pipeline.Config) {
		c.Queue, c.Objects = must(queue.NewRedis(address, c.Logger)), must(objects.OpenDir(folder))
	})
}

func TestRedisSentinel(t *testing.T) {
	t.Parallel()
	address, master := testserver.RedisSentinel(t)
	s := onRedis(t, address)
	s.start()
	s.expect(s.submit(article("before")), pipeline.Published)
	master.Stop()
	s.expect(s.submit(article("during the failover")), pipeline.Published)
}

func TestRedisCluster(t *testing.T) {
	t.Parallel()
	s := onRedis(t, testserver.RedisCluster(t))
	s.start()
	sub := article("with a picture")
	sub.Media = []pipeline.ID{s.upload()}
	s.expect(s.submit(sub), pipeline.Published)
	s.expect(s.submit(article(blocked)), pipeline.Rejected)
}

func TestTheWriterLeavesADemotedPrimary(t *testing.T) {
	t.Parallel()
	s := newSite(t, backends["servers"](t))
	s.open()
	s.check(s.Demote(t.Context()))
	if _, err := s.Submit(t.Context(), article("first")); err != nil && !errors.Is(err, pipeline.ErrUnavailable) {
		t.Errorf("a read-only server is not reported as an outage: %v", err)
	}
	s.submit(article("second"))
}
