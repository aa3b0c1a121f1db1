package audit_test

import (
	"context"
	"errors"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/moderation/moderation/audit"
)

// captioned returns ten seconds of video, with a track for each expression.
// While the expression holds, the track shows stripes, which stripeReader reads.
func captioned(t *testing.T, expressions ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs ffmpeg")
	}
	path := filepath.Join(t.TempDir(), "video.mkv")
	args := []string{"-v", "error"}
	for _, shown := range expressions {
		// The lower part brightens all the time, so frames are read throughout.
		args = append(args, "-filter_complex", "color=s=128x64:r=10:d=10,format=gray,geq='if(lt(Y,32),255*lt(mod(X,6),3)*("+shown+"),N)'")
	}
	if log, err := exec.Command("ffmpeg", append(args, "-c:v", "ffv1", path)...).CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg: %v\n%s", err, log)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var stripeReader = fakeEngine(func(_ context.Context, frame image.Image) ([]audit.Line, error) {
	if red, _, _, _ := frame.At(1, 1).RGBA(); red > 0x8000 {
		return typeset("casino"), nil
	}
	return nil, nil
})

func videoAuditor(t *testing.T, engine audit.Engine) *audit.Video {
	t.Helper()
	return audit.NewVideo(imageAuditor(t, engine, listing("casino").Lexicon))
}

func TestVideoFindingsHaveTheirSeconds(t *testing.T) {
	for name, test := range map[string]struct {
		tracks []string
		want   []audit.Interval
	}{
		"never":        {[]string{"0"}, nil},
		"throughout":   {[]string{"1"}, []audit.Interval{{From: 0, To: 10}}},
		"twice":        {[]string{"between(N,10,59)+between(N,80,82)"}, []audit.Interval{{From: 1, To: 6}, {From: 8, To: 8.3}}},
		"last frame":   {[]string{"eq(N,99)"}, []audit.Interval{{From: 9.9, To: 10}}},
		"second track": {[]string{"0", "between(N,30,39)"}, []audit.Interval{{From: 3, To: 4}}},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := videoAuditor(t, stripeReader).Audit(t.Context(), audit.Bytes(captioned(t, test.tracks...)))
			var got []audit.Interval
			for _, f := range report.Findings {
				got = append(got, *f.Interval)
			}
			if err != nil || report.Duration != 10 || !slices.Equal(got, test.want) {
				t.Errorf("shown at %v of %v s, %v; want at %v of 10 s", got, report.Duration, err, test.want)
			}
		})
	}
}

func TestVideoBridgesAMisreadFrame(t *testing.T) {
	misreader := fakeEngine(func(ctx context.Context, frame image.Image) ([]audit.Line, error) {
		if tenths, _, _, _ := frame.At(0, 40).RGBA(); tenths>>8 > 30 && tenths>>8 < 70 {
			return nil, nil
		}
		return stripeReader(ctx, frame)
	})
	report, err := videoAuditor(t, misreader).Audit(t.Context(), audit.Bytes(captioned(t, "1")))
	if err != nil || len(report.Findings) != 1 || report.Findings[0].To != 10 {
		t.Errorf("findings = %+v, %v; want one, to the end", report.Findings, err)
	}
}

func TestTruncatedVideoIsUnreadable(t *testing.T) {
	video := captioned(t, "0")
	spool := t.TempDir()
	t.Setenv("TMPDIR", spool)
	if _, err := videoAuditor(t, stripeReader).Audit(t.Context(), audit.Bytes(video[:len(video)*3/4])); !errors.Is(err, audit.ErrUnreadable) {
		t.Errorf("error = %v; want ErrUnreadable", err)
	}
	if left, err := os.ReadDir(spool); err != nil || len(left) > 0 {
		t.Errorf("temporary files = %v, %v; want none", left, err)
	}
}

func TestOneUnreadFrameFailsTheVideo(t *testing.T) {
	down := errors.New("down")
	var frames atomic.Int32
	flaky := fakeEngine(func(context.Context, image.Image) ([]audit.Line, error) {
		if frames.Add(1) == 3 {
			return nil, down
		}
		return nil, nil
	})
	if _, err := videoAuditor(t, flaky).Audit(t.Context(), audit.Bytes(captioned(t, "0"))); !errors.Is(err, down) {
		t.Errorf("error = %v; want the engine's", err)
	}
}

func TestVideoStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stuck := fakeEngine(func(ctx context.Context, _ image.Image) ([]audit.Line, error) {
		cancel()
		<-ctx.Done()
		return nil, ctx.Err()
	})
	if _, err := videoAuditor(t, stuck).Audit(ctx, audit.Bytes(captioned(t, "0"))); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v; want a cancellation", err)
	}
}
