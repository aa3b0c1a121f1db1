package ppocr

import (
	"cmp"
	"image"
	"math"
	"slices"
)

type vector struct{ x, y float64 }

func vectorOf(p image.Point) vector { return vector{float64(p.X), float64(p.Y)} }

func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y} }
func (a vector) minus(b vector) vector  { return vector{a.x - b.x, a.y - b.y} }
func (a vector) times(k float64) vector { return vector{a.x * k, a.y * k} }
func (a vector) dot(b vector) float64   { return a.x*b.x + a.y*b.y }
func (a vector) length() float64        { return math.Hypot(a.x, a.y) }

// clockwise turns a by a right angle, as seen on a screen.
func (a vector) clockwise() vector { return vector{-a.y, a.x} }

// A strip is a rectangle at any angle, with a direction in which to read it.
type strip struct {
	centre        vector
	along         vector // of length one
	width, height float64
}

func stripOf(r image.Rectangle) strip {
	return strip{vectorOf(r.Min.Add(r.Max)).times(0.5), vector{1, 0}, float64(r.Dx()), float64(r.Dy())}
}

// at returns the point at fractions of the strip's width and height.
func (s strip) at(x, y float64) vector {
	return s.centre.plus(s.along.times((x - 0.5) * s.width)).plus(s.along.clockwise().times((y - 0.5) * s.height))
}

// part returns what lies between two fractions of the width.
func (s strip) part(from, to float64) strip {
	return strip{s.at((from+to)/2, 0.5), s.along, s.width * (to - from), s.height}
}

// turned returns the same rectangle, read a quarter turn further clockwise.
func (s strip) turned() strip { return strip{s.centre, s.along.clockwise(), s.height, s.width} }

func (s strip) reversed() strip { return s.turned().turned() }

func (s strip) contains(p vector) bool {
	p = p.minus(s.centre)
	return math.Abs(p.dot(s.along)) <= s.width/2 && math.Abs(p.dot(s.along.clockwise())) <= s.height/2
}

func (s strip) bounds() image.Rectangle {
	cos, sin := math.Abs(s.along.x), math.Abs(s.along.y)
	half := vector{cos*s.width + sin*s.height, sin*s.width + cos*s.height}.times(0.5)
	low, high := s.centre.minus(half), s.centre.plus(half)
	return image.Rect(int(low.x), int(low.y), int(math.Ceil(high.x)), int(math.Ceil(high.y)))
}

// enclose returns the smallest strip around the points, read from left to
// right. One of its sides lies on their convex hull.
func enclose(points []vector) strip {
	hull := convexHull(points)
	best := project(hull, vector{1, 0})
	// Most text is level, and a ragged outline should not tilt it.
	least := 0.9 * best.width * best.height
	for i, p := range hull {
		edge := hull[(i+1)%len(hull)].minus(p)
		if s := project(hull, edge.times(1/edge.length())); s.width*s.height < least {
			best, least = s, s.width*s.height
		}
	}
	for best.along.x < math.Abs(best.along.y) {
		best = best.turned()
	}
	return best
}

// project returns the smallest strip of the given direction around the points.
func project(points []vector, along vector) strip {
	down := along.clockwise()
	left, right, top, bottom := math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for _, p := range points {
		x, y := p.dot(along), p.dot(down)
		left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
	}
	return strip{along.times((left + right) / 2).plus(down.times((top + bottom) / 2)), along, right - left, bottom - top}
}

// convexHull is Andrew's monotone chain. It reorders points.
func convexHull(points []vector) []vector {
	slices.SortFunc(points, func(a, b vector) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y)) })
	var hull []vector
	for range 2 {
		start := len(hull)
		for _, p := range points {
			for n := len(hull); n >= start+2 && hull[n-1].minus(hull[n-2]).clockwise().dot(p.minus(hull[n-1])) <= 0; n-- {
				hull = hull[:n-1]
			}
			hull = append(hull, p)
		}
		hull = hull[:len(hull)-1]
		slices.Reverse(points)
	}
	return hull
}
