//go:build cgo && unix

package ocr

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/otiai10/gosseract/v2"

	"github.com/moderation/moderation/audit"
)

// tesseract runs inside a worker. It loads its models at the first request.
//
// Each language has a model of its own. Given several at once, Tesseract often
// takes plain Chinese for English nonsense, and says nothing when only some of
// them load.
type tesseract struct{ models []model }

func (t *tesseract) read(grey *image.Gray, languages []string) (lines []audit.Line, err error) {
	if t.models == nil {
		if t.models, err = load(languages); err != nil {
			return nil, err
		}
	}
	return t.readLines(grey)
}

func load(languages []string) ([]model, error) {
	var models []model
	var packages []string
	for _, language := range languages {
		client := gosseract.NewClient()
		models = append(models, model{language, client, map[[sha256.Size]byte][]gosseract.BoundingBox{}})
		if err := errors.Join(
			client.SetLanguage(language),
			client.SetVariable("tessedit_pageseg_mode", "7"), // one line; SetPageSegMode would be lost when the model loads
			client.SetVariable("tessedit_do_invert", "0"),    // lines come dark on light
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
	return models, nil
}

// A model is Tesseract with one language loaded.
type model struct {
	language string
	client   *gosseract.Client
	recent   map[[sha256.Size]byte][]gosseract.BoundingBox // text that stands still in an animation is read once
}

func (m *model) chinese() bool { return strings.HasPrefix(m.language, "chi_") }

// recognise returns the words in a strip, which must not be modified.
func (m *model) recognise(strip *image.Gray) ([]gosseract.BoundingBox, error) {
	const mostRecent = 2000
	pgm := append(fmt.Appendf(nil, "P5\n%d %d\n255\n", strip.Rect.Dx(), strip.Rect.Dy()), strip.Pix...)
	key := sha256.Sum256(pgm)
	if words, ok := m.recent[key]; ok {
		return words, nil
	}
	if err := m.client.SetImageFromBytes(pgm); err != nil {
		return nil, err
	}
	words, err := m.client.GetBoundingBoxes(gosseract.RIL_WORD)
	if err != nil {
		return nil, err
	}
	if len(m.recent) == mostRecent {
		clear(m.recent)
	}
	m.recent[key] = words
	return words, nil
}
