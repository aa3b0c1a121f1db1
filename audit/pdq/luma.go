package pdq

import (
	"image"
	"image/color"

	"github.com/moderation/moderation/internal/grey"
)

// A luma is the brightness of a picture.
type luma struct {
	width  int
	addRow func(sums []float32, y int, weight float32)
}

func greyLuma(g *image.Gray) luma {
	return luma{g.Rect.Dx(), func(sums []float32, y int, weight float32) {
		for x, p := range grey.Row(g, y)[:len(sums)] {
			sums[x] += weight * float32(p)
		}
	}}
}

// exactLuma goes by way of 8-bit RGB, as other implementations do. In a plain
// picture, even their rounding decides many bits.
func exactLuma(picture image.Image) luma {
	rgb := func(x, y int) (r, g, b uint8) {
		c := color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)
		return c.R, c.G, c.B
	}
	switch p := picture.(type) {
	case *image.YCbCr:
		rgb = func(x, y int) (r, g, b uint8) { return roundedRGB(p.YCbCrAt(x, y)) }
	case image.RGBA64Image: // without an allocation for each pixel
		rgb = func(x, y int) (r, g, b uint8) {
			c := p.RGBA64At(x, y)
			return uint8(c.R >> 8), uint8(c.G >> 8), uint8(c.B >> 8)
		}
	}
	origin := picture.Bounds().Min
	return luma{picture.Bounds().Dx(), func(sums []float32, y int, weight float32) {
		for x := range sums {
			r, g, b := rgb(origin.X+x, origin.Y+y)
			sums[x] += weight * (0.299*float32(r) + 0.587*float32(g) + 0.114*float32(b))
		}
	}}
}

// roundedRGB converts as libjpeg does. Package color rounds in another way.
func roundedRGB(c color.YCbCr) (r, g, b uint8) {
	y, cb, cr := int32(c.Y)<<16+1<<15, int32(c.Cb)-128, int32(c.Cr)-128
	clamp := func(v int32) uint8 { return uint8(min(max(v>>16, 0), 255)) }
	return clamp(y + 91881*cr), clamp(y - 22554*cb - 46802*cr), clamp(y + 116130*cb)
}
