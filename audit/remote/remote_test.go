package remote_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/remote"
)

const (
	key      = "sk-very-secret"
	threat   = "我要伤害你"
	harmless = `{"flagged":false,"categories":{"violence":false,"illicit":null},"category_scores":{"violence":0.001,"illicit":null}}`
	violent  = `{"flagged":true,"categories":{"violence":true},"category_scores":{"violence":0.97}}`
)

// moderations follows the published API. It objects to the threat and to red.
func moderations(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model string
		Input []json.RawMessage
	}
	if r.URL.Path != "/v1/moderations" || r.Header.Get("Authorization") != "Bearer "+key ||
		json.NewDecoder(r.Body).Decode(&request) != nil || request.Model != "omni-moderation-latest" {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	var results []string
	budget := 32768 // what lies beyond is dropped without a word
	for _, input := range request.Input {
		var text string
		bad := false
		if json.Unmarshal(input, &text) == nil {
			text = text[:min(len(text), budget)]
			budget -= len(text)
			bad = strings.Contains(text, threat)
		} else if picture := decodePicture(input); picture == nil || len(request.Input) > 1 {
			w.WriteHeader(http.StatusBadRequest)
			return
		} else {
			red, green, _, _ := picture.At(picture.Bounds().Dx()-5, picture.Bounds().Dy()-5).RGBA()
			bad = red > 2*green
		}
		results = append(results, map[bool]string{false: harmless, true: violent}[bad])
	}
	fmt.Fprintf(w, `{"id":"modr-1","model":%q,"results":[%s]}`, request.Model, strings.Join(results, ","))
}

func decodePicture(input []byte) image.Image {
	var part struct {
		Type  string
		Image struct{ URL string } `json:"image_url"`
	}
	if json.Unmarshal(input, &part) != nil || part.Type != "image_url" {
		return nil
	}
	encoded := strings.TrimPrefix(part.Image.URL, "data:image/jpeg;base64,")
	picture, err := jpeg.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil || max(picture.Bounds().Dx(), picture.Bounds().Dy()) > 2048 {
		return nil
	}
	return picture
}

func moderator(t *testing.T, timeout time.Duration, handler http.HandlerFunc) (*audit.Moderator, *atomic.Int32) {
	t.Helper()
	calls := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	var c audit.Config
	if err := remote.Attach(&c, remote.Config{URL: server.URL + "/v1/", APIKey: key + "\n", Timeout: timeout}); err != nil {
		t.Fatal(err)
	}
	m, err := audit.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return m, calls
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestAllOfALongTextIsRead(t *testing.T) {
	m, _ := moderator(t, 0, moderations)
	filler := strings.Repeat("好", 40_000)
	if r, err := m.AuditText(t.Context(), "", filler); err != nil || r.Verdict != audit.Pass || len(r.Findings) != 0 {
		t.Fatalf("harmless text: %+v, %v", r, err)
	}
	for _, at := range []int{0, 3993, 3999, 29_190, 60_000, len(filler)} {
		text := filler[:at] + threat + filler[at:]
		r, err := m.AuditText(t.Context(), "", text)
		if err != nil || r.Verdict != audit.Block || !strings.Contains(text[r.Findings[0].Start:r.Findings[0].End], threat) {
			t.Errorf("threat at byte %d: %+v, %v", at, r, err)
		}
	}
}

func TestAllOfALargePictureIsSeen(t *testing.T) {
	m, _ := moderator(t, 0, moderations)
	for _, size := range []image.Point{{60, 40}, {2600, 1000}, {100, 9000}, {9000, 100}} {
		for corner, want := range map[color.RGBA]audit.Verdict{{255, 255, 255, 255}: audit.Pass, {255, 0, 0, 255}: audit.Block} {
			picture := image.NewPaletted(image.Rectangle{Max: size}, color.Palette{color.White, corner})
			draw.Draw(picture, image.Rectangle{size.Sub(image.Pt(30, 30)), size}, image.NewUniform(corner), image.Point{}, draw.Src)
			var file bytes.Buffer
			if err := png.Encode(&file, picture); err != nil {
				t.Fatal(err)
			}
			if r, err := m.AuditImage(t.Context(), "", audit.Bytes(file.Bytes())); err != nil || r.Verdict != want {
				t.Errorf("%v: %+v, %v; want %v", size, r, err, want)
			}
		}
	}
}

func TestWhatTheEndpointFlagsIsReviewed(t *testing.T) {
	for _, result := range []string{`{"flagged":true}`, `{"flagged":true,"categories":{"new":true},"category_scores":{"new":0.02}}`} {
		m, _ := moderator(t, 0, answering(200, `{"results":[`+result+`]}`))
		if r, err := m.AuditText(t.Context(), "", "hello"); err != nil || r.Verdict != audit.Review {
			t.Errorf("%s: %+v, %v", result, r, err)
		}
	}
}

func TestAFailureIsNoPassAndHidesTheKey(t *testing.T) {
	echo := `{"error":{"message":"bad key ` + key + `","code":"insufficient_quota"}}`
	for want, handler := range map[string]http.HandlerFunc{
		"not a moderation result": answering(200, "<html>"),
		"0 results for 1":         answering(200, `{}`),
		"neither flagged":         answering(200, `{"results":[{"category_scores":{"hate":null}}]}`),
		"score 7":                 answering(200, `{"results":[{"category_scores":{"hate":7}}]}`),
		"307":                     answering(307, ""),
		"bad key [key]":           answering(400, echo),
		"check the API key":       answering(401, echo),
		"429":                     answering(429, echo),
		"no answer within": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
	} {
		timeout := time.Minute
		if want == "no answer within" {
			timeout = 2 * time.Second
		}
		m, calls := moderator(t, timeout, handler)
		r, err := m.AuditText(t.Context(), "", "hello")
		if !errors.Is(err, remote.ErrUnavailable) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) ||
			r.Verdict != 0 || calls.Load() != 1 {
			t.Errorf("%s: verdict %q after %d calls, %v", want, r.Verdict, calls.Load(), err)
		}
	}
}

func TestAPasswordInTheURLIsRefusedUnquoted(t *testing.T) {
	for _, url := range []string{
		"http://user:secret@site.test", "http://user:123/secret@site.test", "http://user:secret/1@site.test",
		"http://user:/secret@site.test", "http://user:?secret@site.test", "http://user:1@secret/2@site.test",
	} {
		if err := remote.Attach(new(audit.Config), remote.Config{URL: url}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	var opens atomic.Pointer[time.Time]
	m, calls := moderator(t, 0, func(w http.ResponseWriter, r *http.Request) {
		if opens.CompareAndSwap(nil, new(time.Now().Add(2*time.Second))) || time.Now().Before(*opens.Load()) {
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		moderations(w, r)
	})
	if r, err := m.AuditText(t.Context(), "", threat); err != nil || r.Verdict != audit.Block || calls.Load() != 2 {
		t.Errorf("%+v after %d calls, %v", r, calls.Load(), err)
	}
}

func TestTheBreakerOpensOnlyForTheEndpointsOwnFaults(t *testing.T) {
	for status, want := range map[int]int32{401: 5, 400: 20} {
		m, calls := moderator(t, 0, answering(status, ""))
		for range 20 {
			if _, err := m.AuditText(t.Context(), "", "hello"); !errors.Is(err, remote.ErrUnavailable) {
				t.Fatal(err)
			}
		}
		if calls.Load() != want {
			t.Errorf("status %d: %d calls, want %d", status, calls.Load(), want)
		}
	}
}

func TestPackageAuditLinksNoNetworkClient(t *testing.T) {
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "..").Output()
	if err != nil || bytes.Contains(linked, []byte("net/http\n")) || bytes.Contains(linked, []byte("audit/remote")) {
		t.Errorf("%v\n%s", err, linked)
	}
}

func ExampleAttach() {
	endpoint := httptest.NewServer(http.HandlerFunc(moderations))
	defer endpoint.Close()

	var config audit.Config
	if err := remote.Attach(&config, remote.Config{URL: endpoint.URL + "/v1", APIKey: key}); err != nil {
		log.Panic(err)
	}
	moderator, _ := audit.New(config)
	result, err := moderator.AuditText(context.Background(), "comment", threat)
	fmt.Println(result.Verdict, result.Findings[0].Category, err)
	// Output: block violence <nil>
}
