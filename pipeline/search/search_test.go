package search_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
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
	"github.com/moderation/moderation/pipeline/search"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A backend is one index, which tests open, close and lose.
type backend struct {
	open   func() search.Index
	lose   func()
	config pipeline.Config
}

func fts5(t testing.TB) backend {
	path := filepath.Join(t.TempDir(), "search.db")
	return backend{open: func() search.Index { return must(search.OpenFTS5(path)) }, lose: func() { os.Remove(path) }}
}

type site struct {
	testing.TB
	*embedded.Node
	backend
	engine       *search.Engine
	stopIndexing func()
}

// background runs work until the function that it returns is called, or the test ends.
func background(t testing.TB, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func newSite(t testing.TB, b backend) *site {
	config := b.config
	config.AuthorRate = -1
	var rules audit.Config
	rules.Words = []audit.Entry{{Text: "doubtful", Score: new(0.6)}, {Text: "forbidden"}}
	config.Moderator = must(audit.New(rules))
	config.PagesURL = "https://example.com/p/"
	s := &site{TB: t, backend: b, Node: must(embedded.Open(t.Context(), t.TempDir(), config))}
	t.Cleanup(func() { s.Close() })
	background(t, func(ctx context.Context) { _ = s.Run(ctx) })
	return s
}

// index opens the index and keeps it current.
func (s *site) index() (closeIndex func()) {
	index := s.open()
	s.engine = search.New(s.Pipeline, index, slog.Default())
	s.Cleanup(func() { index.Close() })
	s.stopIndexing = background(s.TB, s.engine.Run)
	return func() { s.stopIndexing(); index.Close() }
}

func (s *site) post(submission pipeline.Submission) pipeline.ID {
	if submission.Author == "" {
		submission.Author = "writer"
	}
	return must(s.Wait(s.Context(), must(s.Submit(s.Context(), submission)).ID, time.Minute)).ID
}

func ids(r search.Results) (all []pipeline.ID) {
	for _, hit := range r.Hits {
		all = append(all, hit.ID)
	}
	return all
}

// expect waits until the query finds exactly these, in order.
func (s *site) expect(query string, want ...pipeline.ID) search.Results {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		results, err := s.engine.Find(s.Context(), query, 0, search.MaxLimit)
		if err == nil && slices.Equal(ids(results), want) {
			return results
		}
		if time.Now().After(deadline) {
			s.Fatalf("%q found %v, %v; want %v", query, ids(results), err, want)
		}
	}
}

// caughtUp waits for the last event, by which an item that is found already may be indexed again.
func (s *site) caughtUp() {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); must(s.Consumers(s.Context()))[0].Behind > 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("the index stays behind")
		}
	}
}

func marked(parts []search.Part) (text string) {
	for _, part := range parts {
		if part.Match {
			part.Text = "[" + part.Text + "]"
		}
		text += part.Text
	}
	return text
}

var suite = map[string]func(*site){
	"matching": func(s *site) {
		s.index()
		s.post(pipeline.Submission{Body: "doubtful 北京"})
		s.post(pipeline.Submission{Body: "forbidden 北京"})
		s.post(pipeline.Submission{Body: "北京", Scene: "comment"})
		s.post(pipeline.Submission{Body: "北京", PublishAt: time.Now().Add(time.Hour)})
		weather := s.post(pipeline.Submission{Title: "出门", Body: "北京的天气很好，小猫用iPhone15拍照。"})
		taiwan := s.post(pipeline.Submission{Author: "王小明", Body: "臺灣的電腦。往北，京都"})
		english := s.post(pipeline.Submission{Format: pipeline.Markdown, Body: "A **Ca**fé in [New York](https://example.com/hidden), or not"})
		s.expect("cafe", english)
		for query, want := range map[string][]pipeline.ID{
			"北京": {weather}, "猫": {weather}, "北京天气": {weather}, "天气 北京": {weather}, "IPHONE15": {weather}, "天氣": {weather},
			"电脑": {taiwan}, "台湾": {taiwan}, "小明": {taiwan}, "“往北，京都”": {taiwan},
			"ＣＡＦＥ": {english}, "york new": {english}, `"new york"`: {english}, `OR NOT ("york*`: {english},
			`"北京天气"`: nil, "京北": nil, "北京 电脑": nil, `"york new"`: nil, "hidden": nil, "caf": nil, `*"\`: nil, "title:出门": nil,
		} {
			s.expect(query, want...)
		}
		for _, query := range []string{" ", "\xff", strings.Repeat("长", 101)} {
			if _, err := s.engine.Find(s.Context(), query, 0, 10); !errors.Is(err, pipeline.ErrInvalid) {
				s.Errorf("%q: %v", query, err)
			}
		}
	},
	"ranking and highlights": func(s *site) {
		s.index()
		filler := strings.Repeat("很久以前", 60)
		inTitle := s.post(pipeline.Submission{Title: "<b>熊貓</b> & co", Body: "竹子", ExternalID: "p-1"})
		often := s.post(pipeline.Submission{Title: "日记", Body: "<script>熊猫</script> 熊猫"})
		once := s.post(pipeline.Submission{Title: "日记", Body: filler + "熊猫" + filler})
		for range 5 {
			s.post(pipeline.Submission{Title: "日记", Body: filler})
		}
		hits := s.expect("熊猫", inTitle, often, once).Hits
		for _, c := range [][2]string{
			{marked(hits[0].Highlights.Title), "<b>[熊貓]</b> & co"},
			{marked(hits[1].Highlights.Snippet), "<script>[熊猫]</script> [熊猫]"},
			{marked(hits[2].Highlights.Snippet), "…" + filler[len(filler)-90:] + "[熊猫]" + filler[:128*3] + "…"},
			{hits[0].URL + " " + hits[0].ExternalID, fmt.Sprintf("https://example.com/p/%s.html p-1", inTitle)},
		} {
			if c[0] != c[1] {
				s.Errorf("got %s, want %s", c[0], c[1])
			}
		}
	},
	"paging while the index lags": func(s *site) {
		s.index()
		var all []pipeline.ID
		for range 12 {
			all = slices.Insert(all, 0, s.post(pipeline.Submission{Body: "same"}))
		}
		s.expect("same", all...)
		s.stopIndexing()
		for _, id := range all[1:6] {
			must(s.Takedown(s.Context(), id, pipeline.Decision{Reason: "test"}))
		}
		var got [][]pipeline.ID
		for offset := 0; got == nil || offset != 0; {
			page := must(s.engine.Find(s.Context(), "same", offset, 3))
			got, offset = append(got, ids(page)), page.Next
		}
		if want := slices.Collect(slices.Chunk(slices.Delete(all, 1, 6), 3)); !slices.EqualFunc(got, want, slices.Equal) {
			s.Errorf("pages %v, want %v", got, want)
		}
	},
	"edits, restoring and deleting": func(s *site) {
		s.index()
		ctx, d := s.Context(), pipeline.Decision{Reason: "test"}
		id := s.post(pipeline.Submission{Body: "first"})
		s.expect("first", id)
		must(s.Edit(ctx, id, pipeline.Edit{Body: "second doubtful"}))
		must(s.Wait(ctx, id, time.Minute))
		s.expect("later", s.post(pipeline.Submission{Body: "later"}))
		s.expect("first", id)
		s.expect("second")
		must(s.Approve(ctx, id, pipeline.Decision{Revision: 2}))
		s.expect("second", id)
		s.expect("first")
		must(s.Takedown(ctx, id, d))
		s.expect("again", s.post(pipeline.Submission{Body: "again"}))
		must(s.Restore(ctx, id, d))
		s.expect("second", id)
		if err := s.Delete(ctx, id, d); err != nil {
			s.Fatal(err)
		}
		s.expect("second")
	},
	"a lost index fills again": func(s *site) {
		closeIndex := s.index()
		id := s.post(pipeline.Submission{Body: "kept"})
		s.expect("kept", id)
		closeIndex()
		s.lose()
		s.index()
		s.expect("kept", id)
	},
	"rebuilding repairs": func(s *site) {
		s.index()
		id := s.post(pipeline.Submission{Body: "before"})
		s.expect("before", id)
		s.caughtUp()
		must(s.DB.Exec("UPDATE revisions SET body = 'after'")) // a change that no event tells of
		s.expect("before")
		s.expect("after")
		if err := s.engine.Rebuild(s.Context()); err != nil {
			s.Fatal(err)
		}
		s.expect("after", id)
	},
}

func conform(t *testing.T, newBackend func(testing.TB) backend) {
	for name, test := range suite {
		t.Run(name, func(t *testing.T) { test(newSite(t, newBackend(t))) })
	}
}

func TestFTS5(t *testing.T) { conform(t, fts5) }

func TestFTS5BesideMySQL(t *testing.T) {
	server := testserver.MySQL(t)
	conform(t, func(t testing.TB) backend {
		b := fts5(t)
		b.config.DB = must(mysqldb.Open(t.Context(), server.NewDatabase(t)))
		return b
	})
}

func TestOpenSearch(t *testing.T) {
	server := testserver.OpenSearch(t)
	newBackend := func(testing.TB) backend {
		address := fmt.Sprintf("http://%s/test-%d", server.Addr, rand.Int64())
		return backend{
			open: func() search.Index { return must(search.NewOpenSearch(address)) },
			lose: func() {
				answer, err := http.DefaultClient.Do(must(http.NewRequest(http.MethodDelete, address, nil)))
				if err != nil {
					panic(err)
				}
				answer.Body.Close()
			},
		}
	}
	conform(t, newBackend)

	t.Run("outage", func(sub *testing.T) {
		s := newSite(sub, newBackend(sub))
		s.index()
		s.expect("before", s.post(pipeline.Submission{Body: "before"}))
		server.Stop()
		id := s.post(pipeline.Submission{Body: "during"})
		if item := must(s.Item(s.Context(), id)); item.State != pipeline.Published {
			s.Errorf("the item is %s", item.State)
		}
		if _, err := s.engine.Find(s.Context(), "during", 0, 10); !errors.Is(err, pipeline.ErrUnavailable) {
			s.Errorf("searching: %v", err)
		}
		server.Start(t)
		s.expect("during", id)
	})
}

// fill publishes articles of 2 KB, whose characters are the rarer the further they are from 一.
func (s *site) fill(articles int) (last pipeline.ID) {
	characters := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 10, 4000)
	var posting sync.WaitGroup
	bodies := make(chan string)
	for range 64 {
		posting.Go(func() {
			for body := range bodies {
				s.post(pipeline.Submission{Body: body})
			}
		})
	}
	for range articles {
		body := make([]rune, 680)
		for i := range body {
			body[i] = 0x4E00 + rune(characters.Uint64())
		}
		bodies <- string(body)
	}
	close(bodies)
	posting.Wait()
	return s.post(pipeline.Submission{Body: "last"})
}

// BenchmarkIndex fills an empty FTS5 index from articles that are already published.
func BenchmarkIndex(b *testing.B) {
	s := newSite(b, fts5(b))
	last := s.fill(b.N)
	b.ResetTimer()
	s.index()
	s.expect("last", last)
}

// BenchmarkFind asks for words of two characters among 100,000 articles.
func BenchmarkFind(b *testing.B) {
	s := newSite(b, fts5(b))
	s.index()
	s.expect("last", s.fill(100_000))
	for name, word := range map[string][]rune{"common": {0x4E00, 0x4E01}, "middling": {0x4E20, 0x4E30}, "rare": {0x4F00, 0x5000}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if len(must(s.engine.Find(b.Context(), string(word), 0, 20)).Hits) == 0 {
					b.Fatal("nothing was found")
				}
			}
		})
	}
}
