package console_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/moderation/moderation/internal/auth"
	"github.com/moderation/moderation/pipeline"
)

func (s *site) wantUsers(want int) {
	s.Helper()
	if users := call[struct{ Users []auth.Account }](s, "GET /v1/users", nil).Users; len(users) != want {
		s.Errorf("got the users %+v, want %d", users, want)
	}
}

// addUserForm would make an administrator if a browser sent it with an administrator's session.
func addUserForm(base string) string {
	return `<form method="post" action="` + base + `/console/users"><input name="name" value="intruder">` +
		`<input name="role" value="administrator"><input name="password" value="` + password + `"><button>Send</button></form>`
}

// Pages share the console's origin. The template here stands for a sanitiser that was fooled.
func TestPublishedPagesAndUploadsRunNoScript(t *testing.T) {
	const script = `<script>document.title = "ran"</script><img src="x" onerror="document.title = 'ran'">`
	s := startSite(t, "--template", file(t, "page.html", `<title>quiet</title>`+script+addUserForm("")+
		`{{.Body}}{{range .Media}}<img id="upload" src="{{.URL}}">{{end}}`))

	for _, upload := range []string{"<html>" + script, `<svg xmlns="http://www.w3.org/2000/svg">` + script + "</svg>"} {
		if status, _ := s.withToken(adminToken, "POST /v1/media", upload); status != http.StatusUnsupportedMediaType {
			t.Errorf("uploading %s: %d", upload, status)
		}
	}
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 64))); err != nil {
		t.Fatal(err)
	}
	media := call[pipeline.Media](s, "POST /v1/media", append(picture.Bytes(), script...))
	item := call[pipeline.Item](s, "POST /v1/items?wait=1m", fmt.Appendf(nil, `{"author": "a", "format": "html", "body": "<p>Hello<script>document.title = 'ran'</script>", "media": ["%s"]}`, media.ID))
	if item.State == pipeline.InReview {
		call[pipeline.Item](s, "POST /v1/items/"+item.ID.String()+"/approve", []byte(`{"revision": 1}`))
	}
	s.await("the page", func() bool {
		item = s.item(item.ID)
		return item.State == pipeline.Published
	})

	b := s.signIn("owner", auth.Administrator)
	b.open(strings.TrimPrefix(item.URL, s.url))
	b.sees("Hello")
	if title := evaluate[string](b, "document.title"); title != "quiet" {
		t.Errorf("the page's title is %q", title)
	}
	published := evaluate[string](b, `new URL(document.querySelector("#upload").src).pathname`)
	b.click("form button")

	link := call[pipeline.Link](s, "POST /v1/media/"+media.ID.String()+"/link", nil)
	for _, path := range []string{published, strings.TrimPrefix(link.URL, s.url), "/console/media/" + media.ID.String()} {
		b.open(path)
		if !evaluate[bool](b, `document.contentType === "image/png" && document.title !== "ran"`) {
			t.Errorf("%s is not shown as a picture", path)
		}
	}
	s.wantUsers(1)
}

// Another port is the hard case: it is the same site, so the browser sends the session's cookie.
func TestAFormFromElsewhereIsRefused(t *testing.T) {
	s := startSite(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html>", addUserForm(s.url))
	}))
	defer elsewhere.Close()
	b := s.signIn("owner", auth.Administrator)
	for _, origin := range []string{elsewhere.URL, strings.Replace(elsewhere.URL, "127.0.0.1", "localhost", 1)} {
		evaluate[string](b, fmt.Sprintf("location = %q", origin))
		b.until(fmt.Sprintf(`location.origin === %q && document.readyState === "complete"`, origin))
		b.follow("button")
		b.sees("cross-origin request")
	}
	s.wantUsers(1)

	// The same form is good on the console's own page.
	b.open("/console/users")
	evaluate[string](b, fmt.Sprintf(`document.querySelector("main").innerHTML = %q`, addUserForm("")))
	b.follow("main button")
	s.wantUsers(2)
}
