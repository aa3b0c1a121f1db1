package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/pipeline"
)

const cdn = "https://cdn.test/uploads"

// A bucket is the site's own, with a record of what was asked of it.
type bucket struct {
	files map[string][]byte
	asked []string
	down  error
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

func (b *bucket) Open(_ context.Context, key string) (io.ReadSeekCloser, error) {
	b.asked = append(b.asked, key)
	if b.files[key] == nil {
		return nil, fs.ErrNotExist
	}
	return memoryFile{bytes.NewReader(b.files[key])}, b.down
}

func (s *site) startWithBucket() *bucket {
	b := &bucket{files: map[string][]byte{"2026/秋 a.png": picture(), "a.png": picture(), "notes.txt": []byte("hello")}}
	s.config.Imports = pipeline.Imports{Source: b, URLs: []string{cdn}}
	s.start()
	return b
}

func TestImportedMediaIsCopiedOnce(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		b := s.startWithBucket()
		post := pipeline.Submission{
			Author: "writer", Format: pipeline.Markdown, Body: "![](" + cdn + "/2026/秋%20a.png?w=1&h=2)",
			MediaFrom: []string{"a.png", "a.png"}, IdempotencyKey: "k",
		}
		item := s.expect(s.submit(post), pipeline.Published)
		page := s.read(item.URL)
		if len(item.Media) != 2 || item.Media[0].From != "a.png" || len(sources(page)) != 2 || strings.Contains(page, "cdn.test") {
			t.Fatalf("%+v\n%s", item.Media, page)
		}
		same := must(s.Edit(t.Context(), item.ID, pipeline.Edit{Format: post.Format, Body: post.Body, MediaFrom: post.MediaFrom}))
		if same.Revision != 1 || same.Edit != nil {
			t.Errorf("the same content made a revision: %+v", same)
		}

		b.files, b.asked = nil, nil
		if again := s.submit(post); again != item.ID || b.asked != nil {
			t.Errorf("a repeat gave item %s, not %s, and read %q", again, item.ID, b.asked)
		}
		post.MediaFrom = []string{"b.png"}
		if _, err := s.Submit(t.Context(), post); !errors.Is(err, pipeline.ErrConflict) {
			t.Errorf("other media under the same key: %v", err)
		}
	})
}

func TestImportsStayUnderThePrefix(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		b := s.startWithBucket()
		for _, name := range []string{
			"", "/a.png", "../a.png", "x/../a.png", "x/.. /a.png", `..\a.png`, "x//a.png", "a.png\x00", strings.Repeat("a", 300),
			cdn + "/../a.png", cdn + "/%2e%2e%2fa.png", cdn + "/%zz", cdn + "/%ff", cdn + "-private/a.png", "https://other.test/uploads/a.png",
		} {
			_, err := s.Submit(t.Context(), pipeline.Submission{Author: "writer", MediaFrom: []string{name}})
			if !errors.Is(err, pipeline.ErrInvalid) || b.asked != nil {
				t.Fatalf("%q: %v, after reading %q", name, err, b.asked)
			}
		}
	})
}

func TestImportsThatFail(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		b := s.startWithBucket()
		item := s.expect(s.submit(pipeline.Submission{Author: "writer", Format: pipeline.HTML, Body: `<img src="` + cdn + `/gone.png">`}), pipeline.InReview)
		if len(item.Media) != 0 || !slices.Equal(b.asked, []string{"gone.png"}) {
			t.Errorf("%+v after reading %q", item, b.asked)
		}
		expect := func(name string, want error) {
			if _, err := s.Submit(t.Context(), pipeline.Submission{Author: "writer", MediaFrom: []string{name}}); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", name, err, want)
			}
		}
		expect("gone.png", pipeline.ErrInvalid)
		expect("notes.txt", pipeline.ErrUnsupported)
		b.down = errors.New("connection refused")
		expect("a.png", pipeline.ErrUnavailable)
	})
}

// A caller that reads an item and edits it names the copy by its ID.
func TestAnEditKeepsAnImportedFile(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.startWithBucket()
		item := s.expect(s.submit(pipeline.Submission{Author: "writer", MediaFrom: []string{"a.png"}}), pipeline.Published)
		must(s.Edit(t.Context(), item.ID, pipeline.Edit{Body: "a caption", Media: []pipeline.ID{item.Media[0].ID}}))
		if shown := sources(s.read(s.expect(item.ID, pipeline.Published).URL)); len(shown) != 1 || !s.served(shown[0]) {
			t.Errorf("the page shows %v, which is not served", shown)
		}
	})
}
