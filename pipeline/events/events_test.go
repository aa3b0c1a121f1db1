package events_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/events"
	"github.com/moderation/moderation/pipeline/mysqldb"
	"github.com/moderation/moderation/pipeline/objects"
)

const (
	oldSecret = "whsec_b2xkIG9sZCBvbGQgb2xkIG9sZCBvbGQgb2xk"
	newSecret = "whsec_bmV3IG5ldyBuZXcgbmV3IG5ldyBuZXcgbmV3"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func background(t *testing.T, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func open(t *testing.T, config pipeline.Config) *embedded.Node {
	config.Moderator, config.AuthorRate = must(audit.New(audit.Config{})), -1
	node := must(embedded.Open(t.Context(), t.TempDir(), config))
	t.Cleanup(func() { node.Close() })
	background(t, func(ctx context.Context) { _ = node.Run(ctx) })
	return node
}

func follow(t *testing.T, node *embedded.Node, handle func(context.Context, []pipeline.Event) error) (stop func()) {
	return background(t, func(ctx context.Context) { node.Follow(ctx, pipeline.Consumer{Name: "test", Handle: handle}) })
}

// publish makes three events for each item.
func publish(t *testing.T, node *embedded.Node, items int) {
	for range items {
		item := must(node.Submit(t.Context(), pipeline.Submission{Author: "writer", Body: "hello", ExternalID: "x", Metadata: json.RawMessage(`{"n":1}`)}))
		if item = must(node.Wait(t.Context(), item.ID, time.Minute)); item.State != pipeline.Published {
			t.Errorf("the item is %s", item.State)
		}
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for " + what)
		}
	}
}

func progress(t *testing.T, node *embedded.Node, ok func(pipeline.Progress) bool) func() bool {
	return func() bool { all := must(node.Consumers(t.Context())); return len(all) == 1 && ok(all[0]) }
}

func caughtUp(p pipeline.Progress) bool { return p.Behind == 0 && p.Error == "" }
func failing(p pipeline.Progress) bool  { return p.Error != "" }

// An inbox holds the types of each item's messages, in order of arrival.
type inbox struct {
	sync.Mutex
	types map[pipeline.ID]string
}

func (in *inbox) add(t *testing.T, body []byte) pipeline.ID {
	var m events.Message
	if err := json.Unmarshal(body, &m); err != nil || m.Data.ExternalID != "x" || string(m.Data.Metadata) != `{"n":1}` {
		t.Errorf("message %s: %v", body, err)
	}
	in.Lock()
	defer in.Unlock()
	in.types[m.Data.Item] += m.Type + " "
	return m.Data.Item
}

func (in *inbox) check(t *testing.T, items int) {
	in.Lock()
	defer in.Unlock()
	if len(in.types) != items {
		t.Errorf("heard of %d items, want %d", len(in.types), items)
	}
	for id, types := range in.types {
		if types != "item.submitted item.passed item.published " {
			t.Errorf("item %s: %s", id, types)
		}
	}
}

func TestWebhookOutlastsAnOutage(t *testing.T) {
	in := inbox{types: map[pipeline.ID]string{}}
	var up atomic.Bool
	var calls atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for _, secret := range []string{oldSecret, newSecret} {
			if err := must(standardwebhooks.NewWebhook(secret)).Verify(body, r.Header); err != nil {
				t.Error(err)
			}
		}
		switch {
		case r.URL.Path == "/elsewhere":
			t.Error("a redirect was followed")
		case !up.Load():
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case calls.Add(1)%25 == 0:
			w.WriteHeader(http.StatusInternalServerError)
		default:
			in.add(t, body)
		}
	}))
	t.Cleanup(endpoint.Close)
	node := open(t, pipeline.Config{})
	follow(t, node, must(events.NewWebhook(endpoint.URL, oldSecret, newSecret)).Handle)
	publish(t, node, 20)
	eventually(t, "the failure", progress(t, node, failing))
	up.Store(true)
	eventually(t, "delivery", progress(t, node, caughtUp))
	in.check(t, 20)
}

func TestWebhookHonoursRetryAfter(t *testing.T) {
	var calls atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer endpoint.Close()
	hook, batch := must(events.NewWebhook(endpoint.URL, newSecret)), []pipeline.Event{{Seq: 1, Item: 1}}
	first := hook.Handle(t.Context(), batch)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if second := hook.Handle(ctx, batch); first == nil || second == nil || calls.Load() != 1 {
		t.Errorf("%d calls: %v, then %v", calls.Load(), first, second)
	}
}

func TestWebhookSettings(t *testing.T) {
	for _, c := range [][]string{{"example.com", newSecret}, {"https://example.com"}, {"https://example.com", "c2hvcnQ="}} {
		if _, err := events.NewWebhook(c[0], c[1:]...); err == nil {
			t.Errorf("%q was accepted", c)
		}
	}
}

func TestKafkaOutlastsAnOutage(t *testing.T) {
	cluster := must(kfake.NewCluster(kfake.SeedTopics(4, "events")))
	t.Cleanup(cluster.Close)
	var up atomic.Bool
	cluster.ControlKey(int16(kmsg.Produce), func(r kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		if up.Load() {
			return nil, nil, false
		}
		refusal := r.ResponseKind().(*kmsg.ProduceResponse)
		for _, topic := range r.(*kmsg.ProduceRequest).Topics {
			answer := kmsg.ProduceResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
			for _, p := range topic.Partitions {
				answer.Partitions = append(answer.Partitions, kmsg.ProduceResponseTopicPartition{Partition: p.Partition, ErrorCode: kerr.TopicAuthorizationFailed.Code})
			}
			refusal.Topics = append(refusal.Topics, answer)
		}
		return refusal, nil, true
	})
	brokers := kgo.SeedBrokers(cluster.ListenAddrs()...)
	kafka := must(events.NewKafka("events", brokers))
	t.Cleanup(kafka.Close)
	node := open(t, pipeline.Config{})
	follow(t, node, kafka.Handle)
	publish(t, node, 20)
	eventually(t, "the failure", progress(t, node, failing))
	up.Store(true)
	eventually(t, "delivery", progress(t, node, caughtUp))

	reader := must(kgo.NewClient(brokers, kgo.ConsumeTopics("events")))
	defer reader.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	in := inbox{types: map[pipeline.ID]string{}}
	for n := 0; n < 60 && ctx.Err() == nil; {
		for _, record := range reader.PollFetches(ctx).Records() {
			if n++; in.add(t, record.Value).String() != string(record.Key) {
				t.Errorf("key %s for %s", record.Key, record.Value)
			}
		}
	}
	in.check(t, 20)
}

// Two nodes write at once, and both follow under one name.
func TestNodesShareOneCursor(t *testing.T) {
	database, store := testserver.MySQL(t).URL, t.TempDir()
	var mu sync.Mutex
	var next int64 = 1
	var order []string
	var nodes []*embedded.Node
	stops := map[string]func(){}
	for i := range 2 {
		node := open(t, pipeline.Config{DB: must(mysqldb.Open(t.Context(), database)), Objects: must(objects.OpenDir(store))})
		nodes = append(nodes, node)
		stops[fmt.Sprint(i)] = follow(t, node, func(_ context.Context, batch []pipeline.Event) error {
			mu.Lock()
			defer mu.Unlock()
			for _, e := range batch {
				if e.Seq != next {
					t.Errorf("event %d came in place of %d", e.Seq, next)
				}
				next = e.Seq + 1
			}
			order = slices.Compact(append(order, fmt.Sprint(i)))
			return nil
		})
	}
	round := func() []string {
		var writers sync.WaitGroup
		for i := range 8 {
			writers.Go(func() { publish(t, nodes[i%2], 5) })
		}
		writers.Wait()
		eventually(t, "delivery", progress(t, nodes[0], caughtUp))
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(order)
	}
	stops[round()[0]]()
	if holders := strings.Join(round(), ""); holders != "01" && holders != "10" || next != 241 {
		t.Errorf("nodes %s handled %d events, want two nodes and 240", holders, next-1)
	}
}

func TestADeadNodesCursorIsTakenOverWhenItsLeaseEnds(t *testing.T) {
	node := open(t, pipeline.Config{})
	publish(t, node, 2)
	end := time.Now().Add(1500 * time.Millisecond)
	must(node.DB.Exec("INSERT INTO consumers VALUES ('test', 1, 4, 999, ?, '')", end.UnixMicro()))
	var first atomic.Int64
	follow(t, node, func(_ context.Context, batch []pipeline.Event) error {
		if time.Now().Before(end) {
			t.Error("the lease was not respected")
		}
		first.Store(batch[0].Seq)
		return nil
	})
	eventually(t, "the takeover", func() bool { return first.Load() == 5 })
	if err := node.Seek(t.Context(), "test", 1); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the repeat", func() bool { return first.Load() == 2 })
}

func TestOnlyIdleCursorsAreForgotten(t *testing.T) {
	node := open(t, pipeline.Config{})
	for name, idle := range map[string]time.Duration{"search:gone": 2 * time.Hour, "search:resting": time.Minute, "webhook": 2 * time.Hour} {
		must(node.DB.Exec("INSERT INTO consumers VALUES (?, 1, 0, 999, ?, '')", name, time.Now().Add(-idle).UnixMicro()))
	}
	err := node.ForgetConsumers(t.Context(), "search:", time.Hour)
	if left := must(node.Consumers(t.Context())); err != nil || len(left) != 2 || left[0].Name != "search:resting" {
		t.Errorf("%+v are left: %v", left, err)
	}
}

func TestNoPartOfAPasswordBecomesTheHost(t *testing.T) {
	key := "whsec_" + strings.Repeat("A", 32)
	for address, valid := range map[string]bool{
		"https://writer:p@hush/1@site.test/hook": false, "https://writer:/hush@site.test": false,
		"https://writer:p@hush%2F1@site.test/%40hook": true, "https://site.test/@hook": true,
	} {
		if _, err := events.NewWebhook(address, key); (err == nil) != valid || err != nil && strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
