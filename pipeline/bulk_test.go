package pipeline_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

var byLead = pipeline.Decision{Actor: "lead", Reason: "a wave of spam"}

// live submits an item and waits until readers can see it.
func (s *site) live(sub pipeline.Submission) pipeline.ID {
	s.t.Helper()
	id, want := s.submit(sub), pipeline.Published
	if sub.Scene == "comment" {
		want = pipeline.Approved
	}
	s.expect(id, want)
	return id
}

// manyComments returns them newest first.
func (s *site) manyComments(n int, body string) []pipeline.ID {
	ids := make([]pipeline.ID, n)
	var submitting sync.WaitGroup
	for i := range ids {
		submitting.Go(func() {
			ids[i] = s.submit(pipeline.Submission{Scene: "comment", Author: "bot", Body: fmt.Sprint(body, " ", i)})
		})
	}
	submitting.Wait()
	s.idle()
	slices.Sort(ids)
	slices.Reverse(ids)
	return ids
}

func (s *site) searchAll(wanted pipeline.Selection) (all []pipeline.Match) {
	for c := (pipeline.Cursor{Limit: 30}); ; {
		page := must(s.SearchLive(s.t.Context(), wanted, c))
		if all, c.After = append(all, page.Matches...), page.Next; page.Next == 0 {
			return all
		}
	}
}

func (s *site) expectMatches(wanted pipeline.Selection, want ...pipeline.ID) {
	s.t.Helper()
	var got []pipeline.ID
	for _, m := range s.searchAll(wanted) {
		got = append(got, m.ID)
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("%+v finds %v, want %v", wanted, got, want)
	}
}

// bulkSettles waits for the end of the stage that b is in.
func (s *site) bulkSettles(b pipeline.Bulk, err error) pipeline.Bulk {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
	s.outwait("the bulk takedown", func() (string, bool) {
		b = must(s.Bulk(s.t.Context(), b.ID))
		return fmt.Sprintf("%s %+v", b.State, b.Counts), !b.State.Busy()
	})
	return b
}

func (s *site) expectFates(b pipeline.Bulk, want map[pipeline.ID]pipeline.Fate) {
	s.t.Helper()
	got := map[pipeline.ID]pipeline.Fate{}
	for _, item := range must(s.BulkItems(s.t.Context(), b.ID, pipeline.Cursor{})).Items {
		got[item.ID] = item.Fate
	}
	if !maps.Equal(got, want) {
		s.t.Errorf("the fates are %v, want %v", got, want)
	}
}

func TestLiveSearchFindsWhatReadersSee(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx := t.Context()
		disguised := s.live(article("今天有神*奇*減*肥*茶出售"))
		marked := s.live(pipeline.Submission{Author: "author-2", Format: pipeline.HTML, Body: "<p>神奇<b>减肥</b>茶</p>"})
		filler := s.manyComments(230, "nothing to see")
		comment := s.live(pipeline.Submission{Author: "author-2", Scene: "comment", Body: "买神奇减肥茶"})
		down := s.live(article("神奇减肥茶, taken down"))
		must(s.Takedown(ctx, down, byLead))
		s.expect(s.submit(article("神奇减肥茶 "+doubtful)), pipeline.InReview)
		editWaits := s.live(article("harmless so far"))
		must(s.Edit(ctx, editWaits, pipeline.Edit{Body: "神奇减肥茶 " + doubtful}))

		const word = "神奇减肥茶"
		s.expectMatches(pipeline.Selection{Word: word}, comment, marked, disguised)
		s.expectMatches(pipeline.Selection{Word: word, Scene: "comment"}, comment)
		s.expectMatches(pipeline.Selection{Author: "author-2", Scene: "article"}, marked)
		s.expectMatches(pipeline.Selection{Author: "bot"}, filler...)
		s.expectMatches(pipeline.Selection{Word: word, Since: must(s.Item(ctx, comment)).CreatedAt}, comment)
		s.expectMatches(pipeline.Selection{Since: time.Now().Add(time.Hour)})
		got := s.searchAll(pipeline.Selection{Word: word, Author: article("").Author})[0].Excerpt
		if want := (pipeline.Excerpt{Before: "今天有", Word: "神*奇*減*肥*茶", After: "出售"}); got != want {
			t.Errorf("the excerpt is %+v, want %+v", got, want)
		}
	})
}

func TestBulkTakesDownExactlyWhatWasPreviewed(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx := t.Context()
		spam := func() pipeline.ID { return s.live(article("神奇减肥茶 for sale")) }
		plain, spared, mended, down, deleted := spam(), spam(), spam(), spam(), spam()
		soundsAlike, other := s.live(article("神奇减肥查")), s.live(article("green tea"))

		b := s.bulkSettles(s.PreviewBulk(ctx, pipeline.Selection{Word: " 神奇减肥茶 "}, "lead"))
		s.expect(plain, pipeline.Published)
		seen := b.Version
		b = must(s.SelectInBulk(ctx, b.ID, []pipeline.ID{spared, spared, soundsAlike}, false))
		if _, err := s.SelectInBulk(ctx, b.ID, []pipeline.ID{other}, true); !errors.Is(err, pipeline.ErrNotFound) {
			t.Errorf("selecting an item that is not in the preview: %v", err)
		}
		if _, err := s.ConfirmBulk(ctx, b.ID, seen, byLead); !errors.Is(err, pipeline.ErrConflict) {
			t.Errorf("confirming a preview that has changed: %v", err)
		}

		late := spam()
		must(s.Edit(ctx, mended, pipeline.Edit{Body: "nothing for sale"}))
		s.expect(mended, pipeline.Published)
		must(s.Takedown(ctx, down, pipeline.Decision{Actor: "rae"}))
		s.check(s.Delete(ctx, deleted, byLead))
		b = s.bulkSettles(s.ConfirmBulk(ctx, b.ID, b.Version, byLead))

		s.expectFates(b, map[pipeline.ID]pipeline.Fate{
			plain: pipeline.FateTakenDown, spared: pipeline.FateSpared, soundsAlike: pipeline.FateSpared,
			mended: pipeline.FateChanged, deleted: pipeline.FateChanged, down: pipeline.FateAlreadyDown,
		})
		if want := (pipeline.BulkTally{Examined: 7, Matched: 6, Selected: 4, TakenDown: 1, Skipped: 3}); b.Counts != want {
			t.Errorf("the counts are %+v, want %+v", b.Counts, want)
		}
		if item := s.expect(plain, pipeline.TakenDown); item.Reason != byLead.Reason || s.served(pageOf(plain)) {
			t.Errorf("taken down for %q, and served: %v", item.Reason, s.served(pageOf(plain)))
		}
		s.expectMatches(pipeline.Selection{}, late, other, soundsAlike, mended, spared)
		if err := s.DiscardBulk(ctx, b.ID); !errors.Is(err, pipeline.ErrConflict) {
			t.Errorf("discarding what was carried out: %v", err)
		}
	})
}

func TestBulkUndoLeavesWhatOthersHaveTouched(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, rae := t.Context(), pipeline.Decision{Actor: "rae"}
		post := func(body string) pipeline.ID { return s.live(article(body)) }
		untouched, edited, again, before, twice := post("one"), post("two"), post("three"), post("four"), post("five")
		insisted := post("six")
		b := s.bulkSettles(s.PreviewBulk(ctx, pipeline.Selection{Author: article("").Author}, "lead"))
		second := s.bulkSettles(s.PreviewBulk(ctx, pipeline.Selection{Word: "five"}, "rae"))
		must(s.Takedown(ctx, before, rae))
		b = s.bulkSettles(s.ConfirmBulk(ctx, b.ID, b.Version, byLead))
		s.bulkSettles(s.ConfirmBulk(ctx, second.ID, second.Version, rae))
		s.idle() // the removal of a page is nobody's touch
		must(s.Edit(ctx, edited, pipeline.Edit{Body: "two, edited"}))
		must(s.Restore(ctx, again, rae))
		must(s.Takedown(ctx, again, rae))
		must(s.Takedown(ctx, insisted, rae))

		b = s.bulkSettles(s.UndoBulk(ctx, b.ID, byLead))
		s.expectFates(b, map[pipeline.ID]pipeline.Fate{
			untouched: pipeline.FateRestored, edited: pipeline.FateKept, again: pipeline.FateKept,
			twice: pipeline.FateKept, insisted: pipeline.FateKept, before: pipeline.FateAlreadyDown,
		})
		s.expect(untouched, pipeline.Published)
		s.expectMatches(pipeline.Selection{}, untouched)
		if _, err := s.UndoBulk(ctx, b.ID, byLead); !errors.Is(err, pipeline.ErrConflict) {
			t.Errorf("undoing it twice: %v", err)
		}
	})
}

func TestBulkOutlivesRestarts(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx, ids := t.Context(), s.manyComments(260, "cheap pills")
		b := s.bulkSettles(s.PreviewBulk(ctx, pipeline.Selection{Word: "cheap pills"}, "lead"))
		s.stop()
		s.open()
		must(s.ConfirmBulk(ctx, b.ID, b.Version, byLead))
		s.stop()
		s.start()
		if b = s.bulkSettles(s.Bulk(ctx, b.ID)); b.State != pipeline.BulkDone || b.Counts.TakenDown != len(ids) {
			t.Fatalf("after a restart: %+v", b)
		}
		s.expectMatches(pipeline.Selection{})
		s.bulkSettles(s.UndoBulk(ctx, b.ID, byLead))
		s.expectMatches(pipeline.Selection{}, ids...)
		s.expectHistory(ids[0], pipeline.EventSubmitted, pipeline.EventPassed, pipeline.EventTakenDown, pipeline.EventRestored)
	})
}

func TestNodesShareABulkAndTheRollups(t *testing.T) {
	t.Parallel()
	connect := backends["servers"](t)
	s, other, third := newSite(t, connect), newSite(t, connect), newSite(t, connect)
	s.start()
	other.start()
	third.start()
	ctx, n := t.Context(), len(s.manyComments(600, "cheap pills"))
	b := other.bulkSettles(s.PreviewBulk(ctx, pipeline.Selection{Word: "pills"}, "lead"))
	b = s.bulkSettles(third.ConfirmBulk(ctx, b.ID, b.Version, byLead))
	if want := (pipeline.BulkTally{Examined: n, Matched: n, Selected: n, TakenDown: n}); b.Counts != want {
		t.Errorf("the counts are %+v", b.Counts)
	}
	s.eventually("the events are counted", func() bool { return must(s.Overview(ctx, 1, time.UTC)).Uncounted == 0 })
	if total := must(other.Overview(ctx, 1, time.UTC)).Total; total.Passed != int64(n) || total.TakenDown != int64(n) {
		t.Errorf("the total is %+v", total)
	}
}

// mosaic draws the same tiles for a seed at any size.
func mosaic(seed uint64, side int, mirrored bool) image.Image {
	const tiles = 12
	shades, random := make([]uint8, tiles*tiles), rand.New(rand.NewPCG(seed, 0))
	for i := range shades {
		shades[i] = uint8(random.UintN(256))
	}
	picture := image.NewGray(image.Rect(0, 0, side, side))
	for i := range side * side {
		x, y := i%side, i/side
		shade := color.Gray{shades[y*tiles/side*tiles+x*tiles/side]}
		if mirrored {
			x = side - 1 - x
		}
		picture.SetGray(x, y, shade)
	}
	return picture
}

func TestBulkFindsNearCopiesOfAPicture(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		ctx := t.Context()
		upload := func(picture image.Image, lossy bool) pipeline.ID {
			var file bytes.Buffer
			if lossy {
				s.check(jpeg.Encode(&file, picture, &jpeg.Options{Quality: 40}))
			} else {
				s.check(png.Encode(&file, picture))
			}
			return must(s.Upload(ctx, &file)).ID
		}
		showing := func(media ...pipeline.ID) pipeline.ID {
			return s.live(pipeline.Submission{Author: "author-1", Media: media})
		}
		exact := showing(upload(mosaic(1, 360, false), false))
		near := showing(upload(mosaic(2, 360, false), false), upload(mosaic(1, 240, true), true))
		showing(upload(mosaic(3, 360, false), false))
		blank := showing(s.upload())

		b := s.bulkSettles(s.PreviewBulk(ctx, pipeline.Selection{Picture: upload(mosaic(1, 360, false), false)}, "lead"))
		s.expectFates(b, map[pipeline.ID]pipeline.Fate{exact: pipeline.FateSelected, near: pipeline.FateSelected})
		plain := s.bulkSettles(s.PreviewBulk(ctx, pipeline.Selection{Picture: s.upload()}, "lead"))
		s.expectFates(plain, map[pipeline.ID]pipeline.Fate{blank: pipeline.FateSelected})
		if b.ExactOnly || !plain.ExactOnly || b.Counts.Unread != 0 {
			t.Errorf("a picture gives %+v, and a blank one %+v", b, plain)
		}

		s.check(s.DiscardBulk(ctx, plain.ID))
		if left := must(s.Bulks(ctx, pipeline.Cursor{})).Takedowns; len(left) != 1 || left[0].ID != b.ID {
			t.Errorf("after discarding one, there are %+v", left)
		}
	})
}

func TestBulkRefusesASelectionOfEverythingOrNothing(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.open()
		for _, wanted := range []pipeline.Selection{{}, {Word: " \t"}, {Scene: "comment"}, {Word: "\u200b"}, {Word: "\xff"}, {Picture: 7}} {
			if _, err := s.PreviewBulk(t.Context(), wanted, "lead"); !errors.Is(err, pipeline.ErrInvalid) {
				t.Errorf("%+v: %v", wanted, err)
			}
		}
	})
}
