//go:build !cgo || !unix

package ocr_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/ocr"
)

func TestTextWorksAndAPictureSaysWhyNot(t *testing.T) {
	pool, err := ocr.New(ocr.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	moderator, err := audit.New(audit.Config{OCR: pool})
	if err != nil {
		t.Fatal(err)
	}
	if result, err := moderator.AuditText(t.Context(), "", "代开发票"); err != nil || result.Verdict != audit.Block {
		t.Errorf("text: %v, %v; want a block", result.Verdict, err)
	}
	want := "CGO_ENABLED=1"
	if runtime.GOOS == "windows" {
		want = "WSL"
	}
	_, err = moderator.AuditImage(t.Context(), "", audit.File("../testdata/samples/advert.png"))
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("picture: %v; want an error with %q", err, want)
	}
}
