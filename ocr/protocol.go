package ocr

import (
	"fmt"
	"image"
	"image/draw"

	"github.com/moderation/moderation/audit"
)

// A request goes to a worker as a gob, and one response comes back.
type request struct {
	Languages []string
	Bounds    image.Rectangle
	PGM       []byte // the picture in grey: no compression to pay for, and no decoder to exploit
}

type response struct {
	Lines []audit.Line
	Error string
}

func newRequest(picture image.Image, languages []string) request {
	bounds := picture.Bounds()
	header := fmt.Appendf(nil, "P5\n%d %d\n255\n", bounds.Dx(), bounds.Dy())
	pgm := make([]byte, len(header)+bounds.Dx()*bounds.Dy())
	copy(pgm, header)
	drawGrey(&image.Gray{Pix: pgm[len(header):], Stride: bounds.Dx(), Rect: bounds}, picture)
	return request{Languages: languages, Bounds: bounds, PGM: pgm}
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
