package picture

// Go's decoders give only the first frame of an animated PNG, none of a WebP,
// and all of a GIF at once. So each format is split into patches, a patch is
// wrapped as a still picture for the ordinary decoder, and one loop paints them.

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io"
	"slices"
)

const (
	maxFrames          = 1000
	maxAnimationPixels = 500_000_000 // of all frames together
)

var (
	errCut           = broken(io.ErrUnexpectedEOF)
	errBadFrame      = broken(errors.New("a frame is malformed"))
	errTooManyFrames = fmt.Errorf("the animation has more than %d frames", maxFrames)
)

// A disposal says what becomes of a patch's area after it was shown.
type disposal int

const (
	keep disposal = iota
	erase
	restore
)

// A patch is the part of the canvas that one frame paints.
type patch struct {
	area  image.Rectangle
	op    draw.Op
	after disposal
	file  [][]byte // the pieces of a still picture of the area's size
}

func (h Header) animate(patches []patch, show func(image.Image) bool) error {
	if h.Pixels()*int64(len(patches)) > maxAnimationPixels {
		return fmt.Errorf("the animation's %d frames have more than %d megapixels together",
			len(patches), maxAnimationPixels/1_000_000)
	}
	canvas := image.NewRGBA(h.bounds)
	var shown, saved []byte
	for i, p := range patches {
		frame, err := p.decode(h.bounds)
		if err != nil {
			return err
		}
		if p.after == restore {
			saved = append(saved[:0], canvas.Pix...)
		}
		draw.Draw(canvas, p.area, frame, frame.Bounds().Min, p.op)
		if !bytes.Equal(canvas.Pix, shown) && !show(canvas) || i == len(patches)-1 {
			break
		}
		shown = append(shown[:0], canvas.Pix...)
		switch p.after {
		case erase:
			draw.Draw(canvas, p.area, image.Transparent, image.Point{}, draw.Src)
		case restore:
			copy(canvas.Pix, saved)
		}
	}
	return nil
}

// decode first checks the patch's size, which the file's header did not cover.
func (p patch) decode(canvas image.Rectangle) (image.Image, error) {
	if p.area.Empty() || !p.area.In(canvas) {
		return nil, errBadFrame
	}
	return decode(slices.Concat(p.file...))
}

func rectangle(x, y, width, height int) image.Rectangle {
	return image.Rectangle{image.Pt(x, y), image.Pt(x+width, y+height)}
}
