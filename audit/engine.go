package audit

import (
	"context"
	"image"
)

// An Engine reads the text in pictures. Package ocr provides two.
type Engine interface {
	// Name identifies the engine in [Report.Checks], such as "tesseract".
	Name() string

	// Read returns the lines of text in an upright, opaque picture. They may
	// come in any order, and a place may be read more than once: the boxes say
	// which line carries on which. Read is called concurrently, and keeps
	// neither the picture nor the lines.
	Read(ctx context.Context, picture image.Image) ([]Line, error)
}

// A Line is a row or a column of text, with its words in reading order.
type Line struct {
	Words []Word
}

// A Word is a piece of a [Line] without spaces: a word, or some Chinese
// characters. The shorter the pieces, the tighter a finding's box, and the less
// one doubtful character weighs on its neighbours.
type Word struct {
	Text string
	Box  image.Rectangle // in the coordinates of the picture

	// Confidence is from 0 to 1. From 0.8 up the word is clearly read, and a
	// finding in it keeps its score; below that the score falls.
	Confidence float64
}
