package console_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

func (s *site) awaitItemIs(id pipeline.ID, want pipeline.State) {
	s.Helper()
	s.await(fmt.Sprint("item ", id, " to be ", want), func() bool { return s.item(id).State == want })
}

func TestLeadTakesDownInBulkAndUndoes(t *testing.T) {
	s := startSite(t)
	article := s.submit(pipeline.Submission{Title: hostile, Author: hostile, Body: hostile + " 本店新到神*奇*減*肥*茶，欢迎选购。" + hostile})
	comment := s.submit(pipeline.Submission{Scene: "comment", Author: "作者甲", Body: "我也在喝神奇减肥茶，效果很好"})
	news := s.submit(pipeline.Submission{Title: "市场监管局发布消费提示", Author: "Daily News", Body: "所谓“神奇减肥茶”并无依据，请勿轻信。"})
	soundsAlike := s.submit(pipeline.Submission{Scene: "comment", Author: "author-1", Body: "神奇减肥查一下就知道是假的"})
	for i := range 96 {
		s.submit(pipeline.Submission{Scene: "comment", Author: "author-2", Body: fmt.Sprint("An ordinary remark, number ", i)})
	}
	b := s.signIn("lead-1", "lead")

	b.open("/console/live")
	// The page searches on by itself until it has a screenful, and so stops at 50 to 99 rows.
	b.until(`document.querySelectorAll("#live-matches tr").length >= 50`)
	b.click("[data-search-on]")
	b.until(`document.querySelectorAll("#live-matches tr").length === 100`)
	b.fill("[name=word]", "神奇减肥茶")
	b.follow("#live-search .primary")
	b.sees(hostile, "神*奇*減*肥*茶", "Nothing more matches.")
	b.inspect("live")
	s.await("the index", func() bool {
		b.follow("[name=index]")
		return evaluate[bool](b, `document.body.innerText.includes("Daily News")`)
	})
	b.follow("#live-search .primary")

	b.follow("#preview")
	b.sees("Take down 3 items")
	b.follow("#item-" + news.ID.String() + " button")
	b.sees("Take down 2 items")
	b.inspect("takedown-preview")
	b.fill("[name=reason]", hostile)
	b.follow("#confirm")
	b.sees("Carried out")
	for id, want := range map[pipeline.ID]pipeline.State{
		article.ID: pipeline.TakenDown, comment.ID: pipeline.TakenDown, news.ID: pipeline.Published, soundsAlike.ID: pipeline.Approved,
	} {
		s.awaitItemIs(id, want)
	}
	b.follow("#undo")
	b.sees("Undone by", "Restored")
	s.awaitItemIs(article.ID, pipeline.Published)
	s.awaitItemIs(comment.ID, pipeline.Approved)
	b.inspect("takedown-undone")

	b.open("/console/takedowns")
	b.follow("#bulk-new .primary")
	b.sees("needs a word, an author or a picture")
	noise := image.NewGray(image.Rect(0, 0, 64, 64))
	must(rand.NewChaCha8([32]byte{}).Read(noise.Pix))
	var picture bytes.Buffer
	must(&picture, png.Encode(&picture, noise))
	b.attach("[name=file]", file(t, "noise.png", picture.String()))
	b.follow("#bulk-new .primary")
	b.sees("Copies of", "No live item matches.")
	preview := evaluate[string](b, "location.pathname")
	b.open("/console/takedowns")
	b.inspect("takedowns")
	b.open(preview)
	b.follow("#discard")
	b.sees("The preview was discarded.")
}

func TestBulkTakedownByAPI(t *testing.T) {
	s := startSite(t)
	spam, spared := s.submit(pipeline.Submission{Author: "bot", Body: "one"}), s.submit(pipeline.Submission{Author: "bot", Body: "two"})
	if found := call[pipeline.MatchPage](s, "GET /v1/live?word=ONE&author=bot", nil).Matches; len(found) != 1 || found[0].ID != spam.ID {
		t.Errorf("the search finds %+v", found)
	}
	b := call[pipeline.Bulk](s, "POST /v1/takedowns", []byte(`{"author": "bot"}`))
	path := "/v1/takedowns/" + b.ID.String()
	s.await("the preview", func() bool { return call[pipeline.Bulk](s, "GET "+path, nil).State == pipeline.BulkReady })
	b = call[pipeline.Bulk](s, "POST "+path+"/items", fmt.Appendf(nil, `{"items": ["%s"], "selected": false}`, spared.ID))
	call[pipeline.Bulk](s, "POST "+path+"/confirm", fmt.Appendf(nil, `{"version": %d, "reason": "spam"}`, b.Version))
	s.awaitItemIs(spam.ID, pipeline.TakenDown)
	if items := call[pipeline.BulkItemPage](s, "GET "+path+"/items", nil).Items; len(items) != 2 || items[0].Fate != pipeline.FateSpared {
		t.Errorf("the items are %+v", items)
	}
	call[pipeline.Bulk](s, "POST "+path+"/undo", nil)
	s.awaitItemIs(spam.ID, pipeline.Published)

	b = call[pipeline.Bulk](s, "POST /v1/takedowns", must(json.Marshal(pipeline.Selection{Picture: call[pipeline.Media](s, "POST /v1/media", blankPNG()).ID})))
	call[struct{}](s, "DELETE /v1/takedowns/"+b.ID.String(), nil)
	if left := call[pipeline.BulkPage](s, "GET /v1/takedowns", nil).Takedowns; len(left) != 1 {
		t.Errorf("there are %+v", left)
	}
}

func blankPNG() []byte {
	var b bytes.Buffer
	return must(&b, png.Encode(&b, image.NewGray(image.Rect(0, 0, 8, 8)))).Bytes()
}

func TestOverviewShowsChartsEntriesAndDeadJobs(t *testing.T) {
	const entry = `<img/src=x/onerror=hacked=1>`
	s := startSite(t, "--words", file(t, "spam.tsv", "word\tscore\n"+entry+"\t0.6\n优惠券\t0.6\ncasino\t1\n"))
	for i := range 6 {
		item := s.submit(pipeline.Submission{Author: "author-1", Body: fmt.Sprint("领优惠券 ", i)})
		call[pipeline.Item](s, "POST /v1/items/"+item.ID.String()+"/approve", nil)
	}
	s.submit(pipeline.Submission{Author: "author-1", Body: entry})
	s.submit(pipeline.Submission{Author: "author-1", Body: "casino"})
	broken := s.submit(pipeline.Submission{Author: "author-1", Body: "its page will be written again"})
	s.await("the roll-ups", func() bool {
		return call[pipeline.Overview](s, "GET /v1/overview?days=1&zone=Asia/Shanghai", nil).Total.Submitted == 9
	})

	// A week of history, and a job that was given up.
	db := s.database()
	random := rand.New(rand.NewPCG(1, 2))
	for back := 2; back < 7*24; back++ {
		hour := time.Now().Truncate(time.Hour).Add(-time.Duration(back) * time.Hour)
		n := 100 + 30*hour.Hour() + random.IntN(200)
		must(db.Exec("INSERT INTO rollup_hours VALUES (?1, ?2 + ?2/8 + ?2/20, ?2, ?2/8, ?2/20, ?2/12, ?2/30, ?2/200, ?2/9, ?2 * ?3, 4000)",
			hour.UnixMicro(), n, 40+random.IntN(200)))
		must(db.Exec("INSERT INTO rollup_backlog VALUES (?, ?)", hour.UnixMicro(), n/4))
	}
	must(db.Exec("INSERT INTO jobs (id, version, kind, lane, item_id, revision, attempts, crashes) VALUES (1, 1, 'reconcile', 'pages', ?, 1, 1, 0)", broken.ID))
	must(db.Exec("INSERT INTO job_failures (job_id, attempt, error, at) VALUES (1, 1, ?, ?)", hostile, time.Now().UnixMicro()))

	b := s.signIn("admin-1", "administrator")
	b.open("/console/overview")
	b.sees(entry, "优惠券", "mostly overturned", "100.0%", hostile)
	b.until(`document.querySelectorAll(".overview-chart").length === 4 && document.querySelector(".overview-chart .tone-bad").getBBox().height > 0`)
	b.inspect("overview")
	for _, days := range []string{"1", "90"} {
		b.open("/console/overview?days=" + days)
		b.examine("overview-" + days)
	}
	b.follow("#dead button")
	b.sees("The job runs again.", "No job has been given up.")
}
