package pipeline_test

// The behaviour suite. Every test goes through eachBackend and the public API,
// so a row in backends puts another database, queue or store through all of it.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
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

// A backend makes empty storage, and returns a function that connects a
// configuration to it, once for each start. What it leaves nil is embedded.
type backend func(t *testing.T) (connect func(*pipeline.Config))

var backends = map[string]backend{
	"embedded": func(t *testing.T) func(*pipeline.Config) {
		folder := filepath.Join(t.TempDir(), "objects")
		return func(c *pipeline.Config) { c.Objects = must(objects.OpenDir(folder)) }
	},
	"servers": func(t *testing.T) func(*pipeline.Config) {
		return onServers(t, servers.Database(t), testserver.Redis(t).URL, servers.Bucket(t))
	},
}

var servers testserver.Shared

func TestMain(m *testing.M) {
	status := m.Run()
	servers.Close()
	os.Exit(status)
}

func onServers(t *testing.T, database, redis, bucket string) func(*pipeline.Config) {
	return func(c *pipeline.Config) {
		c.DB = must(mysqldb.Open(t.Context(), database))
		c.Queue = must(queue.NewRedis(redis, c.Logger))
		c.Objects = must(objects.OpenS3(t.Context(), bucket))
	}
}

const (
	blocked  = "赌博"
	doubtful = "加微信"
	patience = time.Minute // only a failing test waits that long
)

// A site is a pipeline under test. Set its fields, then call start.
type site struct {
	*embedded.Node
	t       *testing.T
	rules   audit.Config
	config  pipeline.Config
	onPut   func(key string) error // called before each write of a page or media
	store   pipeline.Objects
	folder  string
	connect func(*pipeline.Config)
	stop    func()
}

func eachBackend(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	for name, b := range backends {
		t.Run(name, func(t *testing.T) { test(t, newSite(t, b(t))) })
	}
}

func newSite(t *testing.T, connect func(*pipeline.Config)) *site {
	s := &site{t: t, folder: t.TempDir(), connect: connect}
	s.config = pipeline.Config{PagesURL: "https://site.test/p", RetryDelay: time.Millisecond, AuthorRate: -1, Logger: slog.New(slog.DiscardHandler)}
	s.rules.Words = append(audit.Words("gambling", blocked, "casino"), audit.Entry{Text: doubtful, Category: "spam", Score: new(0.6)})
	s.rules.ImageAuditors = append(s.rules.ImageAuditors, audit.Func[audit.Media, audit.Report](
		func(context.Context, audit.Media) (audit.Report, error) { return audit.Report{}, nil }))
	return s
}

// open accepts items without working on them.
func (s *site) open() {
	c := s.config
	c.Moderator = must(audit.New(s.rules))
	s.connect(&c)
	s.store, c.Objects = c.Objects, watchedObjects{c.Objects, s.onPut}
	node := must(embedded.Open(s.t.Context(), s.folder, c))
	s.Node, s.stop = node, sync.OnceFunc(func() { s.check(node.Close()) })
	s.t.Cleanup(s.stop)
}

func (s *site) start() {
	s.open()
	node, closeNode := s.Node, s.stop
	ctx, cancel := context.WithCancel(s.t.Context())
	done := make(chan error)
	go func() { done <- node.Run(ctx) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		s.check(<-done)
		closeNode()
	})
	s.t.Cleanup(s.stop)
}

type watchedObjects struct {
	pipeline.Objects
	onPut func(key string) error
}

func (o watchedObjects) Put(ctx context.Context, key string, content io.ReadSeeker, contentType string) error {
	if o.onPut != nil && !strings.HasPrefix(key, "site/") {
		if err := o.onPut(key); err != nil {
			return err
		}
	}
	return o.Objects.Put(ctx, key, content, contentType)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Error(err)
	}
}

// onPost makes f part of every audit.
func (s *site) onPost(f func(context.Context) error) {
	s.rules.PostAuditors = []audit.Auditor[audit.Post, audit.Report]{audit.Func[audit.Post, audit.Report](
		func(ctx context.Context, _ audit.Post) (audit.Report, error) { return audit.Report{}, f(ctx) })}
}

func article(body string) pipeline.Submission {
	return pipeline.Submission{Author: "writer", Body: body}
}

func (s *site) submit(sub pipeline.Submission) pipeline.ID {
	return must(s.Submit(s.t.Context(), sub)).ID
}

// expect waits for an item to settle, and checks where.
func (s *site) expect(id pipeline.ID, want pipeline.State) pipeline.Item {
	s.t.Helper()
	item := must(s.Wait(s.t.Context(), id, patience))
	if item.State != want || (item.URL != "") != (want == pipeline.Published) {
		s.t.Fatalf("%q is %s (%s) at %q, want %s", item.Body, item.State, item.Reason, item.URL, want)
	}
	return item
}

func (s *site) eventually(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// outwait is eventually for long work, which a busy machine may slow down without
// limit. It gives up only when that has not come to a new place for a while.
func (s *site) outwait(what string, look func() (place string, done bool)) {
	s.t.Helper()
	seen := map[string]bool{}
	for place, done := look(); !done; {
		seen[place] = true
		s.eventually(what+" moves on from "+place, func() bool {
			place, done = look()
			return done || !seen[place]
		})
	}
}

// idle waits until no job is left to run.
func (s *site) idle() {
	s.t.Helper()
	s.outwait("the queue", func() (string, bool) {
		var jobs int
		s.check(s.DB.QueryRow("SELECT COUNT(*) FROM jobs WHERE due_at IS NOT NULL").Scan(&jobs))
		return fmt.Sprint(jobs, " jobs"), jobs == 0
	})
}

func (s *site) expectHistory(id pipeline.ID, want ...pipeline.EventType) {
	s.t.Helper()
	var got []pipeline.EventType
	for _, e := range must(s.History(s.t.Context(), id)) {
		got = append(got, e.Type)
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("history is %v, want %v", got, want)
	}
}

func (s *site) cases() []pipeline.Case {
	return must(s.OpenCases(s.t.Context(), pipeline.CaseFilter{})).Cases
}

func (s *site) read(url string) string {
	file := must(s.OpenPublic(s.t.Context(), path.Base(url)))
	defer file.Close()
	return string(must(io.ReadAll(file)))
}

func (s *site) served(name string) bool {
	file, err := s.OpenPublic(s.t.Context(), name)
	if errors.Is(err, pipeline.ErrNotFound) {
		return false
	}
	return must(file, err).Close() == nil
}

func (s *site) stored(name string) bool {
	file, err := s.store.Open(s.t.Context(), "public/"+name)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	return must(file, err).Close() == nil
}

func pageOf(id pipeline.ID) string { return id.String() + ".html" }

func picture() []byte {
	var b bytes.Buffer
	return must(&b, png.Encode(&b, image.NewGray(image.Rect(0, 0, 8, 8)))).Bytes()
}

func (s *site) upload() pipeline.ID {
	return must(s.Upload(s.t.Context(), bytes.NewReader(picture()))).ID
}

func sources(page string) (all []string) {
	for _, m := range regexp.MustCompile(` src="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		all = append(all, m[1])
	}
	return all
}
