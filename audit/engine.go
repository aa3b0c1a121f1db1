package audit

import (
	"context"
	"image"
)

// An Engine reads the text in pictures. Package ocr provides one.
type Engine interface {
	// Name identifies the engine in [Report.Checks], such as "tesseract".
	Name() string

	// Read returns the lines of text in an upright, opaque picture, in reading
	// order. Further readings of the same places may follow. It is called
	// concurrently, and does not keep the picture.
	Read(ctx context.Context, picture image.Image) ([]Line, error)
}

// A Line is a row of text in a picture.
type Line struct {
	Words []Word
}

// A Word is a piece of a [Line] without spaces: a word, or some Chinese
// characters.
type Word struct {
	Text       string
	Box        image.Rectangle // in the coordinates of the picture
	Confidence float64         // from 0 to 1
}
