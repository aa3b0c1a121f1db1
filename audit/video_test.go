package audit_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/jpeg"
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
	var args []string
	for _, shown := range expressions {
		// The lower part brightens all the time, so frames are read throughout.
		args = append(args, "-filter_complex", "color=s=128x64:r=10:d=10,format=gray,geq='if(lt(Y,32),255*lt(mod(X,6),3)*lt(mod(Y,6),4)*("+shown+"),N)'")
	}
	return encoded(t, "video.mkv", append(args, "-c:v", "ffv1")...)
}

// encoded returns the file of that name that ffmpeg writes.
func encoded(t *testing.T, name string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs ffmpeg")
	}
	path := filepath.Join(t.TempDir(), name)
	if log, err := exec.Command("ffmpeg", append(args, "-v", "error", path)...).CombinedOutput(); err != nil {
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
		if tenths, _, _, _ := frame.At(0, 40).RGBA(); tenths>>8 > 20 && tenths>>8 < 60 {
			return nil, nil
		}
		return stripeReader(ctx, frame)
	})
	report, err := videoAuditor(t, misreader).Audit(t.Context(), audit.Bytes(captioned(t, "1")))
	if err != nil || len(report.Findings) != 1 || report.Findings[0].To != 10 {
		t.Errorf("findings = %+v, %v; want one, to the end", report.Findings, err)
	}
}

func TestVariableFrameRate(t *testing.T) {
	// Four frames, at 0, 1, 4 and 9 s. The third has the stripes.
	video := encoded(t, "a.mkv", "-filter_complex", "color=s=128x64:r=10:d=0.4,format=gray,geq='255*lt(Y,32)*lt(mod(X,6),3)*lt(mod(Y,6),4)*eq(N,2)',setpts=N*N/TB",
		"-vsync", "vfr", "-c:v", "ffv1")
	report, err := videoAuditor(t, stripeReader).Audit(t.Context(), audit.Bytes(video))
	if err != nil || len(report.Findings) != 1 || *report.Findings[0].Interval != (audit.Interval{From: 4, To: 9}) {
		t.Errorf("findings = %+v, %v; want one from 4 to 9 s", report.Findings, err)
	}
}

func TestEvidenceShowsTheFinding(t *testing.T) {
	report, err := videoAuditor(t, stripeReader).Audit(t.Context(), audit.Bytes(captioned(t, "between(N,52,54)")))
	if err != nil || len(report.Findings) != 1 {
		t.Fatalf("findings = %+v, %v; want one", report.Findings, err)
	}
	evidence := report.Findings[0].Evidence
	frame, err := jpeg.Decode(bytes.NewReader(evidence.JPEG))
	if err != nil {
		t.Fatal(err)
	}
	if lines, _ := stripeReader(t.Context(), frame); len(lines) == 0 || frame.Bounds().Dx() != 128 || evidence.At != 5.3 {
		t.Errorf("the frame at %v s is %v and shows %v; want the whole frame with the caption", evidence.At, frame.Bounds(), lines)
	}
}

func TestPassRatioCountsRunningTime(t *testing.T) {
	config := audit.Config{OCR: stripeReader}
	config.Words = []audit.Entry{{Text: "casino", Score: new(0.6)}}
	config.Policy = audit.Policy{"article": {PassRatio: new(0.8)}}
	moderator, err := audit.New(config)
	if err != nil {
		t.Fatal(err)
	}
	for shown, want := range map[string]audit.Verdict{"between(N,10,19)": audit.Pass, "between(N,10,29)": audit.Pass, "between(N,10,39)": audit.Review} {
		if result, err := moderator.AuditVideo(t.Context(), "", audit.Bytes(captioned(t, shown))); err != nil || result.Verdict != want {
			t.Errorf("%s: %v, %v; want %v", shown, result.Verdict, err, want)
		}
	}
}

func TestSubtitleTracks(t *testing.T) {
	cues := filepath.Join(t.TempDir(), "cues.srt")
	err := os.WriteFile(cues, []byte("1\n00:00:01,000 --> 00:00:02,000\nhello\n\n"+
		"2\n00:00:02,500 --> 00:00:03,000\nthe\nca<i>si</i>no\n\n3\n00:00:03,000 --> 00:00:04,250\nCasino!\n"), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	with := func(name, codec string) []byte {
		return encoded(t, name, "-f", "lavfi", "-i", "color=s=64x48:r=5:d=5", "-i", cues, "-c:s", codec)
	}
	for name, codec := range map[string]string{"a.mkv": "srt", "b.mkv": "ass", "a.mp4": "mov_text", "a.webm": "webvtt"} {
		report, err := videoAuditor(t, stripeReader).Audit(t.Context(), audit.Bytes(with(name, codec)))
		if err != nil || len(report.Findings) != 1 || *report.Findings[0].Interval != (audit.Interval{From: 2.5, To: 4.25}) || !slices.Contains(report.Checks, "subtitles") {
			t.Errorf("%s: %+v, %v; want one finding from 2.5 to 4.25 s", codec, report, err)
		}
	}
	for name, video := range map[string][]byte{
		"TTML":      with("a.mp4", "ttml"),
		"pictures":  bytes.Replace(with("a.mkv", "srt"), []byte("S_TEXT/UTF8"), []byte("S_HDMV/PGS\x00"), 1),
		"unknown":   bytes.Replace(with("a.mkv", "srt"), []byte("S_TEXT/UTF8"), []byte("S_TEXT/WHAT"), 1),
		"not UTF-8": bytes.Replace(with("a.mkv", "srt"), []byte("hello"), []byte("\xb6\xc4\xb2\xa9!"), 1),
	} {
		if _, err := videoAuditor(t, stripeReader).Audit(t.Context(), audit.Bytes(video)); !errors.Is(err, audit.ErrUnreadable) {
			t.Errorf("%s: error = %v; want ErrUnreadable", name, err)
		}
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
