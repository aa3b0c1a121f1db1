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
	"github.com/moderation/moderation/pipeline/backtest"
)

func (s *site) backtests() *backtest.Service {
	service := must(backtest.Open(s.t.Context(), s.DB, s.Pipeline, s.config.Logger))
	s.t.Cleanup(service.Close)
	return service
}

func (s *site) backtest(draft audit.Config, r backtest.Request) backtest.Backtest {
	s.t.Helper()
	b, otherNode := must(s.backtests().Start(s.t.Context(), must(audit.New(draft)), r)), s.backtests()
	s.eventually("the backtest ends", func() bool {
		b = must(otherNode.Backtest(s.t.Context(), b.ID))
		return b.State != backtest.Running
	})
	return b
}

func (s *site) rejected(sub pipeline.Submission) pipeline.ID {
	s.t.Helper()
	id := s.expect(s.submit(sub), pipeline.InReview).ID
	must(s.Reject(s.t.Context(), id, lead))
	return id
}

func TestABacktestShowsWhatADraftWouldFlip(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		var ownAudits atomic.Int64
		s.onPost(func(context.Context) error { ownAudits.Add(1); return nil })
		s.start()
		s.published(article("harmless"))
		fake := s.published(article(strings.Repeat("很长的开头。", 30) + newlyBlocked + " watches"))
		s.published(pipeline.Submission{Author: "author-1", Format: pipeline.HTML, Body: "<p>rep<b>lica</b></p>"})
		s.published(article(doubtful + " " + newlyBlocked))
		s.rejected(article(doubtful))
		s.expect(s.submit(article(blocked)), pipeline.Rejected)
		s.submit(pipeline.Submission{Author: "author-1", Body: newlyBlocked, Draft: true})
		audits, draft := ownAudits.Load(), s.stricterRules()
		draft.Allow = audit.Words("", doubtful)

		b := s.backtest(draft, backtest.Request{})
		want := []backtest.Flip{
			{From: audit.Pass, To: audit.Block, Items: 1}, {From: audit.Pass, To: audit.Review, Items: 1},
			{From: audit.Review, To: audit.Block, Items: 1}, {From: audit.Review, To: audit.Pass, Items: 1},
		}
		if b.State != backtest.Done || b.Items != 6 || !slices.Equal(b.Flips, want) || b.ReviewsADay != (backtest.Rates{Before: 2, After: 1}) ||
			b.Approved.After != (backtest.Counts{Block: 1}) || b.Rejected.After != (backtest.Counts{Pass: 1}) || b.Rejected.Before.Review != 1 {
			t.Errorf("got %+v", b)
		}
		if top := b.Effects[0]; top.Entry != newlyBlocked || top.Stricter != 2 {
			t.Errorf("the causes are %+v", b.Effects)
		}
		if e := b.Examples[3]; e.Item != fake || !strings.Contains(e.Excerpt, "开头。"+newlyBlocked) {
			t.Errorf("the examples are %+v", b.Examples)
		}
		if ownAudits.Load() != audits {
			t.Error("the backtest called an auditor that may be remote")
		}
		s.expect(fake, pipeline.Published)

		service := s.backtests()
		s.check(s.Delete(t.Context(), fake, lead))
		if e := must(service.Backtest(t.Context(), b.ID)).Examples[3]; e.Excerpt != "" {
			t.Errorf("a deleted item is still quoted: %+v", e)
		}
		if latest := must(service.Latest(t.Context(), must(audit.New(draft)).PolicyVersion())); latest.ID != b.ID {
			t.Errorf("the latest is %+v", latest)
		}
		if _, err := service.Latest(t.Context(), b.InForce); !errors.Is(err, pipeline.ErrNotFound) {
			t.Errorf("another draft counts as backtested: %v", err)
		}
		if few := s.backtest(draft, backtest.Request{Limit: 2}); few.Items != 2 || few.Flipped != 1 {
			t.Errorf("of the newest two: %+v", few)
		}
	})
}

func TestABacktestJudgesEarlierFindingsInPicturesAfresh(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.OCR = widePictures{new(atomic.Bool)}
		s.rules.Words = []audit.Entry{{Text: newlyBlocked, Score: new(0.6)}}
		s.rules.Policy = audit.Policy{"gone": {}}
		s.start()
		sub := s.withPicture("two pictures", mottled(1, 300, 200))
		sub.Media = append(sub.Media, s.upload())
		s.expect(s.submit(sub), pipeline.InReview)
		s.published(pipeline.Submission{Author: "author-1", Scene: "gone", Body: "hello"})

		draft := s.rules
		draft.Policy = audit.Policy{"article": {PassRatio: new(0.5)}}
		b := s.backtest(draft, backtest.Request{})
		if b.WithMedia != 1 || b.Unchecked != 1 || !slices.Equal(b.Flips, []backtest.Flip{{From: audit.Review, To: audit.Pass, Items: 1}}) {
			t.Errorf("got %+v", b)
		}
	})
}

func TestOneBacktestRunsAtATime(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		service := s.backtests()
		runElsewhere := func(heard time.Time) int64 {
			return must(must(s.DB.Exec("INSERT INTO backtests (running, state, draft, heard_at, report) VALUES (1, 'running', '', ?, '{}')", heard.UnixMicro())).LastInsertId())
		}
		id := runElsewhere(time.Now())
		if _, err := service.Start(t.Context(), s.Moderator(), backtest.Request{}); !errors.Is(err, pipeline.ErrConflict) {
			t.Errorf("a second one: %v", err)
		}
		if b := must(service.Stop(t.Context(), id)); b.State != backtest.Stopped {
			t.Errorf("got %+v", b)
		}
		id = runElsewhere(time.Now().Add(-time.Hour))
		if b := must(service.Backtest(t.Context(), id)); b.State != backtest.Failed {
			t.Errorf("that of a dead node is %+v", b)
		}
		if b := s.backtest(s.rules, backtest.Request{}); b.State != backtest.Done {
			t.Errorf("after that of a dead node: %+v", b)
		}
	})
}

func TestDecisionsExportWithTheirLabels(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		s.published(article("no person saw this"))
		s.expect(s.submit(article(doubtful+" still waits")), pipeline.InReview)
		good := s.published(article("=1+1;\r\n\"" + doubtful + "\""))
		bad := s.rejected(pipeline.Submission{Author: "author-1", Title: "Hi", Format: pipeline.Markdown, Body: "**" + doubtful + "**"})
		s.rejected(pipeline.Submission{Author: doubtful, Body: "only the name is at fault"})
		s.check(s.Delete(t.Context(), s.rejected(article(doubtful+" erased")), lead))

		var file strings.Builder
		s.check(s.ExportDecisions(t.Context(), &file))
		want := "\uFEFFlabel,item,revision,scene,text\n" +
			"ok," + good.String() + `,1,article,"'=1+1; ""加微信"""` + "\nspam," + bad.String() + ",1,article,Hi 加微信\n"
		if file.String() != want {
			t.Errorf("got\n%swant\n%s", &file, want)
		}
	})
}
