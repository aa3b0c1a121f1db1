package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

func streamedVideo(t *testing.T, format string) []byte {
	if _, err := exec.LookPath("ffmpeg"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs ffmpeg")
	}
	return must(exec.Command("ffmpeg", "-f", "lavfi", "-i", "testsrc2=128x96:d=2", "-f", format, "pipe:1").Output())
}

func TestEvidenceLivesAsLongAsItsItem(t *testing.T) {
	eachBackend(t, func(t *testing.T, s *site) {
		ctx, frame := t.Context(), &audit.Evidence{At: 1.5, JPEG: []byte("\xff\xd8\x00 a frame")}
		s.rules.VideoAuditors = append(s.rules.VideoAuditors, audit.Func[audit.Media, audit.Report](
			func(context.Context, audit.Media) (audit.Report, error) {
				return audit.Report{Findings: []audit.Finding{{Score: 0.6, Evidence: frame}, {Score: 0.7, Evidence: frame}}}, nil
			}))
		s.start()
		post := article("a film")
		post.Media = []pipeline.ID{must(s.Upload(ctx, bytes.NewReader(streamedVideo(t, "avi")))).ID}
		item, other := s.expect(s.submit(post), pipeline.InReview), s.submit(article("no film"))

		evidence := item.Findings[1].Evidence
		if got := must(io.ReadAll(must(s.OpenEvidence(ctx, item.ID, evidence.ID)))); !bytes.Equal(got, frame.JPEG) || evidence.At != frame.At {
			t.Errorf("the evidence is %q at %v s", got, evidence.At)
		}
		s.check(s.Delete(ctx, item.ID, nobody))
		for _, id := range []pipeline.ID{item.ID, other} {
			if _, err := s.OpenEvidence(ctx, id, evidence.ID); !errors.Is(err, pipeline.ErrNotFound) {
				t.Errorf("error = %v; want ErrNotFound", err)
			}
		}
	})
}

func TestACutVideoIsNotMadeWhole(t *testing.T) {
	s := newSite(t, backends["embedded"](t))
	s.open()
	for _, format := range []string{"asf", "ogg", "flv", "avi"} {
		video := streamedVideo(t, format)
		if _, err := s.Upload(t.Context(), bytes.NewReader(video)); err != nil {
			t.Errorf("whole %s: %v", format, err)
		}
		if _, err := s.Upload(t.Context(), bytes.NewReader(video[:len(video)*2/3])); !errors.Is(err, pipeline.ErrInvalid) {
			t.Errorf("cut %s: error = %v; want ErrInvalid", format, err)
		}
	}
}
