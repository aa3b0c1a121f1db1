package ocr

import (
	"bufio"
	"image"
	"image/draw"
	"io"

	"github.com/moderation/moderation/audit"
)

// A setup is what a worker reads with, all its life.
type setup struct {
	Engine    Engine
	Languages []string // for Tesseract
	Folder    string   // of PP-OCR
}

// A request goes to a worker as a gob, followed by the bare pixels: there is no
// compression to pay for, and no decoder to exploit. One response comes back.
type request struct {
	Setup  setup
	Bounds image.Rectangle
}

type response struct {
	Lines []audit.Line
	Error string
}

// newPicture returns a picture of the kind that the engine takes, and its pixels.
func (r request) newPicture(bounds image.Rectangle) (image.Image, []byte) {
	if r.Setup.Engine == Paddle {
		picture := image.NewRGBA(bounds)
		return picture, picture.Pix
	}
	picture := image.NewGray(bounds)
	return picture, picture.Pix
}

// writePixels converts a row at a time, so that a large picture is not copied whole.
func (r request) writePixels(w io.Writer, picture image.Image) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	at := r.Bounds
	at.Max.Y = at.Min.Y + 1
	row, pixels := r.newPicture(at)
	for ; at.Min.Y < r.Bounds.Max.Y; at = at.Add(image.Pt(0, 1)) {
		switch row := row.(type) {
		case *image.Gray:
			row.Rect = at
			drawGrey(row, picture)
		case *image.RGBA:
			row.Rect = at
			draw.Draw(row, at, picture, at.Min, draw.Src)
		}
		if _, err := buffer.Write(pixels); err != nil {
			return err
		}
	}
	return buffer.Flush()
}

// drawGrey is draw.Draw, which has no fast paths for a grey destination.
func drawGrey(dst *image.Gray, src image.Image) {
	left := dst.Rect.Min.X
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		row := dst.Pix[dst.PixOffset(left, y):][:dst.Rect.Dx()]
		switch src := src.(type) {
		case *image.Gray:
			copy(row, src.Pix[src.PixOffset(left, y):])
		case *image.YCbCr:
			copy(row, src.Y[src.YOffset(left, y):])
		case *image.RGBA:
			luma(row, src.Pix[src.PixOffset(left, y):])
		case *image.NRGBA:
			luma(row, src.Pix[src.PixOffset(left, y):])
		default:
			draw.Draw(dst, image.Rect(left, y, dst.Rect.Max.X, y+1), src, image.Pt(left, y), draw.Src)
		}
	}
}

// luma weighs the channels as color.GrayModel does.
func luma(grey, rgba []byte) {
	for x := range grey {
		p := rgba[4*x:][:3]
		grey[x] = byte((19595*uint32(p[0]) + 38470*uint32(p[1]) + 7471*uint32(p[2]) + 1<<15) >> 16)
	}
}
