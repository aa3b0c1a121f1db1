package qr

import (
	"image"
	"math"

	"github.com/moderation/moderation/internal/grey"
)

// A point is a place in the full-size picture, whose first pixel spans 0 to 1.
type point struct{ x, y float64 }

func (p point) plus(q point) point    { return point{p.x + q.x, p.y + q.y} }
func (p point) minus(q point) point   { return point{p.x - q.x, p.y - q.y} }
func (p point) times(k float64) point { return point{p.x * k, p.y * k} }
func (p point) dot(q point) float64   { return p.x*q.x + p.y*q.y }
func (p point) cross(q point) float64 { return p.x*q.y - p.y*q.x }
func (p point) length() float64       { return math.Sqrt(p.dot(p)) }

// A level is the picture at a reduced size, where grain and halftone dots have
// been averaged away.
type level struct {
	*image.Gray
	scale float64 // its size over the full size
}

type pyramid []level

func newPyramid(g *image.Gray) pyramid {
	const minSide = 32 // the smallest code, at a pixel and a half for a module
	p := pyramid{{g, 1}}
	for min(g.Rect.Dx(), g.Rect.Dy()) >= 2*minSide {
		g = grey.Halve(g)
		p = append(p, level{g, p[len(p)-1].scale / 2})
	}
	return p
}

// showing returns the smallest level at which a module of this size is still sharp.
func (p pyramid) showing(module float64) level {
	const sharp = 3 // pixels
	for len(p) > 1 && module*p[1].scale >= sharp {
		p = p[1:]
	}
	return p[0]
}

// at interpolates the brightness at p. The border continues outwards.
func (l level) at(p point) float32 {
	x, fx := cell(p.x*l.scale-0.5, l.Rect.Max.X)
	y, fy := cell(p.y*l.scale-0.5, l.Rect.Max.Y)
	upper, lower := l.Pix[y*l.Stride+x:][:2], l.Pix[(y+1)*l.Stride+x:][:2]
	a := float32(upper[0]) + fx*float32(int(upper[1])-int(upper[0]))
	b := float32(lower[0]) + fx*float32(int(lower[1])-int(lower[0]))
	return a + fy*(b-a)
}

// cell returns the pixel before x, and how far x is towards the next.
func cell(x float64, length int) (int, float32) {
	switch {
	case x >= float64(length-1):
		return length - 2, 1
	case x > 0:
		return int(x), float32(x - float64(int(x)))
	}
	return 0, 0
}

// line appends n samples to dst, which start at from and are step apart.
func (l level) line(dst []byte, from, step point, n int) []byte {
	for range n {
		dst = append(dst, byte(l.at(from)))
		from = from.plus(step)
	}
	return dst
}
