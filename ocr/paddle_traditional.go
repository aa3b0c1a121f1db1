//go:build cgo && unix

package ocr

import (
	"errors"
	"fmt"
	"image"
	"strings"
	"sync"

	"github.com/otiai10/gosseract/v2"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/ocr/internal/ppocr"
)

// newProofreader has Tesseract's chi_tra supply the traditional characters that
// PP-OCR lacks. It is loaded at its first use.
func newProofreader() ppocr.Proofreader {
	load := sync.OnceValues(func() (*gosseract.Client, error) {
		client := gosseract.NewClient()
		if err := errors.Join(
			client.SetLanguage("chi_tra"),
			client.SetVariable("tessedit_pageseg_mode", "13"), // one line, as it is
			client.SetVariable("tessedit_do_invert", "0"),
			client.SetImageFromBytes([]byte("P5\n1 1\n255\n\xff")),
		); err != nil {
			return nil, err
		}
		if _, err := client.Text(); err != nil { // the first reading loads the model
			return nil, errors.New("PP-OCR needs Tesseract's chi_tra for traditional Chinese, and it is missing or damaged; " +
				"install it (apt install tesseract-ocr-chi-tra), or set TESSDATA_PREFIX to the folder that has it")
		}
		return client, nil
	})
	return func(row *image.Gray) (words []audit.Word, err error) {
		client, err := load()
		if err != nil {
			return nil, err
		}
		pgm := append(fmt.Appendf(nil, "P5\n%d %d\n255\n", row.Rect.Dx(), row.Rect.Dy()), row.Pix...)
		if err := client.SetImageFromBytes(pgm); err != nil {
			return nil, err
		}
		boxes, err := client.GetBoundingBoxes(gosseract.RIL_SYMBOL)
		for _, box := range boxes {
			if text := strings.TrimSpace(box.Word); text != "" {
				words = append(words, audit.Word{Text: text, Box: box.Box, Confidence: box.Confidence / 100})
			}
		}
		return words, err
	}
}
