package qr

import (
	"image"
	"math"
)

// A grid maps a code's modules to the picture. In its own coordinates, the
// first module spans 0 to 1.
type grid struct {
	level                level
	size                 int
	inverted             bool
	corner, right, below point // the finders' centres
	depth                point // how far right and below are from the camera, if corner is at 1
	warp                 *warp // nil for a code on a plane
}

func (g *grid) project(m point) point {
	span := 1 / float64(g.size-7)
	u, v := (m.x-3.5)*span, (m.y-3.5)*span
	a, b, c := 1-u-v, u*g.depth.x, v*g.depth.y
	return g.corner.times(a).plus(g.right.times(b)).plus(g.below.times(c)).times(1 / (a + b + c))
}

// ink is higher where the code is darker, or lighter if it is inverted.
func (g *grid) ink(m point) float32 {
	if g.inverted {
		return g.level.at(g.project(m))
	}
	return 255 - g.level.at(g.project(m))
}

// sample returns the ink of every module, row by row.
func (g *grid) sample() []float32 {
	inks := make([]float32, 0, g.size*g.size)
	for y := range g.size {
		for x := range g.size {
			m := point{float64(x) + 0.5, float64(y) + 0.5}
			if g.warp != nil {
				m = g.warp.shifted(m)
			}
			inks = append(inks, g.ink(m))
		}
	}
	return inks
}

func (g *grid) box() (box image.Rectangle) {
	n := float64(g.size)
	for _, m := range []point{{0, 0}, {n, 0}, {0, n}, {n, n}} {
		p := g.project(m)
		x, y := int(math.Round(p.x)), int(math.Round(p.y))
		box = box.Union(image.Rect(x-1, y-1, x+1, y+1))
	}
	return box.Inset(1)
}

// aligned returns g with the depths that put its fourth corner on the best
// alignment pattern nearby: a dark module in a light ring in a dark ring.
func (g grid) aligned() *grid {
	expected := point{float64(g.size) - 6.5, float64(g.size) - 6.5}
	best, bestScore := expected, float32(math.Inf(-1))
	search := func(around point, reach int, step float64) {
		for y := -reach; y <= reach; y++ {
			for x := -reach; x <= reach; x++ {
				m := around.plus(point{float64(x), float64(y)}.times(step))
				if score := g.alignmentScore(m); score > bestScore {
					best, bestScore = m, score
				}
			}
		}
	}
	search(expected, 8, 0.5)
	search(best, 2, 0.125)

	// Write the place found as a mix of the three finders; the depths follow.
	p, r, b := g.project(best).minus(g.corner), g.right.minus(g.corner), g.below.minus(g.corner)
	s, t := p.cross(b)/r.cross(b), r.cross(p)/r.cross(b)
	u := (expected.x - 3.5) / float64(g.size-7)
	if depth := (point{s, t}).times((1 - 2*u) / (u * (1 - s - t))); alike(depth.x, 1) && alike(depth.y, 1) {
		g.depth = depth
	}
	return &g
}

func (g *grid) alignmentScore(centre point) float32 {
	score := 4 * g.ink(centre)
	for _, d := range [...]point{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}} {
		score += g.ink(centre.plus(d.times(2))) - 1.5*g.ink(centre.plus(d))
	}
	return score
}
