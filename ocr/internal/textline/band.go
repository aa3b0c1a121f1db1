package textline

import (
	"image"
	"math"
)

// A band is a rectangle at any angle, in the pixels of the picture.
type band struct {
	start, direction vector // of its centre line
	length, height   float64
}

type vector struct{ x, y float64 }

// at returns the point so far along the centre line, and so far to its right.
func (b band) at(along, across float64) vector {
	return vector{
		b.start.x + along*b.direction.x - across*b.direction.y,
		b.start.y + along*b.direction.y + across*b.direction.x,
	}
}

// box returns the upright rectangle around a stretch of the band.
func (b band) box(from, to float64) image.Rectangle {
	p, q := b.at(from, 0), b.at(to, 0)
	dx, dy := math.Abs(b.direction.y)*b.height/2, math.Abs(b.direction.x)*b.height/2
	return image.Rect(int(min(p.x, q.x)-dx), int(min(p.y, q.y)-dy), int(max(p.x, q.x)+dx+0.5), int(max(p.y, q.y)+dy+0.5))
}

func (b band) contains(p vector) bool {
	x, y := p.x-b.start.x, p.y-b.start.y
	along, across := x*b.direction.x+y*b.direction.y, y*b.direction.x-x*b.direction.y
	return along >= 0 && along <= b.length && math.Abs(across) <= b.height*0.6
}

func (v vector) near(w vector, distance float64) bool { return math.Hypot(v.x-w.x, v.y-w.y) < distance }

// crosses reports whether two bands run more than some 35 degrees apart.
func (b band) crosses(o band) bool {
	return math.Abs(b.direction.x*o.direction.x+b.direction.y*o.direction.y) < 0.82
}

func (b band) reversed() band {
	return band{b.at(b.length, 0), vector{-b.direction.x, -b.direction.y}, b.length, b.height}
}
