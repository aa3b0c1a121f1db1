// Package grey gives the brightness of pictures.
package grey

import (
	"image"
	"image/draw"
)

// Of returns the luma of an opaque picture, with its corner at the origin.
// The result may share the picture's memory.
func Of(picture image.Image) *image.Gray {
	bounds := picture.Bounds()
	size := image.Rectangle{Max: bounds.Size()}
	switch p := picture.(type) {
	case *image.Gray:
		return &image.Gray{Pix: p.Pix, Stride: p.Stride, Rect: size}
	case *image.YCbCr:
		return &image.Gray{Pix: p.Y, Stride: p.YStride, Rect: size}
	case *image.RGBA:
		return fromRGBA(p.Pix, p.Stride, size)
	case *image.NRGBA:
		return fromRGBA(p.Pix, p.Stride, size)
	}
	g := image.NewGray(size)
	draw.Draw(g, size, picture, bounds.Min, draw.Src)
	return g
}

func fromRGBA(pix []byte, stride int, size image.Rectangle) *image.Gray {
	g := image.NewGray(size)
	for y := range size.Dy() {
		from, to := pix[y*stride:], Row(g, y)
		for x := range to {
			p := from[4*x : 4*x+3]
			to[x] = byte((19595*uint32(p[0]) + 38470*uint32(p[1]) + 7471*uint32(p[2]) + 1<<15) >> 16)
		}
	}
	return g
}

// Row returns the pixels of the yth row from the top.
func Row(g *image.Gray, y int) []byte { return g.Pix[y*g.Stride:][:g.Rect.Dx()] }

// Halve returns g at half its width and height.
func Halve(g *image.Gray) *image.Gray {
	half := image.NewGray(image.Rectangle{Max: g.Rect.Size().Div(2)})
	for y := range half.Rect.Dy() {
		upper, lower, to := Row(g, 2*y), Row(g, 2*y+1), Row(half, y)
		for x := range to {
			a, b := upper[2*x:2*x+2], lower[2*x:2*x+2]
			to[x] = byte((uint(a[0]) + uint(a[1]) + uint(b[0]) + uint(b[1]) + 2) / 4)
		}
	}
	return half
}
