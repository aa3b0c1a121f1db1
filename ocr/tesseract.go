//go:build cgo && unix

package ocr

import (
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/otiai10/gosseract/v2"

	"github.com/moderation/moderation/audit"
)

// tesseract runs inside a worker. It loads its models at the first request.
//
// Each language reads the picture by itself. Given several at once, Tesseract
// often takes plain Chinese for English nonsense, and says nothing when only
// some of them load.
type tesseract struct{ clients []*gosseract.Client }

func (t *tesseract) read(grey *image.Gray, languages []string) (lines []audit.Line, err error) {
	pgm := append(fmt.Appendf(nil, "P5\n%d %d\n255\n", grey.Rect.Dx(), grey.Rect.Dy()), grey.Pix...)
	if t.clients == nil {
		if t.clients, err = load(languages); err != nil {
			return nil, err
		}
	}
	for _, client := range t.clients {
		if err := client.SetImageFromBytes(pgm); err != nil {
			return nil, err
		}
		boxes, err := client.GetBoundingBoxesVerbose()
		if err != nil {
			return nil, err
		}
		lines = append(lines, groupLines(boxes, grey.Rect.Min)...)
	}
	return lines, nil
}

func load(languages []string) ([]*gosseract.Client, error) {
	var clients []*gosseract.Client
	var packages []string
	for _, language := range languages {
		client := gosseract.NewClient()
		clients = append(clients, client)
		if err := errors.Join(
			client.SetLanguage(language),
			// Sparse text: adverts are not pages. SetPageSegMode would be lost when the model loads.
			client.SetVariable("tessedit_pageseg_mode", "11"),
			client.SetImageFromBytes([]byte("P5\n1 1\n255\n\xff")),
		); err != nil {
			return nil, err
		}
		if _, err := client.Text(); err != nil { // the first reading loads the model
			packages = append(packages, "tesseract-ocr-"+strings.ReplaceAll(language, "_", "-"))
		}
	}
	if len(packages) > 0 {
		return nil, fmt.Errorf("a Tesseract language is missing or damaged; install it (apt install %s), "+
			"or set TESSDATA_PREFIX to the folder that has it", strings.Join(packages, " "))
	}
	return clients, nil
}

func groupLines(boxes []gosseract.BoundingBox, origin image.Point) []audit.Line {
	var lines []audit.Line
	var last gosseract.BoundingBox
	for _, box := range boxes {
		text := strings.TrimSpace(box.Word)
		if text == "" {
			continue
		}
		if len(lines) == 0 || !continues(last, box) {
			lines = append(lines, audit.Line{})
		}
		line := &lines[len(lines)-1]
		line.Words = append(line.Words, audit.Word{Text: text, Box: box.Box.Add(origin), Confidence: box.Confidence / 100})
		last = box
	}
	return lines
}

// continues reports whether word b carries on a's line. In sparse mode
// Tesseract starts a new block at any wide gap, even within a row.
func continues(a, b gosseract.BoundingBox) bool {
	if a.BlockNum == b.BlockNum && a.ParNum == b.ParNum && a.LineNum == b.LineNum {
		return true
	}
	height := max(a.Box.Dy(), b.Box.Dy())
	shared := min(a.Box.Max.Y, b.Box.Max.Y) - max(a.Box.Min.Y, b.Box.Min.Y)
	return 2*shared > height && b.Box.Min.X > a.Box.Min.X && b.Box.Min.X-a.Box.Max.X < 2*height
}
