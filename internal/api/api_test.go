package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/api"
	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
)

const token = "test-token"

type daemon struct {
	testing.TB
	*httptest.Server
	node *embedded.Node
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t testing.TB) daemon {
	return startWith(t, pipeline.Config{AuthorRate: -1}, api.Services{})
}

func startWith(t testing.TB, config pipeline.Config, services api.Services) daemon {
	rules := audit.Config{ImageAuditors: []audit.Auditor[audit.Media, audit.Report]{audit.Func[audit.Media, audit.Report](
		func(context.Context, audit.Media) (audit.Report, error) { return audit.Report{}, nil })}}
	rules.Words = append(audit.StarterWords(), audit.Entry{Text: "doubtful", Score: new(0.6)})
	moderator := must(audit.New(rules))
	server := httptest.NewUnstartedServer(nil)
	base := "http://" + server.Listener.Addr().String()
	config.Moderator, config.PagesURL, config.LinksURL = moderator, base+api.PagesPath, base+api.LinksPath
	node := must(embedded.Open(t.Context(), t.TempDir(), config))
	tokens := must(auth.Open(t.Context(), node.DB))
	if err := tokens.SetAdmin(t.Context(), token); err != nil {
		t.Fatal(err)
	}
	services.Pipeline, services.Moderator, services.People, services.Log = node.Pipeline, moderator, tokens, slog.Default()
	server.Config.Handler = api.New(t.Context(), services)
	server.Start()
	server.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = 64
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	stopped := make(chan error)
	go func() { stopped <- node.Run(ctx) }()
	t.Cleanup(func() {
		server.Close()
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
		node.Close()
	})
	return daemon{t, server, node}
}

type response struct {
	header http.Header
	body   string
}

// call sends "METHOD PATH" as curl -d would, and checks the status.
func (d daemon) call(want int, request, body string, headers ...string) response {
	d.Helper()
	method, path, _ := strings.Cut(request, " ")
	r := must(http.NewRequest(method, d.URL+strings.TrimPrefix(path, d.URL), strings.NewReader(body)))
	r.Header.Set("Authorization", "Bearer "+token)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		r.Header.Set(name, value)
	}
	answer, err := d.Client().Do(r)
	if err != nil {
		d.Errorf("%s: %v", request, err)
		return response{}
	}
	defer answer.Body.Close()
	text := string(must(io.ReadAll(answer.Body)))
	if answer.StatusCode != want {
		d.Errorf("%s: got %d, want %d: %.300s", request, answer.StatusCode, want, text)
	}
	return response{answer.Header, text}
}

const anonymous = "Authorization:"

func decode[T any](r response) (value T) {
	err := json.Unmarshal([]byte(r.body), &value)
	return must(value, err)
}

func TestEveryDescribedCallNeedsAToken(t *testing.T) {
	d := start(t)
	spec := decode[struct {
		Paths map[string]map[string]json.RawMessage
	}](d.call(200, "GET /openapi.json", "", anonymous))
	if len(spec.Paths) < 10 {
		t.Fatalf("only %d paths are described", len(spec.Paths))
	}
	for path, methods := range spec.Paths {
		want := 401
		if path == "/readyz" {
			want = 200
		}
		for method := range methods {
			for _, header := range []string{anonymous, "Authorization:Bearer wrong", "Authorization:Basic " + token} {
				d.call(want, strings.ToUpper(method)+" "+strings.ReplaceAll(path, "{id}", "1"), "{}", header)
			}
		}
	}
}

func TestAuditText(t *testing.T) {
	d := start(t)
	result := decode[audit.Result](d.call(200, "POST /v1/audit/text", "\ufeff"+`{"text":"a 代开发票","scene":"comment"}`))
	if result.Verdict != audit.Block || result.Findings[0].Start != 2 || result.PolicyVersion == "" {
		t.Errorf("got %+v", result)
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	d := start(t)
	long := strings.Repeat("x", pipeline.MaxBodyBytes+1)
	for _, test := range []struct {
		status              int
		request, body, says string
	}{
		{422, "POST /v1/audit/text", `{"txt":"a"}`, "txt"},
		{422, "POST /v1/audit/text", `{"text":"a","scene":"nope"}`, "unknown scene"},
		{400, "POST /v1/audit/text", "{\"text\":\"\xb6\xc4\"}", "UTF-8"},
		{413, "POST /v1/audit/text", `{"text":"` + long + `"}`, "limit"},
		{400, "POST /v1/audit/text", `{"text":"a"}{"text":"b"}`, "after"},
		{422, "POST /v1/audit/text", `{"scene":"comment"}`, "text"},
		{422, "GET /v1/items?state=live", "", "published"},
		{422, "GET /v1/items?after=x", "", "not an ID"},
		{422, "GET /v1/items?since=today", "", "since"},
		{422, "POST /v1/media/1/link?ttl=48h", "", "24h"},
		{404, "POST /v1/jobs/1/retry", "", "dead job 1"},
		{403, "GET /m/1.2.x", "", "not valid"},
		{400, "POST /v1/items", `{"body":`, "JSON"},
		{422, "POST /v1/items", `{"body":"a"}`, "author"},
		{422, "POST /v1/items", `{"body":"a","author":"b","publish_at":"tomorrow"}`, "publish_at"},
		{422, "POST /v1/items?wait=2", `{"body":"a","author":"b"}`, "unit"},
		{413, "POST /v1/items", `{"author":"b","body":"` + long + `"}`, "limit"},
		{415, "POST /v1/media", "<svg></svg>", "JPEG"},
		{404, "GET /v1/items/1", "", "item 1"},
		{404, "GET /v1/items/abc", "", "abc"},
		{404, "POST /v1/items/1/takedown", "", "item 1"},
		{404, "GET /p/..%2Fmedia", "", "not found"},
	} {
		if got := d.call(test.status, test.request, test.body).body; !strings.Contains(got, test.says) {
			t.Errorf("%s: %.200s does not mention %q", test.request, got, test.says)
		}
	}
}

func TestIdempotencyKey(t *testing.T) {
	d := start(t)
	first := d.call(202, "POST /v1/items", `{"author":"writer","body":"a"}`, "Idempotency-Key:k")
	again := d.call(202, "POST /v1/items", `{"body": "a", "author": "writer", "format": "text"}`, "Idempotency-Key:k")
	if id := decode[struct{ ID string }](first).ID; again.header.Get("Location") != "/v1/items/"+id {
		t.Errorf("%s, then %s", first.body, again.body)
	}
	d.call(409, "POST /v1/items", `{"author":"writer","body":"b"}`, "Idempotency-Key:k")
}

func TestFromUploadToTakedown(t *testing.T) {
	d := start(t)
	var picture bytes.Buffer
	must(0, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	media := decode[pipeline.Media](d.call(201, "POST /v1/media", picture.String()))
	submission := fmt.Sprintf(`{"author":"writer","body":"doubtful","media":["%s"]}`, media.ID)
	item := decode[pipeline.Item](d.call(202, "POST /v1/items?wait=30s", submission))
	itemPath, pictureURL := "/v1/items/"+item.ID.String(), fmt.Sprintf("/p/%s-%s.png", item.ID, media.ID)
	if cases := d.call(200, "GET /v1/cases", "").body; item.State != pipeline.InReview || !strings.Contains(cases, item.ID.String()) {
		t.Fatalf("item %+v, cases %s", item, cases)
	}
	d.call(404, "GET "+pictureURL, "", anonymous)

	item = decode[pipeline.Item](d.call(200, "POST "+itemPath+"/approve?wait=30s", ""))
	d.call(409, "POST "+itemPath+"/reject", `{"reason":"too late"}`)
	page := d.call(200, "GET "+item.URL, "", anonymous)
	for _, file := range []response{page, d.call(200, "GET "+pictureURL, "", anonymous), d.call(200, "GET /v1/media/"+media.ID.String(), "")} {
		policy := file.header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "script") || file.header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("a file could run script: %v", file.header)
		}
	}
	cached := "If-None-Match:" + page.header.Get("ETag")
	d.call(304, "GET "+item.URL, "", anonymous, cached)
	d.call(206, "GET "+pictureURL, "", anonymous, "Range:bytes=0-3")

	d.call(200, "POST "+itemPath+"/takedown", `{"reason":"a complaint"}`)
	d.call(404, "GET "+item.URL, "", anonymous, cached)
	d.call(404, "GET "+pictureURL, "", anonymous)
	if history := d.call(200, "GET "+itemPath+"/history", "").body; !strings.Contains(history, `"actor":"admin","reason":"a complaint"`) {
		t.Errorf("history: %s", history)
	}
}
