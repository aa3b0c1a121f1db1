// Package ppocr reads text with PaddleOCR's PP-OCRv4 networks.
//
// The detector marks the pixels that lie in the core of a line of text. Each
// patch of them is fitted with a rectangle at any angle, which is cut from the
// full-size picture and given to the recogniser. Both networks see a large
// input piece by piece, so their memory does not grow with the picture.
package ppocr

import (
	"image"
	"slices"

	"github.com/moderation/moderation/audit"
)

// A Network is a neural network that takes one picture.
type Network interface {
	// Run takes blue, green and red planes, and fills output, which has the given shape.
	Run(planes []float32, size image.Point, output []float32, shape ...int64) error
}

// A Reader reads one picture at a time.
type Reader struct {
	detector    detector
	recogniser  recogniser
	proofreader Proofreader
}

// NewReader returns a reader. characters is the recogniser's list, one to a line.
func NewReader(detect, recognise Network, characters string, proofreader Proofreader) *Reader {
	return &Reader{detector{network: detect}, recogniser{network: recognise, alphabet: newAlphabet(characters)}, proofreader}
}

// Read returns the lines of text in an opaque picture, and then
// further readings of some of them.
func (r *Reader) Read(picture *image.RGBA) ([]audit.Line, error) {
	strips, err := r.detector.find(picture)
	if err != nil {
		return nil, err
	}
	lines, doubtful, err := r.readAll(picture, strips)
	if err != nil {
		return nil, err
	}
	if strips, err = r.detector.separate(picture, doubtful); err != nil {
		return nil, err
	}
	more, _, err := r.readAll(picture, strips)
	return append(lines, more...), err
}

func (r *Reader) readAll(picture *image.RGBA, strips []strip) (lines []audit.Line, doubtful []strip, err error) {
	var further []audit.Line
	for _, s := range strips {
		best, err := r.recogniser.readAnyWay(picture, s)
		if err != nil {
			return nil, nil, err
		}
		if best.confidence() >= legible {
			lines = append(lines, audit.Line{Words: best.words(picture.Rect)})
		}
		if best.confidence() < legible || slices.ContainsFunc(best.marks, mark.isWanting) {
			doubtful = append(doubtful, s)
		}
		second, err := r.proofread(picture, best)
		if err != nil {
			return nil, nil, err
		}
		if second.confidence() >= legible {
			further = append(further, audit.Line{Words: second.words(picture.Rect)})
		}
	}
	return append(lines, further...), doubtful, nil
}

// resize returns a buffer of n elements, reusing the old one if it can.
func resize[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n)
	}
	return buffer[:n]
}
