package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/disintegration/imaging"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/pdq"
	"github.com/moderation/moderation/pipeline"
)

const (
	newlyBlocked  = "counterfeit"
	newlyDoubtful = "replica"
)

var lead = pipeline.Decision{Actor: "lead-1"}

func (s *site) stricterRules() audit.Config {
	c := s.rules
	c.Words = slices.Concat(c.Words, audit.Words("fraud", newlyBlocked), []audit.Entry{{Text: newlyDoubtful, Category: "fraud", Score: new(0.6)}})
	return c
}

// published submits an article, and approves it if it is held.
func (s *site) published(sub pipeline.Submission) pipeline.ID {
	s.t.Helper()
	id := s.submit(sub)
	if must(s.Wait(s.t.Context(), id, patience)).State == pipeline.InReview {
		must(s.Approve(s.t.Context(), id, lead))
	}
	s.expect(id, pipeline.Published)
	return id
}

func (s *site) rescan(version int, rules audit.Config) pipeline.Rescan {
	s.t.Helper()
	s.check(s.Moderator().Replace(rules))
	s.check(s.Rescan(s.t.Context(), version))
	return s.rescanned(version)
}

func (s *site) rescanned(version int) (r pipeline.Rescan) {
	s.t.Helper()
	s.outwait("the re-scan", func() (string, bool) {
		r = must(s.RescanOf(s.t.Context(), version))
		return fmt.Sprintf("%+v", r), !r.In(pipeline.SweepRunning, pipeline.SweepUndoing)
	})
	return r
}

// putOffMidnight keeps the takedown cap from starting afresh in the middle of a test.
func (s *site) putOffMidnight() {
	must(s.DB.Exec("UPDATE takedown_cap SET day = ?", time.Now().Unix()/86400+1))
}

// standing gives each item's state, with "+case" if a re-scan's case is open on it.
func (s *site) standing(ids ...pipeline.ID) string {
	open := must(s.OpenCases(s.t.Context(), pipeline.CaseFilter{Cursor: pipeline.Cursor{Limit: 500}})).Cases
	var all []string
	for _, id := range ids {
		state := string(must(s.Wait(s.t.Context(), id, patience)).State)
		if slices.ContainsFunc(open, func(c pipeline.Case) bool { return c.Item == id && c.Kind == pipeline.CaseRescan }) {
			state += "+case"
		}
		all = append(all, state)
	}
	return strings.Join(all, " ")
}

func (s *site) expectStanding(want string, ids ...pipeline.ID) {
	s.t.Helper()
	if got := s.standing(ids...); got != want {
		s.t.Errorf("the items are\n%s, want\n%s", got, want)
	}
}

func TestARescanActsOnlyOnNewHits(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		var ownAudits atomic.Int64
		s.onPost(func(context.Context) error { ownAudits.Add(1); return nil })
		s.start()
		ids := []pipeline.ID{
			s.published(article("harmless")),
			s.published(pipeline.Submission{Author: "author-1", Format: pipeline.Markdown, Body: "c0unter**feit** watches"}),
			s.published(article("a " + newlyDoubtful)),
			s.published(article(doubtful)),                      // a person approved this hit
			s.published(article(doubtful + " " + newlyBlocked)), // and this item, so it is not taken down
		}
		audits, rules := ownAudits.Load(), s.stricterRules()
		rules.Words = append(rules.Words, audit.Words("renamed", doubtful)...)
		if r := s.rescan(2, rules); r.TakenDown != 1 || r.InReview != 2 || r.Sweeps[0].Scanned != len(ids) {
			t.Errorf("got %+v", r)
		}
		s.expectStanding("published taken_down published+case published published+case", ids...)
		if ownAudits.Load() != audits {
			t.Error("the re-scan called an auditor that may be remote")
		}
		hits := must(s.RescanHits(t.Context(), 2, pipeline.HitTakenDown, pipeline.Cursor{})).Hits
		if len(hits) != 1 || hits[0].Entry != newlyBlocked || !strings.Contains(hits[0].Excerpt, "watches") {
			t.Errorf("got %+v", hits)
		}

		must(s.Restore(t.Context(), ids[1], lead))
		must(s.Approve(t.Context(), ids[1], lead))
		must(s.Approve(t.Context(), ids[2], lead))
		s.check(s.Rescan(t.Context(), 2))
		s.check(s.Rescan(t.Context(), 1))
		if all := must(s.Rescans(t.Context(), 0)); len(all) != 1 || all[0].In(pipeline.SweepRunning) {
			t.Errorf("asking again gave %+v", all)
		}
		if r := s.rescan(3, rules); r.TakenDown+r.InReview != 0 {
			t.Errorf("the same hits were new again: %+v", r)
		}
		s.expectStanding("published published published published published+case", ids...)
	})
}

func TestARescanKeepsToTheScenesMode(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.rules.Policy = audit.Policy{"shadow": {}, "manual": {}, "off": {}, "trial": {Mode: audit.Shadow}, "gone": {}}
		s.start()
		var ids []pipeline.ID
		for _, scene := range []string{"shadow", "manual", "off", "gone"} {
			ids = append(ids, s.published(pipeline.Submission{Author: "author-1", Scene: scene, Body: newlyBlocked}))
		}
		ids = append(ids, s.published(pipeline.Submission{Author: "author-1", Scene: "trial", Body: blocked}))
		rules := s.stricterRules()
		rules.Policy = audit.Policy{"shadow": {Mode: audit.Shadow}, "manual": {Mode: audit.Manual}, "off": {Mode: audit.Off}, "trial": {}}
		if r := s.rescan(2, rules); r.Unreadable != 1 {
			t.Errorf("got %+v", r)
		}
		s.expectStanding("published published+case published published taken_down", ids...)
	})
}

func TestTakedownsStopAtTheCapUntilItIsLifted(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		for i := range 7 {
			s.published(article(fmt.Sprint(newlyBlocked, " ", i)))
		}
		s.putOffMidnight()
		must(s.SetTakedownCap(t.Context(), 2))
		if r := s.rescan(2, s.stricterRules()); r.TakenDown != 2 || r.Capped != 5 || len(s.cases()) != 5 {
			t.Fatalf("got %+v", r)
		}
		spared := must(s.RescanHits(t.Context(), 2, pipeline.HitCapped, pipeline.Cursor{})).Hits[0].Item
		must(s.Approve(t.Context(), spared, lead))

		must(s.LiftTakedownCap(t.Context(), 3))
		s.eventually("the lift is used up", func() bool { return must(s.TakedownCap(t.Context())).Left() == 0 })
		if r := s.rescanned(2); r.TakenDown != 5 || r.Capped != 1 || len(s.cases()) != 1 {
			t.Errorf("got %+v", r)
		}
		s.expectStanding("published", spared)

		var listed []pipeline.ID
		for c := (pipeline.Cursor{Limit: 2}); len(listed) == 0 || c.After != 0; {
			page := must(s.RescanHits(t.Context(), 2, "", c))
			for _, h := range page.Hits {
				listed = append(listed, h.Item)
			}
			c.After = page.Next
		}
		if len(listed) != 7 || len(slices.Compact(listed)) != 7 {
			t.Errorf("the pages hold %v", listed)
		}

		must(s.DB.Exec("UPDATE takedown_cap SET day = ?", time.Now().Unix()/86400-1))
		if tomorrow := must(s.TakedownCap(t.Context())); tomorrow != (pipeline.TakedownCap{Daily: 2}) {
			t.Errorf("the next day begins with %+v", tomorrow)
		}
		if _, err := s.SetTakedownCap(t.Context(), -1); !errors.Is(err, pipeline.ErrInvalid) {
			t.Errorf("a negative cap: %v", err)
		}
	})
}

func TestUndoingARescanSparesWhatPeopleDecided(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		var ids []pipeline.ID
		for i, word := range []string{newlyBlocked, newlyDoubtful, newlyBlocked, newlyDoubtful} {
			ids = append(ids, s.published(article(fmt.Sprint(word, " ", i))))
		}
		s.rescan(2, s.stricterRules())
		must(s.Restore(t.Context(), ids[2], lead))
		must(s.Takedown(t.Context(), ids[2], lead))
		must(s.Reject(t.Context(), ids[3], lead))

		s.check(s.UndoRescan(t.Context(), 2))
		if r := s.rescanned(2); r.Undone != 2 || r.Kept != 2 || r.TakenDown+r.InReview != 0 {
			t.Errorf("got %+v", r)
		}
		s.expectStanding("published published taken_down taken_down", ids...)

		s.check(s.RepeatRescan(t.Context(), 2))
		s.rescanned(2)
		s.expectStanding("taken_down published+case taken_down taken_down", ids...)
		if err := s.UndoRescan(t.Context(), 9); !errors.Is(err, pipeline.ErrNotFound) {
			t.Errorf("undoing what never ran: %v", err)
		}
	})
}

// A later version takes over in the middle, and the node restarts: every item is still reached, once.
func TestARescanGoesRoundFromWhereItWas(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		var ids []pipeline.ID
		for i := range 230 {
			ids = append(ids, s.submit(pipeline.Submission{Author: "author-1", Scene: "comment", Body: fmt.Sprint(newlyDoubtful, " ", i)}))
		}
		s.idle()
		s.stop()
		s.rules = s.stricterRules()
		s.open()
		s.check(s.Rescan(t.Context(), 2, pipeline.SweepText))
		must(s.DB.Exec("UPDATE rescans SET before_id = ?", ids[110]))
		s.check(s.Rescan(t.Context(), 3, pipeline.SweepText))
		s.stop()
		s.start()
		if r := s.rescanned(3); r.InReview != len(ids) || r.Sweeps[0].Scanned != len(ids) || !s.rescanned(2).In(pipeline.SweepSuperseded) {
			t.Errorf("got %+v", r)
		}
	})
}

func TestNodesShareARescanAndItsCap(t *testing.T) {
	t.Parallel()
	connect := backends["servers"](t)
	a, b := newSite(t, connect), newSite(t, connect)
	a.start()
	b.start()
	for i := range 40 {
		a.submit(pipeline.Submission{Author: "author-1", Scene: "comment", Body: fmt.Sprint(newlyBlocked, " ", i)})
	}
	a.idle()
	a.putOffMidnight()
	must(a.SetTakedownCap(t.Context(), 15))
	b.check(b.Moderator().Replace(b.stricterRules()))
	b.check(b.Rescan(t.Context(), 2))
	if r := a.rescan(2, a.stricterRules()); r.TakenDown != 15 || r.Capped != 25 || len(b.cases()) != 25 {
		t.Errorf("got %+v", r)
	}
}

// widePictures is an OCR engine that reads newlyBlocked in them, or fails.
type widePictures struct{ down *atomic.Bool }

func (widePictures) Name() string { return "wide" }

func (e widePictures) Read(_ context.Context, picture image.Image) ([]audit.Line, error) {
	if e.down.Load() {
		return nil, errors.New("the engine is away")
	}
	if box := picture.Bounds(); box.Dx() > box.Dy() {
		return []audit.Line{{Words: []audit.Word{{Text: newlyBlocked, Box: box, Confidence: 1}}}}, nil
	}
	return nil, nil
}

func mottled(seed byte, width, height int) image.Image {
	noise := image.NewGray(image.Rect(0, 0, 24, 24))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(noise.Pix)
	return imaging.Resize(noise, width, height, imaging.Linear)
}

func (s *site) withPicture(body string, picture image.Image) pipeline.Submission {
	var file bytes.Buffer
	s.check(png.Encode(&file, picture))
	return pipeline.Submission{Author: "author-1", Body: body, Media: []pipeline.ID{must(s.Upload(s.t.Context(), &file)).ID}}
}

func TestARescanReachesPicturesAndOutwaitsAnOutage(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		engine := widePictures{new(atomic.Bool)}
		s.rules.OCR = engine
		s.start()
		ids := []pipeline.ID{
			s.published(s.withPicture("other", mottled(1, 200, 200))),
			s.published(s.withPicture("a smaller copy", mottled(2, 200, 200))),
			s.published(s.withPicture("words", mottled(3, 300, 200))),
		}
		s.stop() // and so forgets what it has read
		s.rules = s.stricterRules()
		hash, _ := pdq.Of(mottled(2, 400, 400))
		s.rules.Bank = must(audit.Bank{}.With(audit.BlockedPicture{Hash: hash}))
		engine.down.Store(true)
		s.start()
		s.check(s.Rescan(t.Context(), 2))
		s.eventually("only OCR is left", func() bool {
			sweeps := must(s.RescanOf(t.Context(), 2)).Sweeps
			return sweeps[1].State == pipeline.SweepDone && strings.Contains(sweeps[2].Error, "away")
		})
		s.expectStanding("published taken_down published", ids...)
		engine.down.Store(false)
		s.rescanned(2)
		s.expectStanding("published taken_down taken_down", ids...)
	})
}
