package pipeline_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/moderation/moderation/pipeline"
)

func TestSubmissionIsKeptAsGiven(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		sub := pipeline.Submission{Title: "标题 🎉", Author: "writer", Body: "'; --", ExternalID: "a-1", Metadata: json.RawMessage(`{"n":12345678901234567890}`)}
		item := s.expect(s.submit(sub), pipeline.Published)
		if item.Title != sub.Title || item.Body != sub.Body || item.ExternalID != "a-1" || !bytes.Equal(item.Metadata, sub.Metadata) ||
			item.Revision != 1 || item.PolicyVersion == "" || item.URL != "https://site.test/p/"+pageOf(item.ID) {
			t.Errorf("got %+v", item)
		}
		s.expectHistory(item.ID, pipeline.EventSubmitted, pipeline.EventPassed, pipeline.EventPublished)
	})
}

func TestBadSubmissions(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.open()
		for says, test := range map[string]struct {
			sub  pipeline.Submission
			want error
		}{
			"author":   {pipeline.Submission{Body: "x"}, pipeline.ErrInvalid},
			"no body":  {article(" \n"), pipeline.ErrInvalid},
			"UTF-8":    {article("\xb6\xc4"), pipeline.ErrInvalid},
			"limit":    {article(strings.Repeat("x", pipeline.MaxBodyBytes+1)), pipeline.ErrTooLarge},
			"format":   {pipeline.Submission{Author: "a", Body: "x", Format: "rtf"}, pipeline.ErrInvalid},
			"scene":    {pipeline.Submission{Author: "a", Body: "x", Scene: "nope"}, pipeline.ErrInvalid},
			"media 7":  {pipeline.Submission{Author: "a", Media: []pipeline.ID{7}}, pipeline.ErrInvalid},
			"metadata": {pipeline.Submission{Author: "a", Body: "x", Metadata: json.RawMessage("{")}, pipeline.ErrInvalid},
		} {
			if _, err := s.Submit(t.Context(), test.sub); !errors.Is(err, test.want) || !strings.Contains(err.Error(), says) {
				t.Errorf("got %v, want %v about %s", err, test.want, says)
			}
		}
	})
}

func TestIdempotencyKey(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.start()
		sub := article("hello")
		sub.IdempotencyKey = "k"
		ids := make([]pipeline.ID, 16)
		var callers sync.WaitGroup
		for i := range ids {
			callers.Go(func() { ids[i] = s.submit(sub) })
		}
		callers.Wait()
		s.stop()
		s.start()
		for _, id := range append(ids, s.submit(sub)) {
			if id != ids[0] {
				t.Fatalf("one key made items %s and %s", ids[0], id)
			}
		}
		sub.Body = "other"
		if _, err := s.Submit(t.Context(), sub); !errors.Is(err, pipeline.ErrConflict) {
			t.Errorf("other content: %v", err)
		}
		if sub.Actor = "another caller"; s.submit(sub) == ids[0] {
			t.Error("two callers share a key")
		}
	})
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestBadUploads(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		s.open()
		for name, test := range map[string]struct {
			file io.Reader
			want error
		}{
			"empty":     {strings.NewReader(""), pipeline.ErrInvalid},
			"HTML":      {strings.NewReader("<html><script>1</script>"), pipeline.ErrUnsupported},
			"SVG":       {strings.NewReader(`<svg xmlns="http://www.w3.org/2000/svg"/>`), pipeline.ErrUnsupported},
			"cut short": {bytes.NewReader(picture()[:50]), pipeline.ErrInvalid},
			"endless":   {io.MultiReader(bytes.NewReader(picture()), zeros{}), pipeline.ErrTooLarge},
		} {
			if _, err := s.Upload(t.Context(), test.file); !errors.Is(err, test.want) {
				t.Errorf("%s: got %v, want %v", name, err, test.want)
			}
		}
	})
}
