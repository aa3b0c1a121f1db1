package console_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline"
)

// startDesk starts a site whose entries mean review, and one of which is hostile.
func startDesk(t *testing.T) *site {
	t.Helper()
	return startSite(t, "--words", file(t, "words.csv", "word,category,score\n"+
		"赌博,gambling,0.7\n网络赌博,gambling,0.8\n赌博平台,gambling,0.8\n代开发票,fraud,0.8\ncasino,gambling,0.6\n加微信,spam,0.3\n"+
		"<script>hacked=1</script>,<img src=x onerror=hacked=1>,0.6\n"))
}

// strike presses a key as a person would, after a look at the page, and waits for the next page.
func (b *browser) strike(key string) {
	b.Helper()
	time.Sleep(400 * time.Millisecond)
	evaluate[bool](b, "window.left = true")
	b.press(key)
	b.until(`!window.left && document.readyState === "complete"`)
}

func (b *browser) isOn(item pipeline.Item) {
	b.Helper()
	if path := evaluate[string](b, "location.pathname"); path != "/console/items/"+item.ID.String() {
		b.Fatalf("the page is %s, and not that of %q (%s)", path, item.Title, item.ID)
	}
}

func (b *browser) texts(selector string) string {
	b.Helper()
	return evaluate[string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join("|")`, selector))
}

func (s *site) awaitState(item pipeline.Item, state pipeline.State, reason string) {
	s.Helper()
	s.await(fmt.Sprintf("%q to be %s", item.Title, state), func() bool { return s.item(item.ID).State == state })
	if got := s.item(item.ID).Reason; got != reason {
		s.Errorf("the reason of %q is %q, want %q", item.Title, got, reason)
	}
}

func (s *site) act(item pipeline.Item, action, body string) {
	s.Helper()
	call[json.RawMessage](s, "POST /v1/items/"+item.ID.String()+"/"+action, []byte(body))
}

func TestAShiftByKeyboard(t *testing.T) {
	s := startDesk(t)
	spam := s.submit(pipeline.Submission{Author: "作者甲", Title: "最新网络赌博平台", Body: "周末在家没事做？\n\n全新网络赌博平台上线，另可代*开*发*票，详情请加微信。"})
	twin := s.submit(pipeline.Submission{Author: "作者乙", Title: spam.Title, Body: spam.Body})
	news := s.submit(pipeline.Submission{Author: "作者甲", Title: "警方通报", Body: "本市警方坚决打击赌博违法行为。"})
	nasty := s.submit(pipeline.Submission{Author: hostile, Title: hostile, Body: hostile + " casino"})
	hard := s.submit(pipeline.Submission{Author: "author-1", Title: "Hard to say", Body: "A night at the c4sino."})
	later := s.submit(pipeline.Submission{Author: "author-2", Scene: "comment", Body: "Is the casino scene any good?"})

	b := s.signIn("reviewer-1", "reviewer")
	b.open("/console/")
	b.inspect("queue")
	b.strike("n")
	b.isOn(spam)
	if got, want := b.texts("#body mark"), "网络|赌博|平台|代*开*发*票|加微信"; got != want {
		t.Errorf("highlighted %s, want %s", got, want)
	}
	b.sees("symbols or spaces between", "too weak to count", "Also decide 1 copy")
	b.inspect("item")

	// None of these may decide: a held key, a shortcut of the browser, an input method, stray words, and typing in the field.
	time.Sleep(400 * time.Millisecond)
	decided := evaluate[bool](b, `(() => {
		let decided = false;
		const note = (event) => { decided = true; event.preventDefault(); event.stopPropagation(); };
		addEventListener("submit", note, true);
		for (const how of [{ctrlKey: true}, {isComposing: true}, {keyCode: 229}, {repeat: true}, {}]) {
			document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "a", bubbles: true, ...how}));
		}
		removeEventListener("submit", note, true);
		return decided;
	})()`)
	if decided {
		t.Error("a key that was not meant as a decision made one")
	}
	b.strike("3")
	b.sees("Rejected: Gambling, with 1 copy")
	s.awaitState(spam, pipeline.Rejected, "Gambling")
	s.awaitState(twin, pipeline.Rejected, "Gambling")

	b.isOn(news)
	b.sees("Rejected 1", spam.Title)
	b.strike("a")
	s.awaitState(news, pipeline.Published, "")

	b.isOn(nasty)
	b.inspect("item-hostile")
	b.press("r")
	b.fill("[name=words]", "") // chromedp sends the letter even though its key was handled
	b.press("a sales 1 pitch")
	b.strike("\r")
	s.awaitState(nasty, pipeline.Rejected, "a sales 1 pitch")

	b.isOn(hard)
	b.fill("[name=words]", hostile)
	b.strike("e")
	b.isOn(later)
	renewal := evaluate[string](b, `document.querySelector("#decision").dataset.renew`)
	b.strike("s")
	b.sees("Skipped. Nothing is left")
	if status := evaluate[int](b, fmt.Sprintf(`{ const post = new XMLHttpRequest(); post.open("POST", %q, false); post.send(); post.status }`, renewal)); status != http.StatusConflict {
		t.Errorf("a renewal that the skip overtook: %d", status)
	}
	b.open("/console/items/" + hard.ID.String())
	b.sees("needs a senior reviewer")

	s.act(nasty, "appeal", string(must(json.Marshal(map[string]string{"reason": hostile}))))
	b.open("/console/items/" + nasty.ID.String())
	b.sees("another reviewer must hear it")

	b.setCookie("auditd_session", s.session("lead-1", "lead"))
	b.open("/console/items/" + nasty.ID.String())
	b.sees("The author’s appeal")
	b.inspect("item-appeal")
	b.open("/console/")
	b.strike("n")
	b.isOn(hard)
	b.sees("Escalated by reviewer-1.", hostile)
	b.examine("item-escalated")
	b.strike("q")
	if text := b.texts(".cases button"); strings.Contains(text, "Continue") {
		t.Errorf("a claim outlasted the shift: %s", text)
	}
}

func TestADecisionOnWhatHasChangedIsRefused(t *testing.T) {
	s := startDesk(t)
	item := s.submit(pipeline.Submission{Author: "author-1", Title: "Our trip", Body: "We walked by the sea.\nThen we had tea."})
	edit := func(body string) {
		call[pipeline.Item](s, "PUT /v1/items/"+item.ID.String()+"?wait=1m", must(json.Marshal(pipeline.Edit{Title: item.Title, Body: body})))
	}
	edit("We walked by the casino.\nThen we had tea.")

	b := s.signIn("reviewer-1", "reviewer")
	b.open("/console/")
	b.follow(".cases button")
	if got := b.texts("#edit del") + " → " + b.texts("#edit ins"); got != "sea → casino" {
		t.Errorf("the difference is %s", got)
	}
	b.inspect("item-edit")
	until := func() time.Time { return call[pipeline.CasePage](s, "GET /v1/cases", nil).Cases[0].ClaimedUntil }
	first := until()
	evaluate[bool](b, `dispatchEvent(new Event("focus"))`)
	s.await("the claim to be renewed", func() bool { return until().After(first) })

	edit("Come to our casino!")
	b.strike("a")
	b.sees("That did not work.", "Come to our casino!")
	if now := s.item(item.ID); now.Revision != 1 || now.Edit.State != pipeline.InReview {
		t.Fatalf("an unseen revision was decided: %+v", now)
	}

	s.act(item, "claim", "{}")
	b.strike("a")
	b.sees("is reviewing this.")
	s.act(item, "reject", "{}")

	s.act(item, "report", string(must(json.Marshal(map[string]string{"reader": hostile, "reason": hostile}))))
	b.open("/console/items/" + item.ID.String())
	b.sees("Readers have reported this.", "We walked by the sea.")
	b.inspect("item-reported")
	s.act(item, "report", `{"reader": "reader-2", "reason": "a second report"}`)
	b.setCookie("auditd_language", "zh")
	b.strike("a")
	b.sees("举报或回查命中有了变化", "a second report")
	b.examine("item-stale")
	b.setCookie("auditd_language", "en")
	b.strike("a")
	b.sees("Approved")

	b.setCookie("auditd_session", s.session("lead-1", "lead"))
	b.open("/console/items/" + item.ID.String())
	b.fill("[name=words]", "By order")
	b.follow("#take-down")
	s.awaitState(item, pipeline.TakenDown, "By order")
	b.sees("We walked by the sea.")
	b.inspect("item-taken-down")
	b.follow(".notice a")
	if got := b.texts("#edit ins"); got != "Come to our casino!" {
		t.Errorf("the rejected edit adds %s", got)
	}
	b.follow("#restore")
	s.awaitState(item, pipeline.Published, "")
}

func TestALeadReopensARejectionMadeByMistake(t *testing.T) {
	s := startDesk(t)
	item := s.submit(pipeline.Submission{Author: "author-1", Title: "Films", Body: "I like Casino Royale."})
	b := s.signIn("lead-1", "lead")
	b.open("/console/items/" + item.ID.String())
	b.strike("1")
	s.awaitState(item, pipeline.Rejected, "Spam or advertising")
	b.inspect("item-rejected")
	b.fill("[name=words]", hostile)
	b.follow("#reopen")
	b.sees("sent back for another look", hostile)
	b.inspect("item-reopened")
	b.strike("a")
	s.awaitState(item, pipeline.Published, "")
}

func TestHitsInMarkupAndTheAllowList(t *testing.T) {
	s := startDesk(t)
	item := s.submit(pipeline.Submission{Author: "记者", Title: "专项行动", Format: pipeline.Markdown,
		Body: "## 通报\n\n警方打击**赌**博违法行为，详见[公告](https://example.com/casino)。\n\n" + hostile})
	b := s.signIn("lead-1", "lead")
	b.open("/console/items/" + item.ID.String())
	for selector, want := range map[string]string{"#body mark": "赌博", "section.aside mark": "casino", "details mark": "赌**博|casino"} {
		if got := b.texts(selector); got != want {
			t.Errorf("%s: highlighted %s, want %s", selector, got, want)
		}
	}
	b.inspect("item-markdown")
	b.press("j")
	b.until(`document.querySelector("#body mark.chosen") && document.querySelector("#hit-1.chosen")`)

	b.follow("#hit-1 button")
	b.sees("“打击赌博违法” is on the allow-list.")
	if again := s.submit(pipeline.Submission{Author: "记者", Body: "继续打击赌博违法活动"}); again.State != pipeline.Published {
		t.Errorf("the allowed phrase left an item %s", again.State)
	}
}

func TestPicturesAndVideoAtTheDesk(t *testing.T) {
	if _, err := exec.LookPath("ffmpeg"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs ffmpeg")
	}
	s := startDesk(t)
	advert := must(os.ReadFile("../../testdata/samples/advert.png"))
	upload := func(content []byte) pipeline.ID { return call[pipeline.Media](s, "POST /v1/media", content).ID }
	item := s.submit(pipeline.Submission{Author: "作者甲", Title: "看图", Format: pipeline.HTML,
		Body:  `<p>详情见图。</p><img src="data:image/png;base64,` + base64.StdEncoding.EncodeToString(advert) + `">`,
		Media: []pipeline.ID{upload(advert), upload(must(os.ReadFile("../../testdata/samples/clip.mp4")))}})

	b := s.signIn("lead-1", "lead")
	b.open("/console/items/" + item.ID.String())
	b.inspect("item-media")
	const blurred = `[...document.querySelectorAll(".exhibit :is(img, video)")].map((e) => getComputedStyle(e).filter.includes("blur"))`
	b.until(blurred + ".every((is) => is)")
	b.until(`[...document.querySelectorAll(".exhibit")].filter((e) => e.querySelector("svg[viewBox] rect")).length === 3`)
	b.click(".moment")
	b.until(`Math.abs(document.querySelector("video").currentTime - document.querySelector(".moment").dataset.seek) < 0.01`)
	b.press("v")
	b.until(blurred + ".every((is) => !is)")
	b.examine("item-media-shown")

	b.follow("[name=media]")
	b.sees("The picture is blocked.")
	if again := s.submit(pipeline.Submission{Author: "作者乙", Media: []pipeline.ID{upload(advert)}}); again.State != pipeline.Rejected {
		t.Errorf("the blocked picture left an item %s", again.State)
	}
}

func TestAHitsColourFollowsItsCategory(t *testing.T) {
	s := startSite(t, "--words", file(t, "words.csv", "word,category,score\ncasino,gambling,0.7\nidiot,abuse,0.95\npills,spam,0.6\n"),
		"--config", file(t, "policy.toml", "[scene.article.category]\ngambling = {block = 0.6}\nabuse = {block = 1.0}\nspam = {review = 0.8}\n"))
	item := s.submit(pipeline.Submission{Author: "author-1", Title: "Tonight", Body: "Some idiot sold pills at the casino."})
	b := s.signIn("reviewer-1", "reviewer")
	b.open("/console/items/" + item.ID.String())
	for level, want := range map[string]string{"block": "casino", "review": "idiot", "noted": "pills"} {
		if got := b.texts("#body mark." + level); got != want {
			t.Errorf("%s: highlighted %q, want %q", level, got, want)
		}
	}
}
