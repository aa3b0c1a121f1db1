package pipeline_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

func TestScenes(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.Policy = audit.Policy{"shadow": {Mode: audit.Shadow}, "manual": {Mode: audit.Manual}, "off": {Mode: audit.Off}, "own": {Publish: new(false)}}
		s.start()
		for _, test := range []struct {
			scene, body string
			state       pipeline.State
			verdict     audit.Verdict
		}{
			{"", "hello", pipeline.Published, audit.Pass},
			{"", doubtful, pipeline.InReview, audit.Review},
			{"", blocked, pipeline.Rejected, audit.Block},
			{"comment", "hello", pipeline.Approved, audit.Pass},
			{"own", "hello", pipeline.Approved, audit.Pass},
			{"shadow", blocked, pipeline.Published, audit.Block},
			{"manual", "hello", pipeline.InReview, audit.Pass},
			{"off", blocked, pipeline.Published, audit.Pass},
		} {
			item := s.expect(s.submit(pipeline.Submission{Author: "writer", Scene: test.scene, Body: test.body}), test.state)
			if item.Verdict != test.verdict || item.Unaudited != (test.scene == "off") || s.stored(pageOf(item.ID)) != (test.state == pipeline.Published) {
				t.Errorf("%v: got %+v", test, item)
			}
		}
	})
}

func TestWhatTheReaderSeesIsAudited(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		html := func(body string) pipeline.Submission {
			return pipeline.Submission{Author: "writer", Format: pipeline.HTML, Body: body}
		}
		markdown := func(body string) pipeline.Submission {
			return pipeline.Submission{Author: "writer", Format: pipeline.Markdown, Body: body}
		}
		for _, test := range []struct {
			sub   pipeline.Submission
			state pipeline.State
			part  string
		}{
			{pipeline.Submission{Author: "writer", Title: blocked}, pipeline.Rejected, "title"},
			{pipeline.Submission{Author: "writer", Title: "赌" + strings.Repeat(" \n", 20) + "博"}, pipeline.Rejected, "title"},
			{html("赌" + strings.Repeat(" \n", 20) + "博"), pipeline.Rejected, "body"},
			{pipeline.Submission{Author: blocked, Body: "hello"}, pipeline.Rejected, "author"},
			{html("ca<span>si</span>&#110;o"), pipeline.Rejected, "body"},
			{markdown("ca**si**no"), pipeline.Rejected, "body"},
			{html("cas<nav>ino</nav>"), pipeline.Rejected, "page"},
			{markdown("[here](https://site.test/%E8%B5%8C%E5%8D%9A)"), pipeline.Rejected, "links"},
			{markdown("![casino](https://site.test/a.png)"), pipeline.Rejected, "alt"},
			{markdown("![a cat](https://site.test/a.png)"), pipeline.InReview, "body"},
			{article("\u202eonisac"), pipeline.InReview, "body"},
			{pipeline.Submission{Author: "writer", Scene: "comment", Format: pipeline.HTML, Body: "hi<noscript>casino</noscript>"}, pipeline.Rejected, "markup"},
		} {
			if item := s.expect(s.submit(test.sub), test.state); !slices.Contains(item.FailedParts, test.part) {
				t.Errorf("%q failed in %v, want %s", test.sub.Body, item.FailedParts, test.part)
			}
		}
		s.expect(s.submit(html(`<p class="casino">hello</p>`)), pipeline.Published)
	})
}

func TestFailingAuditIsRetried(t *testing.T) {
	eachBackend(t, func(_ *testing.T, s *site) {
		var attempts atomic.Int32
		s.onPost(func(context.Context) error {
			if attempts.Add(1) < 3 {
				return errors.New("not yet")
			}
			return nil
		})
		s.start()
		s.expect(s.submit(article("hello")), pipeline.Published)
	})
}

func TestFailingAuditGoesToAPerson(t *testing.T) {
	t.Parallel()
	for says, test := range map[string]struct {
		fail     func(context.Context) error
		attempts int32
	}{
		"outage":     {func(context.Context) error { return errors.New("outage") }, 4},
		"panic":      {func(context.Context) error { panic("bug") }, 4},
		"timed out":  {func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, 4},
		"unreadable": {func(context.Context) error { return audit.ErrUnreadable }, 1},
	} {
		t.Run(says, func(t *testing.T) {
			eachBackend(t, func(t *testing.T, s *site) {
				var attempts atomic.Int32
				s.onPost(func(ctx context.Context) error { attempts.Add(1); return test.fail(ctx) })
				if says == "timed out" {
					s.config.JobTimeout = 2 * time.Second // enough to reach the auditor on a busy machine
				}
				s.start()
				item := s.expect(s.submit(article(doubtful)), pipeline.InReview)
				if item.Verdict != 0 || !strings.Contains(item.Reason, says) || attempts.Load() != test.attempts {
					t.Errorf("after %d attempts: %+v", attempts.Load(), item)
				}
				if says != "panic" && len(item.Findings) != 1 {
					t.Errorf("what could be audited is not shown: %+v", item)
				}
				if cases := s.cases(); len(cases) != 1 || cases[0].Kind != pipeline.CaseFailure {
					t.Errorf("cases: %+v", cases)
				}
			})
		})
	}
}

func TestAcceptedItemsOutliveARestart(t *testing.T) {
	eachBackend(t, func(_ *testing.T, s *site) {
		s.open()
		good, bad := s.submit(article("hello")), s.submit(article(blocked))
		s.stop()
		s.start()
		s.expect(good, pipeline.Published)
		s.expect(bad, pipeline.Rejected)
	})
}

func TestShutdownHandsBackALongAudit(t *testing.T) {
	eachBackend(t, func(_ *testing.T, s *site) {
		running := make(chan struct{})
		s.onPost(func(ctx context.Context) error { close(running); <-ctx.Done(); return ctx.Err() })
		s.start()
		id := s.submit(article("hello"))
		<-running
		s.stop()
		s.rules.PostAuditors = nil
		s.start()
		s.expect(id, pipeline.Published)
	})
}
