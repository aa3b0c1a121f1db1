package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

const day = 24 * time.Hour

func (s *site) hasUpload(id pipeline.ID) bool {
	file, err := s.OpenMedia(s.t.Context(), id)
	if errors.Is(err, pipeline.ErrNotFound) {
		return false
	}
	defer must(file, err).Close()
	return bytes.Equal(must(io.ReadAll(file)), picture())
}

func (s *site) hasObject(key string) bool {
	file, err := s.store.Open(s.t.Context(), key)
	return !errors.Is(err, fs.ErrNotExist) && must(file, err).Close() == nil
}

func withMedia(ids ...pipeline.ID) pipeline.Submission {
	return pipeline.Submission{Author: "writer", Body: "secret", Media: ids}
}

func TestDeleteTakesTheMediaThatNothingElseUses(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		var key atomic.Value
		s.onPut = func(k string) error { key.CompareAndSwap(nil, k); return nil }
		s.start()
		ctx, own, shared := t.Context(), s.upload(), s.upload() // with the same bytes
		sub := withMedia(own, shared)
		sub.IdempotencyKey = "k"
		first, second := s.expect(s.submit(sub), pipeline.Published), s.expect(s.submit(withMedia(shared)), pipeline.Published)
		files := append(sources(s.read(first.URL)), pageOf(first.ID))
		for range 2 {
			s.check(s.Delete(ctx, first.ID, nobody))
		}
		s.refuses(pipeline.ErrNotFound)(s.Item(ctx, first.ID))
		s.refuses(pipeline.ErrNotFound)(s.Edit(ctx, first.ID, pipeline.Edit{Body: "back"}))
		s.refuses(pipeline.ErrInvalid)(s.Submit(ctx, withMedia(own)))
		if _, err := s.Revision(ctx, first.ID, 1); !errors.Is(err, pipeline.ErrNotFound) {
			t.Errorf("its revision: %v", err)
		}
		if again := must(s.Submit(ctx, sub)); again.ID != first.ID || again.State != pipeline.Deleted || again.Body != "" {
			t.Errorf("a repeat gave %+v", again)
		}
		s.idle()
		if slices.ContainsFunc(files, s.stored) || s.hasUpload(own) || !s.hasUpload(shared) {
			t.Error("not exactly the item's own files were deleted")
		}

		s.check(s.Delete(ctx, second.ID, nobody))
		fresh := s.upload() // while the same bytes are on their way out
		s.eventually("the bytes are gone", func() bool { return !s.hasObject(key.Load().(string)) })
		if !s.hasUpload(fresh) {
			t.Error("a new upload was lost with the old")
		}
	})
}

func TestClean(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.Policy = audit.Policy{"comment": {Retention: "10d"}}
		s.start()
		ctx, unused, used := t.Context(), s.upload(), s.upload()
		kept := s.expect(s.submit(withMedia(used)), pipeline.Published).ID
		comment := s.expect(s.submit(pipeline.Submission{Author: "writer", Scene: "comment", Body: "hi"}), pipeline.Approved).ID
		waiting := s.expect(s.submit(pipeline.Submission{Author: "writer", Scene: "comment", Body: doubtful}), pipeline.InReview).ID

		s.check(s.Clean(ctx, time.Now().Add(6*day)))
		if s.expect(comment, pipeline.Approved); !s.hasUpload(unused) {
			t.Error("cleaned too early")
		}
		s.check(s.Clean(ctx, time.Now().Add(11*day)))
		s.refuses(pipeline.ErrNotFound)(s.Item(ctx, comment))
		s.expect(waiting, pipeline.InReview)
		if s.expect(kept, pipeline.Published); s.hasUpload(unused) || !s.hasUpload(used) {
			t.Error("not exactly the unused upload was cleaned")
		}
	})
}

func TestOverdueReviewIsRemindedOfAndThenEscalated(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.Policy = audit.Policy{"article": {ReviewDeadline: "50ms"}}
		s.start()
		s.secondNode()
		s.expect(s.submit(pipeline.Submission{Author: "writer", Scene: "comment", Body: doubtful}), pipeline.InReview)
		id := s.submit(article(doubtful))
		escalated := func() []pipeline.Case {
			return must(s.OpenCases(t.Context(), pipeline.CaseFilter{Escalated: true})).Cases
		}
		s.eventually("it is escalated", func() bool { return len(escalated()) > 0 })
		if s.expect(id, pipeline.InReview); len(escalated()) != 1 || escalated()[0].Item != id {
			t.Errorf("escalated: %+v", escalated())
		}
		s.expectHistory(id, pipeline.EventSubmitted, pipeline.EventHeld, pipeline.EventReviewOverdue, pipeline.EventEscalated)
	})
}

func TestDeadJobs(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		var mended atomic.Bool
		s.onPost(func(context.Context) error {
			if mended.Load() {
				return nil
			}
			return errors.New("outage")
		})
		s.start()
		ctx := t.Context()
		dead := func() []pipeline.DeadJob { return must(s.DeadJobs(ctx, pipeline.Cursor{})).Jobs }
		retried, rejected := s.expect(s.submit(article("one")), pipeline.InReview).ID, s.expect(s.submit(article("two")), pipeline.InReview).ID
		jobs := dead()
		if len(jobs) != 2 || jobs[0].Item != retried || len(jobs[0].Attempts) != 4 || !strings.Contains(jobs[0].Attempts[3].Error, "outage") {
			t.Fatalf("dead jobs: %+v", jobs)
		}
		mended.Store(true)
		must(s.Reject(ctx, rejected, nobody))
		s.refuses(pipeline.ErrConflict)(s.Retry(ctx, jobs[1].ID, nobody))
		must(s.Retry(ctx, jobs[0].ID, nobody))
		s.refuses(pipeline.ErrNotFound)(s.Retry(ctx, jobs[0].ID, nobody))
		if s.expect(retried, pipeline.Published).Verdict != audit.Pass || len(s.cases()) != 0 {
			t.Errorf("no verdict, or cases: %+v", s.cases())
		}
		if s.check(s.Clean(ctx, time.Now().Add(29*day))); len(dead()) != 1 {
			t.Errorf("after 29 days: %+v", dead())
		}
		if s.check(s.Clean(ctx, time.Now().Add(31*day))); len(dead()) != 0 {
			t.Errorf("after 31 days: %+v", dead())
		}
	})
}
