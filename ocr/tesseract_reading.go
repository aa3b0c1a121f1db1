//go:build cgo && unix

package ocr

import (
	"strings"
	"unicode"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/ocr/internal/textline"
)

// A reading is what one model makes of one drawing of a line. Lengths are in
// ems: a Chinese character is one.
type reading struct {
	model  *model
	pose   textline.Pose
	inking textline.Inking
	strip  textline.Strip
	room   float64 // the line's length

	words      []audit.Word
	length     float64 // of the characters, letters and digits
	han        float64 // the share of Chinese in that
	clear      float64 // how much of the length is in confident words
	latin      int     // letters
	confidence float64 // the mean, less if much of the line was not read
	weakest    float64 // the lowest confidence of a word
}

func (r *reading) read() error {
	const letterWidth = 0.6
	boxes, err := r.model.recognise(r.strip.Gray)
	r.weakest = 1
	for _, box := range boxes {
		word := audit.Word{Text: strings.TrimSpace(box.Word), Box: r.strip.Locate(box.Box), Confidence: box.Confidence / 100}
		if word.Text == "" {
			continue
		}
		var length float64
		for _, c := range word.Text {
			switch {
			case unicode.Is(unicode.Han, c):
				length, r.han = length+1, r.han+1
			case unicode.IsLetter(c):
				length, r.latin = length+letterWidth, r.latin+1
			case unicode.IsDigit(c):
				length += letterWidth
			}
		}
		if word.Confidence >= legible {
			r.clear += length
		}
		if length > 0 {
			r.weakest = min(r.weakest, word.Confidence)
		}
		r.words, r.length, r.confidence = append(r.words, word), r.length+length, r.confidence+length*word.Confidence
	}
	r.han /= max(r.length, 1)
	r.confidence /= max(r.length, 0.7*r.room, 2)
	return err
}

// satisfies reports whether another drawing would add little. A long line nearly
// always has a weak word, and costs much to read again.
func (r *reading) satisfies() bool {
	return r.confidence >= settled && (r.weakest >= legible || r.room > 14)
}

// believable asks more of a short reading: Tesseract sees a character or two in any twig.
func (r *reading) believable() bool {
	return r.confidence >= legible || r.length >= 3 && r.confidence >= 0.45 || r.length >= 4 && r.confidence >= 0.25 && r.clear >= 2
}

func (r *reading) text() string {
	var text strings.Builder
	for _, word := range r.words {
		text.WriteString(word.Text)
	}
	return text.String()
}
