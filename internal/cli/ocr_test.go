//go:build cgo && unix

package cli

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestChoiceOfEngine(t *testing.T) {
	home, broken := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	if err := os.Mkdir(filepath.Join(broken, "ppocr"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ engine, dir, want string }{
		{"", "", "read by tesseract"},
		{"tesseract", broken, "read by tesseract"},
		{"paddle", "", "not installed"},
		{"", home, "not installed"},
		{"", broken, "to mend it, run: auditd ocr install --ocr-dir"},
		{"paddel", "", "choose tesseract or paddle"},
	} {
		var got string
		pool, err := (&ocrFlags{c.engine, ocrDirFlag{c.dir}}).openOCR()
		if err == nil {
			got = "read by " + pool.Name()
			_, err = pool.Read(t.Context(), image.NewGray(image.Rect(0, 0, 32, 32)))
			pool.Close()
		}
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("--ocr %q --ocr-dir %q: %s; want %q", c.engine, c.dir, got, c.want)
		}
	}
}
