package api_test

import (
	"bytes"
	"image"
	"image/png"
	"strconv"
	"strings"
	"testing"

	"github.com/moderation/moderation/internal/api"
	"github.com/moderation/moderation/pipeline"
)

func TestFromDraftToDeletion(t *testing.T) {
	d := start(t)
	item := d.call(202, "POST /v1/items", `{"author":"writer","body":"one","draft":true,"external_id":"e","publish_at":"2999-01-01T00:00:00Z"}`).header.Get("Location")
	for _, step := range []struct {
		status           int
		call, body, says string
	}{
		{200, "POST /submit", "", `"state":"scheduled"`},
		{200, "POST /reschedule", "{}", `"state":"published"`},
		{202, "PUT ", `{"body":"doubtful"}`, `"edit":{"state":"in_review","reason":"words in body","revision":2,`},
		{409, "POST /approve", "", "give the revision"},
		{200, "POST /cancel", "", `"edit":{"state":"draft"`},
		{200, "POST /takedown", "", `"state":"taken_down"`},
		{200, "POST /restore", "", `"body":"one"`},
		{200, "POST /withdraw", "", `"state":"draft"`},
		{200, "GET /revisions/2", "", `"verdict":"review"`},
	} {
		request := strings.Replace(step.call, " ", " "+item, 1) + "?wait=30s"
		if got := d.call(step.status, request, step.body).body; !strings.Contains(got, step.says) {
			t.Fatalf("%s: %s lacks %s", step.call, got, step.says)
		}
	}
	d.call(202, "POST /v1/items", `{"author":"writer","body":"newer","draft":true}`)
	first := decode[pipeline.ItemPage](d.call(200, "GET /v1/items?state=draft&limit=1&since=2020-01-01T00:00:00Z", ""))
	if rest := decode[pipeline.ItemPage](d.call(200, "GET /v1/items?after="+first.Next.String(), "")); len(rest.Items) != 1 || rest.Items[0].ExternalID != "e" || rest.Next != 0 {
		t.Errorf("pages: %+v, %+v", first, rest)
	}
	d.call(204, "DELETE "+item, "")
	d.call(404, "GET "+item, "")
	if history := d.call(200, "GET "+item+"/history", "").body; !strings.Contains(history, `"type":"deleted"`) {
		t.Errorf("history: %s", history)
	}
}

func TestRateLimitSaysWhenToRetry(t *testing.T) {
	d := startWith(t, pipeline.Config{AuthorRate: 1}, api.Services{})
	d.call(202, "POST /v1/items", `{"author":"writer","body":"a"}`)
	after := d.call(429, "POST /v1/items", `{"author":"writer","body":"b"}`).header.Get("Retry-After")
	if seconds, _ := strconv.Atoi(after); seconds < 1 || seconds > 60 {
		t.Errorf("Retry-After: %q", after)
	}
}

func TestLinkHonoursTheAllowedReferers(t *testing.T) {
	d := startWith(t, pipeline.Config{}, api.Services{Referers: []string{"site.test", "*.cdn.test"}})
	var picture bytes.Buffer
	must(0, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	media := decode[pipeline.Media](d.call(201, "POST /v1/media", picture.String()))
	link := decode[pipeline.Link](d.call(200, "POST /v1/media/"+media.ID.String()+"/link", ""))
	for referer, status := range map[string]int{
		"https://Site.test:8443/a": 200, "https://a.cdn.test/": 200,
		"": 403, "https://site.test.other.test/": 403, "https://acdn.test/": 403, "https://other.test/site.test": 403,
	} {
		if got := d.call(status, "GET "+link.URL, "", anonymous, "Referer:"+referer); !strings.Contains(got.header.Get("Cache-Control"), "no-store") {
			t.Errorf("%q: a cache may keep the answer", referer)
		}
	}
}
