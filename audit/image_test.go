package audit_test

import (
	"context"
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
)

const samplePicture, sampleVideo = "../testdata/samples/advert.png", "../testdata/samples/clip.mp4"

// A fakeEngine reads whatever a test wants read.
type fakeEngine func(context.Context, image.Image) ([]audit.Line, error)

func (fakeEngine) Name() string { return "fake" }

func (f fakeEngine) Read(ctx context.Context, picture image.Image) ([]audit.Line, error) {
	return f(ctx, picture)
}

// typeset puts the words of a text on a grid of 100 by 20 pixels.
func typeset(text string) (lines []audit.Line) {
	for y, row := range strings.Split(text, "\n") {
		var line audit.Line
		for x, word := range strings.Fields(row) {
			line.Words = append(line.Words, audit.Word{Text: word, Box: image.Rect(100*x, 20*y, 100*x+90, 20*y+16), Confidence: 1})
		}
		lines = append(lines, line)
	}
	return lines
}

func alwaysReading(text string) fakeEngine {
	return func(context.Context, image.Image) ([]audit.Line, error) { return typeset(text), nil }
}

func imageAuditor(t *testing.T, engine audit.Engine, lexicon audit.Lexicon) *audit.Image {
	t.Helper()
	text, err := audit.NewText(lexicon)
	if err != nil {
		t.Fatal(err)
	}
	return audit.NewImage(engine, text)
}

func TestImageFindingsHaveTheirBoxes(t *testing.T) {
	auditor := imageAuditor(t, alwaysReading("本公司 代 开发 票\nwin easy money now"), listing("代开发票", "easy money").Lexicon)
	report, err := auditor.Audit(t.Context(), audit.File(samplePicture))
	if err != nil || len(report.Findings) != 2 {
		t.Fatalf("report = %+v, %v; want two findings", report, err)
	}
	for i, want := range []struct {
		text string
		box  audit.Box
	}{
		{"代开发票", audit.Box{X: 100, Y: 0, Width: 290, Height: 16}},
		{"easy money", audit.Box{X: 100, Y: 20, Width: 190, Height: 16}},
	} {
		if f := report.Findings[i]; f.Text != want.text || *f.Box != want.box {
			t.Errorf("found %q at %v; want %v", f.Text, f.Box, want)
		}
	}
	if !slices.Contains(report.Checks, "ocr:fake") {
		t.Errorf("checks = %q; want the engine named", report.Checks)
	}
}

func TestImageCountsOmittedFindings(t *testing.T) {
	lexicon := listing("casino").Lexicon
	lexicon.MaxFindings = 1
	report, err := imageAuditor(t, alwaysReading("casino casino casino"), lexicon).Audit(t.Context(), audit.File(samplePicture))
	if err != nil || len(report.Findings) != 1 || report.Omitted != 2 {
		t.Errorf("report = %+v, %v; want one finding and two omitted", report, err)
	}
}

func TestImageRefusesWhatItCannotRead(t *testing.T) {
	whole, err := os.ReadFile(samplePicture)
	if err != nil {
		t.Fatal(err)
	}
	padded := filepath.Join(t.TempDir(), "padded.png")
	if err := errors.Join(os.WriteFile(padded, whole, 0o600), os.Truncate(padded, 101<<20)); err != nil {
		t.Fatal(err)
	}
	auditor := imageAuditor(t, alwaysReading(""), audit.Lexicon{})
	for want, media := range map[string]audit.Media{
		"empty":                 audit.Bytes(nil),
		"broken":                audit.Bytes(whole[:len(whole)/2]),
		"text/plain is not":     audit.Bytes([]byte("hello")),
		"video/mp4 is not":      audit.File(sampleVideo),
		"not a regular file":    audit.File(t.TempDir()),
		"larger than 100 MiB":   audit.File(padded),
		"limit is 65 megapixel": audit.Bytes([]byte("GIF89a\xff\xff\xff\xff\x00\x00\x00;")),
	} {
		if _, err := auditor.Audit(t.Context(), media); !errors.Is(err, audit.ErrUnreadable) || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v; want ErrUnreadable with %q", err, want)
		}
	}
}

func TestImageFailsWithItsEngineOrTextAuditor(t *testing.T) {
	down := errors.New("down")
	failing := fakeEngine(func(context.Context, image.Image) ([]audit.Line, error) { return nil, down })
	nonsense := reporting[string](audit.Report{Findings: []audit.Finding{{Score: math.NaN()}}}, nil)[0]
	for want, auditor := range map[string]*audit.Image{
		"down":    imageAuditor(t, failing, audit.Lexicon{}),
		"ocr.New": imageAuditor(t, nil, audit.Lexicon{}),
		"NaN":     audit.NewImage(alwaysReading("a"), nonsense),
	} {
		_, err := auditor.Audit(t.Context(), audit.File(samplePicture))
		if err == nil || errors.Is(err, audit.ErrUnreadable) || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v; want one with %q that does not blame the picture", err, want)
		}
	}
}
