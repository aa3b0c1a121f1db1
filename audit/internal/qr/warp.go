package qr

import (
	"cmp"
	"slices"
)

// A warp corrects a grid for a code on a bottle, on creased paper or behind a
// wide lens. It has a shift, in modules, for each knot of a coarse mesh, whose
// corner knots are the finders' centres.
//
// Samples differ most from their neighbours when they are in the middle of
// modules. That gives a knot's shift only up to whole modules, so the knots are
// settled outwards from the finders, each starting from those beside it.
type warp struct {
	knots   int     // along a side
	spacing float64 // in modules
	shifts  []point
}

func (w *warp) at(m point) point {
	x, fx := cell((m.x-3.5)/w.spacing, w.knots)
	y, fy := cell((m.y-3.5)/w.spacing, w.knots)
	mix := func(a, b point, f float32) point { return a.plus(b.minus(a).times(float64(f))) }
	upper, lower := w.shifts[y*w.knots+x:], w.shifts[(y+1)*w.knots+x:]
	return mix(mix(upper[0], upper[1], fx), mix(lower[0], lower[1], fx), fy)
}

func (g *grid) fitWarp() *warp {
	n := (g.size-7)/4 + 1
	w := &warp{knots: n, spacing: float64(g.size-7) / float64(n-1), shifts: make([]point, n*n)}
	fromFinder := func(knot int) int {
		x, y := knot%n, knot/n
		return min(x*x+y*y, (n-1-x)*(n-1-x)+y*y, x*x+(n-1-y)*(n-1-y))
	}
	order := make([]int, n*n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(fromFinder(a), fromFinder(b)) })
	settled := make([]bool, n*n)
	for _, knot := range order {
		x, y := knot%n, knot/n
		var sum point
		var count float64
		for j := max(y-1, 0); j <= min(y+1, n-1); j++ {
			for i := max(x-1, 0); i <= min(x+1, n-1); i++ {
				if settled[j*n+i] {
					sum, count = sum.plus(w.shifts[j*n+i]), count+1
				}
			}
		}
		if count > 0 {
			first := point{float64(int(float64(x)*w.spacing + 0.5)), float64(int(float64(y)*w.spacing + 0.5))}
			w.shifts[knot] = g.settle(first.plus(point{0.5, 0.5}), sum.times(1/count))
		}
		settled[knot] = true
	}
	return w
}

// settle improves the shift of the patch that starts with the module at first.
func (g *grid) settle(first, shift point) point {
	best := g.contrast(first.plus(shift))
	for _, step := range [...]float64{0.25, 0.15, 0.08} {
		for _, direction := range [...]point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			moved := shift.plus(direction.times(step))
			if c := g.contrast(first.plus(moved)); c > best {
				best, shift = c, moved
			}
		}
	}
	return shift
}

// contrast is high when a patch's samples differ from their neighbours.
func (g *grid) contrast(first point) (sum float32) {
	const patch = 7
	var above [patch]float32
	for y := range patch {
		for x := range patch {
			ink := g.ink(first.plus(point{float64(x), float64(y)}))
			if x > 0 {
				sum += (ink - above[x-1]) * (ink - above[x-1])
			}
			if y > 0 {
				sum += (ink - above[x]) * (ink - above[x])
			}
			above[x] = ink
		}
	}
	return sum
}
