//go:build linux

package system

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/redis/go-redis/v9"

	"github.com/moderation/moderation/pipeline"
)

var (
	faultArticles = flag.Int("articles", 1000, "submit at least this many articles in the fault test")
	faultRounds   = flag.Int("rounds", 1, "inject each kind of fault this many times")
	faultSeed     = flag.Uint64("seed", 1, "for the articles' fates, and the order and timing of faults")
	resumeLimit   = flag.Duration("resume", 0, "fail if work takes longer than this to resume after a fault; 0 only reports it")
)

// stuckAfter is how long an article may stay unsettled, with every server up, before it counts as stuck.
const stuckAfter = 90 * time.Second

// A fate is what is done to an article, and so how it must end.
type fate int

const (
	plain fate = iota
	scheduled
	blocked
	held
	takenDown // straight after it is submitted, which races its publication
	badlyEdited
	fates
)

var endStates = [fates]pipeline.State{
	plain: pipeline.Published, scheduled: pipeline.Published, blocked: pipeline.Rejected,
	held: pipeline.InReview, takenDown: pipeline.TakenDown, badlyEdited: pipeline.Published,
}

type article struct {
	fate      fate
	id        pipeline.ID
	publishAt time.Time
}

// An ordeal is a cluster under load and faults.
type ordeal struct {
	*testing.T
	*servers
	nodes []*node

	mu       sync.Mutex
	articles []article // those whose every call has been answered

	events map[pipeline.ID][]pipeline.Event
	cursor int64
}

func TestFaults(t *testing.T) {
	o := &ordeal{T: t, servers: startServers(t), events: map[pipeline.ID][]pipeline.Event{}}
	// With versions kept, a page that was wrongly public for a moment is still there to find.
	check(t, o.s3.EnableVersioning(t.Context(), o.bucket))
	words := filepath.Join(t.TempDir(), "words.csv")
	check(t, os.WriteFile(words, []byte("word,score\nforbidden,1\ndoubtful,0.6\n"), 0o600))
	for range 3 {
		o.nodes = append(o.nodes, serve(t, append(o.flags(), "--words", words)...))
	}

	var next atomic.Int64
	var faultsOver atomic.Bool
	var authors sync.WaitGroup
	defer authors.Wait()
	defer faultsOver.Store(true)
	for range 8 {
		authors.Go(func() {
			for !t.Failed() && (!faultsOver.Load() || next.Load() < int64(*faultArticles)) {
				o.write(next.Add(1))
				time.Sleep(100 * time.Millisecond)
			}
		})
	}

	random := rand.New(rand.NewPCG(*faultSeed, 0))
	faults := slices.Repeat(o.faults(random), *faultRounds)
	random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	for _, f := range faults {
		time.Sleep(500*time.Millisecond + time.Duration(random.Int64N(int64(time.Second))))
		f.inject()
		healed := time.Now()
		o.write(next.Add(1)) // so that there is always something new to wait for
		o.settle()
		took := time.Since(healed).Round(100 * time.Millisecond)
		t.Logf("%s: everything accepted until then had settled after %s", f.name, took)
		if *resumeLimit > 0 && took > *resumeLimit {
			t.Errorf("%s: that is more than %s", f.name, *resumeLimit)
		}
		if f.afterwards != nil {
			f.afterwards()
		}
	}
	faultsOver.Store(true)
	authors.Wait()
	o.settle()
	o.checkEvents()
	o.checkPages()
	t.Logf("%d articles, %d faults, %d events", len(o.articles), len(faults), o.cursor)
}

type fault struct {
	name               string
	inject, afterwards func()
}

func (o *ordeal) faults(random *rand.Rand) []fault {
	outage := func(stop func(), start func(testing.TB)) func() {
		return func() {
			stop()
			time.Sleep(3*time.Second + time.Duration(random.Int64N(int64(3*time.Second))))
			start(o.T)
		}
	}
	var victim *node
	kill := func() {
		victim = o.nodes[random.IntN(len(o.nodes))]
		victim.kill()
	}
	return []fault{
		{name: "a node killed and left down", inject: kill, afterwards: func() { victim.start(o.T) }},
		{name: "nodes killed and restarted", inject: func() {
			for range 4 {
				kill()
				victim.start(o.T)
				time.Sleep(time.Duration(random.Int64N(int64(300 * time.Millisecond))))
			}
		}},
		{name: "Redis wiped", inject: func() {
			client := redis.NewClient(&redis.Options{Addr: o.redis.Addr})
			defer client.Close()
			for range 20 {
				check(o.T, client.FlushAll(o.Context()).Err())
				time.Sleep(37 * time.Millisecond)
			}
		}},
		{name: "Redis stopped", inject: outage(o.redis.Stop, o.redis.Start)},
		{name: "MinIO stopped", inject: outage(o.minio.Stop, o.minio.Start)},
		{name: "the database killed", inject: outage(o.mysql.Stop, o.mysql.Start)},
	}
}

// insist repeats a call on any node until one answers it, as a producer would.
func (o *ordeal) insist(r request, into any) {
	var err error
	for deadline := time.Now().Add(stuckAfter); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if err = o.nodes[rand.IntN(len(o.nodes))].call(r, into); err == nil {
			return
		}
		if refused, ok := errors.AsType[refusal](err); ok && refused.status < http.StatusInternalServerError {
			break
		}
	}
	o.Errorf("%s %s: %v", r.method, r.path, err)
}

func (o *ordeal) write(n int64) {
	a := article{fate: fate(rand.New(rand.NewPCG(*faultSeed, uint64(n))).IntN(2*int(fates)) - int(fates))}
	a.fate = max(a.fate, plain)
	body := map[fate]string{blocked: "forbidden", held: "doubtful"}[a.fate] + " " + articleText(n)
	schedule := ""
	if a.fate == scheduled {
		a.publishAt = time.Now().Add(time.Second).Truncate(time.Millisecond)
		schedule = fmt.Sprintf(`, "publish_at": %q`, a.publishAt.Format(time.RFC3339Nano))
	}
	var item pipeline.Item
	o.insist(request{path: "/v1/items", key: fmt.Sprint(n), body: fmt.Sprintf(`{"author": "author %d", "body": %q%s}`, n, body, schedule)}, &item)
	a.id = item.ID

	switch at := "/v1/items/" + a.id.String(); a.fate {
	case takenDown:
		time.Sleep(rand.N(80 * time.Millisecond))
		o.insist(request{path: at + "/takedown", body: `{"reason": "a test"}`}, nil)
	case badlyEdited:
		for item.State != pipeline.Published && item.State != pipeline.Scheduled && !o.Failed() {
			o.insist(request{path: at + "?wait=1s"}, &item)
		}
		o.insist(request{method: http.MethodPut, path: at, body: `{"body": "now forbidden"}`}, nil)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.articles = append(o.articles, a)
}

// settle follows the event feed until the articles written so far have met their fates.
func (o *ordeal) settle() {
	o.mu.Lock()
	waiting := slices.Clone(o.articles)
	o.mu.Unlock()
	for deadline := time.Now().Add(stuckAfter); len(waiting) > 0; {
		if time.Now().After(deadline) || o.Failed() {
			o.Fatalf("%d articles are unsettled, such as %+v, with the events %+v", len(waiting), waiting[0], o.events[waiting[0].id])
		}
		o.readFeed()
		waiting = slices.DeleteFunc(waiting, func(a article) bool {
			events := o.events[a.id]
			return len(events) > 0 && events[len(events)-1].State == endStates[a.fate] &&
				(a.fate != badlyEdited || o.count(a, pipeline.EventBlocked) > 0)
		})
	}
}

func (o *ordeal) readFeed() (more bool) {
	var page struct{ Events []pipeline.Event }
	o.insist(request{path: fmt.Sprintf("/v1/events?limit=500&wait=100ms&after=%d", o.cursor)}, &page)
	for _, e := range page.Events {
		if o.cursor++; e.Seq != o.cursor {
			o.Fatalf("the feed has event %d where %d should be", e.Seq, o.cursor)
		}
		o.events[e.Item] = append(o.events[e.Item], e)
	}
	return len(page.Events) > 0
}

func (o *ordeal) count(a article, kind pipeline.EventType) (n int) {
	for _, e := range o.events[a.id] {
		if e.Type == kind {
			n++
		}
	}
	return n
}

// checkEvents checks that everything happened once, and nothing early.
func (o *ordeal) checkEvents() {
	for o.readFeed() {
		continue
	}
	if len(o.events) != len(o.articles) {
		o.Errorf("%d articles became %d items", len(o.articles), len(o.events))
	}
	for _, a := range o.articles {
		events := o.events[a.id]
		published, passed := o.count(a, pipeline.EventPublished), o.count(a, pipeline.EventPassed)
		once := published == 0 && passed == 0
		switch endStates[a.fate] {
		case pipeline.Published:
			once = published == 1 && passed == 1
		case pipeline.TakenDown:
			once = published <= passed && passed <= 1 && o.count(a, pipeline.EventTakenDown) == 1
		}
		early := slices.ContainsFunc(events, func(e pipeline.Event) bool { return e.Type == pipeline.EventPublished && e.At.Before(a.publishAt) })
		if !once || early || events[len(events)-1].State != endStates[a.fate] {
			o.Errorf("%+v has the events %+v", a, events)
		}
	}
}

// checkPages reads the bucket itself, as a CDN would.
func (o *ordeal) checkPages() {
	byPage, want := map[string]article{}, []string{}
	for _, a := range o.articles {
		if byPage[a.id.String()+".html"] = a; endStates[a.fate] == pipeline.Published {
			want = append(want, a.id.String()+".html")
		}
	}
	slices.Sort(want)
	var pages []minio.ObjectInfo
	await(o.T, stuckAfter, "the bucket to hold the published articles' pages and no others", func() bool {
		var live []string
		pages = nil
		for object := range o.s3.ListObjectsIter(o.Context(), o.bucket, minio.ListObjectsOptions{Prefix: "public/", WithVersions: true, Recursive: true}) {
			check(o.T, object.Err)
			if !object.IsDeleteMarker {
				if pages = append(pages, object); object.IsLatest {
					live = append(live, path.Base(object.Key))
				}
			}
		}
		slices.Sort(live)
		return slices.Equal(live, want)
	})

	for _, page := range pages {
		object, err := o.s3.GetObject(o.Context(), o.bucket, page.Key, minio.GetObjectOptions{VersionID: page.VersionID})
		check(o.T, err)
		text, err := io.ReadAll(object)
		check(o.T, errors.Join(err, object.Close()))
		a, known := byPage[path.Base(page.Key)]
		if !known || strings.Contains(string(text), "forbidden") || strings.Contains(string(text), "doubtful") {
			o.Errorf("%s once held what was not approved: %s", page.Key, text)
		}
		if page.LastModified.Before(a.publishAt) {
			o.Errorf("%s was stored at %s, before %s", page.Key, page.LastModified, a.publishAt)
		}
	}
}
