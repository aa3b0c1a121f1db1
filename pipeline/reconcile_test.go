package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

func TestPageKeepsUsersTextAsText(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		const script = "<script>alert(1)</script>"
		for _, format := range []pipeline.Format{pipeline.Text, pipeline.Markdown, pipeline.HTML} {
			sub := pipeline.Submission{Title: "</title>" + script, Author: script, Body: "你好" + script, Format: format}
			page := s.read(s.expect(s.submit(sub), pipeline.Published).URL)
			if strings.Contains(page, "<script") || !strings.Contains(page, "你好") {
				t.Errorf("%s: %s", format, page)
			}
		}
	})
}

func TestMediaIsPublicOnlyWithItsPage(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		placed, attached := s.upload(), s.upload()
		sub := pipeline.Submission{Author: "writer", Format: pipeline.Markdown, Media: []pipeline.ID{attached, placed},
			Body: fmt.Sprintf("![](https://site.test/foreign.png) ![](media:%s)", placed)}
		id := s.expect(s.submit(sub), pipeline.InReview).ID
		media := []string{fmt.Sprintf("%s-%s.png", id, placed), fmt.Sprintf("%s-%s.png", id, attached)}
		files := append([]string{pageOf(id)}, media...)
		if slices.ContainsFunc(files, s.served) || slices.ContainsFunc(files, s.stored) {
			t.Fatal("public before its approval")
		}

		must(s.Approve(t.Context(), id, pipeline.Decision{}))
		if shown := sources(s.read(s.expect(id, pipeline.Published).URL)); !slices.Equal(shown, media) {
			t.Fatalf("the page shows %v, want %v", shown, media)
		}
		if s.read(media[0]) != string(picture()) {
			t.Error("the picture changed")
		}

		sub.Body = "the same files"
		other := s.expect(s.submit(sub), pipeline.Published)
		for range 2 {
			must(s.Takedown(t.Context(), id, pipeline.Decision{Reason: "asked"}))
			if slices.ContainsFunc(files, s.served) {
				t.Error("served after the takedown")
			}
		}
		s.idle()
		if slices.ContainsFunc(files, s.stored) || !s.served(sources(s.read(other.URL))[0]) {
			t.Error("the takedown did not remove exactly the item's own files")
		}
	})
}

func TestScheduledPublication(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		later, soon := article("later"), article("soon")
		later.PublishAt, soon.PublishAt = time.Now().Add(time.Hour), time.Now().Add(700*time.Millisecond)
		waiting, due := s.expect(s.submit(later), pipeline.Scheduled).ID, s.submit(soon)
		s.eventually("it is published", func() bool { return s.stored(pageOf(due)) })
		if early := time.Until(soon.PublishAt); early > 0 || s.stored(pageOf(waiting)) {
			t.Errorf("published early, by %v or an hour", early)
		}
		s.expect(due, pipeline.Published)
	})
}

func TestTakedownDuringAPublication(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		writing, resume := make(chan struct{}), make(chan struct{})
		s.onPut = func(string) error { close(writing); <-resume; return nil }
		s.start()
		id := s.submit(article("hello"))
		<-writing
		must(s.Takedown(t.Context(), id, pipeline.Decision{}))
		s.awaitLastJob()
		close(resume)
		s.idle()
		if s.expect(id, pipeline.TakenDown); s.stored(pageOf(id)) {
			t.Error("the late write left a page")
		}
	})
}

func TestTakedownsAtAnyMomentLeaveNoPage(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ids := make([]pipeline.ID, 60)
		var callers sync.WaitGroup
		for i := range ids {
			callers.Go(func() {
				ids[i] = s.submit(article([]string{"hello", "hello", doubtful}[i%3]))
				time.Sleep(time.Duration(i) * time.Millisecond)
				must(s.Takedown(t.Context(), ids[i], pipeline.Decision{}))
			})
		}
		callers.Wait()
		s.idle()
		for _, id := range ids {
			if s.expect(id, pipeline.TakenDown); s.stored(pageOf(id)) || len(s.cases()) > 0 {
				t.Fatalf("item %s left a page or a case", id)
			}
		}
	})
}

func TestPublicationOutlastsAnOutage(t *testing.T) {
	eachBackend(t, func(_ *testing.T, s *site) {
		var attempts atomic.Int32
		s.onPut = func(string) error {
			if attempts.Add(1) < 7 {
				return errors.New("outage")
			}
			return nil
		}
		s.start()
		s.expect(s.submit(article("hello")), pipeline.Published)
	})
}

func TestOwnTemplate(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.config.Template = template.Must(template.New("").Parse(`{{slice .Title 0 2}}|{{.Body}}`))
		s.start()
		untitled := s.expect(s.submit(article("hello")), pipeline.InReview) // the template fails on it
		page := s.read(s.expect(s.submit(pipeline.Submission{Author: "writer", Title: "Hi!", Body: "a<b"}), pipeline.Published).URL)
		if page != "Hi|<p>a&lt;b</p>\n" {
			t.Errorf("got %q", page)
		}

		s.stop()
		s.config.Template = nil
		s.start()
		must(s.Approve(t.Context(), untitled.ID, pipeline.Decision{}))
		s.expect(untitled.ID, pipeline.Published)
	})
}

// A gate holds up the next write or removal of a page after it is shut.
type gate struct {
	pipeline.Objects
	afterwards    bool // hold up only the answer to a write
	shut          atomic.Bool
	reached, open chan struct{}
}

func (s *site) newGate() *gate {
	g, connect := &gate{reached: make(chan struct{}), open: make(chan struct{})}, s.connect
	s.connect = func(c *pipeline.Config) {
		connect(c)
		g.Objects, c.Objects = c.Objects, g
	}
	return g
}

func (g *gate) pass(ctx context.Context, key string) {
	if strings.HasSuffix(key, ".html") && g.shut.CompareAndSwap(true, false) {
		close(g.reached)
		select {
		case <-g.open:
		case <-ctx.Done():
		}
	}
}

func (g *gate) Put(ctx context.Context, key string, content io.ReadSeeker, contentType string) error {
	if g.afterwards {
		defer g.pass(ctx, key)
	} else {
		g.pass(ctx, key)
	}
	return g.Objects.Put(ctx, key, content, contentType)
}

func (g *gate) Delete(ctx context.Context, key string) error {
	g.pass(ctx, key)
	return g.Objects.Delete(ctx, key)
}

func (s *site) awaitLastJob() {
	s.t.Helper()
	s.eventually("only the job that is held up is left", func() bool {
		var jobs int
		s.check(s.DB.QueryRow("SELECT COUNT(*) FROM jobs").Scan(&jobs))
		return jobs == 1
	})
}

func TestARestoredItemIsNotPublishedBeforeItsRemovalHasLanded(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		removal := s.newGate()
		s.start()
		id := s.published(article("hello"))
		removal.shut.Store(true)
		must(s.Takedown(t.Context(), id, nobody))
		<-removal.reached
		must(s.Restore(t.Context(), id, nobody))
		s.awaitLastJob()
		if state := must(s.Item(t.Context(), id)).State; state != pipeline.Scheduled {
			t.Errorf("it is %s, though its page is about to be removed", state)
		}
		close(removal.open)
		s.shows(id, "hello")
	})
}

func TestAnEditIsNotPublishedBeforeAnEarlierWriteHasLanded(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		write := s.newGate()
		s.start()
		id := s.published(article("first"))
		write.shut.Store(true)
		must(s.Edit(t.Context(), id, pipeline.Edit{Body: "second"}))
		<-write.reached
		must(s.Edit(t.Context(), id, pipeline.Edit{Body: "third"}))
		s.awaitLastJob()
		if history := must(s.History(t.Context(), id)); history[len(history)-1].Type != pipeline.EventPassed {
			t.Errorf("the page is about to be overwritten, but the history is %+v", history)
		}
		close(write.open)
		s.shows(id, "third")
	})
}

func TestAPageThatWasRemovedAsItWasWrittenIsNotPublished(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		answer, rewrite := s.newGate(), s.newGate()
		answer.afterwards = true
		answer.shut.Store(true)
		s.start()
		id := s.submit(article("hello"))
		<-answer.reached
		must(s.Takedown(t.Context(), id, nobody))
		s.awaitLastJob()
		rewrite.shut.Store(true)
		must(s.Restore(t.Context(), id, nobody))
		<-rewrite.reached
		close(answer.open)
		s.awaitLastJob()
		if state := must(s.Item(t.Context(), id)).State; state != pipeline.Scheduled {
			t.Errorf("it is %s, without a page", state)
		}
		close(rewrite.open)
		s.shows(id, "hello")
	})
}

func TestAPublishedItemHasItsPageAfterAnyRunOfChanges(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		var callers sync.WaitGroup
		for i := range 12 {
			callers.Go(func() {
				id := s.submit(article("hello"))
				for round := range 3 {
					body := fmt.Sprint("round ", round)
					must(s.Edit(t.Context(), id, pipeline.Edit{Body: body}))
					time.Sleep(time.Duration(i) * time.Millisecond)
					must(s.Takedown(t.Context(), id, nobody))
					must(s.Restore(t.Context(), id, nobody))
					item := must(s.Wait(t.Context(), id, patience))
					if !s.served(pageOf(id)) || !strings.Contains(s.read(item.URL), body) {
						t.Errorf("item %s is %s, but its page does not show %q", id, item.State, body)
					}
				}
			})
		}
		callers.Wait()
	})
}

// A write that was given up for lost may land at any time, and a cache must not keep what it left.
func TestARepairedPageHasANewVersion(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		var puts atomic.Int32
		repair := make(chan struct{})
		s.onPut = func(string) error {
			switch puts.Add(1) {
			case 1:
				return errors.New("timed out")
			case 3:
				select {
				case <-repair:
				case <-t.Context().Done():
				}
			}
			return nil
		}
		s.start()
		id := s.published(article("hello"))
		version := func() string {
			file := must(s.OpenPublic(t.Context(), pageOf(id)))
			defer file.Close()
			return file.Version
		}
		s.check(s.store.Put(t.Context(), "public/"+pageOf(id), strings.NewReader("late"), "text/html"))
		stale := version()
		close(repair)
		s.idle()
		if !strings.Contains(s.read(pageOf(id)), "hello") || version() == stale {
			t.Errorf("version %s was %s: %s", version(), stale, s.read(pageOf(id)))
		}
	})
}
