package pipeline_test

import (
	"context"
	"errors"
	"html/template"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

var nobody pipeline.Decision

func (s *site) edit(id pipeline.ID, body string) pipeline.Item {
	must(s.Edit(s.t.Context(), id, pipeline.Edit{Body: body}))
	return must(s.Wait(s.t.Context(), id, patience))
}

// shows checks that both the item and its page have a body.
func (s *site) shows(id pipeline.ID, body string) {
	s.t.Helper()
	if item := s.expect(id, pipeline.Published); item.Body != body || !strings.Contains(s.read(item.URL), body) {
		s.t.Errorf("the item has %q, and the page %.40q; want %q in both", item.Body, s.read(item.URL), body)
	}
}

func (s *site) refuses(want error) func(pipeline.Item, error) {
	return func(_ pipeline.Item, err error) {
		s.t.Helper()
		if !errors.Is(err, want) {
			s.t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestDraft(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		id := s.submit(pipeline.Submission{Author: "writer", Body: blocked, Draft: true})
		for range 2 {
			must(s.Edit(t.Context(), id, pipeline.Edit{Body: "second", Draft: true}))
		}
		s.idle()
		s.expect(id, pipeline.Draft)
		s.refuses(pipeline.ErrConflict)(s.Approve(t.Context(), id, pipeline.Decision{Revision: 2}))
		s.refuses(pipeline.ErrConflict)(s.Edit(t.Context(), id, pipeline.Edit{Body: "stale", Revision: 1}))
		must(s.SubmitDraft(t.Context(), id, nobody))
		s.shows(id, "second")
		s.expectHistory(id, pipeline.EventDrafted, pipeline.EventEdited, pipeline.EventSubmitted, pipeline.EventPassed, pipeline.EventPublished)
		if first := must(s.Revision(t.Context(), id, 1)); first.Body != blocked {
			t.Errorf("revision 1 is %+v", first)
		}
	})
}

func TestApprovedRevisionStaysLiveUntilTheNextIsApproved(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		id := s.expect(s.submit(article("first")), pipeline.Published).ID
		item := s.edit(id, blocked)
		if edit := item.Edit; edit.State != pipeline.Rejected || edit.Verdict != audit.Block || edit.Reason != "gambling in body" || item.Reason != "" {
			t.Errorf("the edit is %+v, and the item's reason %q", edit, item.Reason)
		}
		s.edit(id, doubtful)
		s.edit(id, doubtful+" again")
		s.shows(id, "first")
		if cases := s.cases(); len(cases) != 1 || cases[0].Revision != 4 {
			t.Fatalf("cases: %+v", cases)
		}
		for _, unseen := range []int{0, 3} {
			s.refuses(pipeline.ErrConflict)(s.Approve(t.Context(), id, pipeline.Decision{Revision: unseen}))
		}
		must(s.Approve(t.Context(), id, pipeline.Decision{Revision: 4}))
		s.shows(id, doubtful+" again")

		s.edit(id, doubtful)
		if edit := must(s.Cancel(t.Context(), id, nobody)).Edit; edit.State != pipeline.Draft || len(s.cases()) != 0 {
			t.Errorf("after cancelling: %+v, cases %v", edit, s.cases())
		}
		s.shows(id, doubtful+" again")
	})
}

func TestLateVerdictChangesNothing(t *testing.T) {
	eachBackend(t, func(_ *testing.T, s *site) {
		var audits atomic.Int32
		began, resume := make(chan struct{}), make(chan struct{})
		s.onPost(func(context.Context) error {
			if audits.Add(1) == 1 {
				close(began)
				<-resume
			}
			return nil
		})
		s.start()
		id := s.submit(article("harmless"))
		<-began
		s.edit(id, blocked)
		close(resume)
		s.idle()
		s.expect(id, pipeline.Rejected)
		s.expectHistory(id, pipeline.EventSubmitted, pipeline.EventEdited, pipeline.EventBlocked)
	})
}

func TestEditIsNoEscapeFromACase(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.Policy = audit.Policy{"article": {SpotCheck: 1}}
		s.start()
		id := s.expect(s.submit(article("first")), pipeline.Published).ID
		s.edit(id, doubtful)
		must(s.Reject(t.Context(), id, pipeline.Decision{Revision: 1}))
		s.expect(id, pipeline.TakenDown)
		must(s.Restore(t.Context(), id, nobody))
		s.idle()
		if s.expect(id, pipeline.InReview); s.stored(pageOf(id)) || len(s.cases()) != 1 || s.cases()[0].Revision != 2 {
			t.Errorf("a page is left, or the cases are %+v", s.cases())
		}
	})
}

func TestEditThatCannotBeRenderedLeavesThePage(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.config.Template = template.Must(template.New("").Parse(`{{slice .Title 0 2}}{{.Body}}`))
		s.start()
		id := s.expect(s.submit(pipeline.Submission{Author: "writer", Title: "Hi", Body: "first"}), pipeline.Published).ID
		if edit := s.edit(id, "untitled").Edit; edit == nil || edit.State != pipeline.InReview {
			t.Fatalf("the edit is %+v", edit)
		}
		s.shows(id, "first")
		s.idle()

		s.stop()
		s.config.Template = nil
		s.start()
		must(s.Retry(t.Context(), s.cases()[0].Job, nobody))
		s.shows(id, "untitled")
	})
}

func TestRescheduleCancelAndWithdraw(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, sub := t.Context(), article("hello")
		sub.PublishAt = time.Now().Add(time.Hour)
		postponed, cancelled, witness := s.submit(sub), s.submit(sub), s.submit(sub)
		all := []pipeline.ID{postponed, cancelled, witness}
		for _, id := range all {
			s.expect(id, pipeline.Scheduled)
		}
		s.stop()
		s.open() // without workers, so that no time comes before we are done
		for _, id := range all {
			must(s.Reschedule(ctx, id, time.Now().Add(200*time.Millisecond), nobody))
		}
		must(s.Reschedule(ctx, postponed, time.Now().Add(time.Hour), nobody))
		must(s.Cancel(ctx, cancelled, nobody))
		s.stop()
		s.start()
		s.eventually("the first time has come", func() bool { return s.served(pageOf(witness)) })
		s.expect(postponed, pipeline.Scheduled)
		if s.expect(cancelled, pipeline.Draft); s.stored(pageOf(postponed)) || s.stored(pageOf(cancelled)) {
			t.Error("published at the old time")
		}

		must(s.Reschedule(ctx, postponed, time.Time{}, nobody))
		s.shows(postponed, "hello")
		s.refuses(pipeline.ErrConflict)(s.Reschedule(ctx, postponed, time.Now().Add(time.Hour), nobody))
		s.refuses(pipeline.ErrConflict)(s.Cancel(ctx, postponed, nobody))
		if must(s.Withdraw(ctx, postponed, nobody)).State != pipeline.Draft || s.served(pageOf(postponed)) {
			t.Error("live after its withdrawal")
		}
		s.eventually("the page is gone", func() bool { return !s.stored(pageOf(postponed)) })
		must(s.SubmitDraft(ctx, postponed, nobody))
		s.shows(postponed, "hello")
	})
}

func TestRestoreApprovesNothing(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx := t.Context()
		live, held, edited := s.expect(s.submit(article("hello")), pipeline.Published).ID,
			s.expect(s.submit(article(doubtful)), pipeline.InReview).ID, s.expect(s.submit(article("first")), pipeline.Published).ID
		for _, id := range []pipeline.ID{live, held, edited} {
			s.refuses(pipeline.ErrConflict)(s.Restore(ctx, id, nobody))
			must(s.Takedown(ctx, id, nobody))
			s.refuses(pipeline.ErrConflict)(s.Withdraw(ctx, id, nobody))
		}
		if s.edit(live, "mended").State != pipeline.TakenDown || s.edit(edited, blocked).State != pipeline.TakenDown || len(s.cases()) != 0 {
			t.Fatal("an edit lifted a takedown, or a case is left")
		}
		for _, id := range []pipeline.ID{live, held, edited} {
			must(s.Restore(ctx, id, nobody))
		}
		s.shows(live, "mended")
		s.shows(edited, "first")
		if s.expect(held, pipeline.InReview); len(s.cases()) != 1 {
			t.Errorf("cases: %+v", s.cases())
		}
	})
}

func TestRacingChangesLeaveWhatWasApproved(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.config.AuthorRate = -1
		s.start()
		ctx, other := t.Context(), s.secondNode()
		ids := make([]pipeline.ID, 12)
		var callers sync.WaitGroup
		for i := range ids {
			id := s.submit(article("fine 0"))
			ids[i] = id
			for n, change := range []func() (pipeline.Item, error){
				func() (pipeline.Item, error) { return s.Edit(ctx, id, pipeline.Edit{Body: blocked}) },
				func() (pipeline.Item, error) { return other.Edit(ctx, id, pipeline.Edit{Body: doubtful}) },
				func() (pipeline.Item, error) { return s.Edit(ctx, id, pipeline.Edit{Body: "fine 1"}) },
				func() (pipeline.Item, error) { return other.Takedown(ctx, id, nobody) },
				func() (pipeline.Item, error) { return s.Restore(ctx, id, nobody) },
				func() (pipeline.Item, error) { return other.Cancel(ctx, id, nobody) },
			} {
				callers.Go(func() {
					time.Sleep(time.Duration((n+1)*(i+1)%7) * 10 * time.Millisecond)
					if _, err := change(); err != nil && !errors.Is(err, pipeline.ErrConflict) {
						t.Error(err)
					}
				})
			}
		}
		callers.Wait()
		s.idle()
		waiting := map[pipeline.ID]bool{}
		for _, c := range s.cases() {
			waiting[c.Item] = true
		}
		for _, id := range ids {
			item := must(s.Item(ctx, id))
			held := item.State == pipeline.InReview || item.State == pipeline.Published && item.Edit != nil && item.Edit.State == pipeline.InReview
			switch {
			case item.State == pipeline.Auditing || item.State == pipeline.Scheduled || held != waiting[id]:
				t.Errorf("stuck, or with a needless case: %+v", item)
			case item.State != pipeline.Published && s.stored(pageOf(id)):
				t.Errorf("%s, with a page", item.State)
			case item.State == pipeline.Published && (!strings.HasPrefix(item.Body, "fine") || !strings.Contains(s.read(item.URL), item.Body)):
				t.Errorf("%q is published, or not on its page", item.Body)
			}
		}
	})
}

// secondNode is another node that takes calls, where the backend allows one.
func (s *site) secondNode() *site {
	if !strings.Contains(s.t.Name(), "servers") {
		return s
	}
	other := &site{t: s.t, rules: s.rules, config: s.config, folder: s.t.TempDir(), connect: s.connect}
	other.start()
	return other
}
