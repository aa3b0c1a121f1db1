package qr

import (
	"math"
	"slices"
)

// A warp corrects a grid for a code on a bottle, on cloth or behind a wide lens.
//
// The picture's edges should lie on the grid's lines. How far beside them they
// lie in one neighbourhood is the shift there, but only up to whole modules. So
// shifts are settled outwards from the finders, where they are nil, each as near
// as it can be to those beside it.
type warp struct {
	size   int
	across []float32 // the shift at each module, in modules
	down   []float32
}

// shifted returns where the module that should be at m is.
func (w *warp) shifted(m point) point {
	at := m
	for range 2 { // shifts are known where a module is, not where it should be
		x, y := min(max(int(at.x), 0), w.size-1), min(max(int(at.y), 0), w.size-1)
		at = m.plus(point{float64(w.across[y*w.size+x]), float64(w.down[y*w.size+x])})
	}
	return at
}

// fitWarp judges each shift by the edges within a radius, in modules.
func (g *grid) fitWarp(radius int) *warp {
	return &warp{g.size, g.shifts(point{1, 0}, radius), g.shifts(point{0, 1}, radius)}
}

// shifts returns the shift of each module in one direction.
func (g *grid) shifts(direction point, radius int) []float32 {
	// Take a module as one turn. The edges at its quarters then add up to a
	// vector, whose angle is the shift and whose length is the evidence for it.
	n := g.size
	cos, sin := make([]float32, n*n), make([]float32, n*n)
	for i := range cos {
		centre := point{float64(i%n) + 0.5, float64(i/n) + 0.5}
		var steps [4]float32
		before := g.ink(centre.minus(direction.times(0.625)))
		for quarter := range steps {
			ink := g.ink(centre.plus(direction.times(float64(quarter)/4 - 0.375)))
			steps[quarter], before = (ink-before)*(ink-before), ink
		}
		cos[i], sin[i] = steps[0]-steps[2], steps[1]-steps[3]
	}
	cos, sin = blur(blur(cos, n, radius), n, 1), blur(blur(sin, n, radius), n, 1)

	shifts, weights := make([]float32, n*n), make([]float32, n*n)
	for _, i := range outwards(n) {
		var sum, total float32
		for y := max(i/n-2, 0); y < min(i/n+3, n); y++ {
			for x := max(i%n-2, 0); x < min(i%n+3, n); x++ {
				sum, total = sum+weights[y*n+x]*shifts[y*n+x], total+weights[y*n+x]
			}
		}
		expected := float64(sum / max(total, 1))
		c, s := float64(cos[i]), float64(sin[i])
		shift := math.Atan2(s, c) / (2 * math.Pi)
		shifts[i], weights[i] = float32(shift+math.Round(expected-shift)), float32(math.Hypot(c, s))+1
	}
	return blur(shifts, n, 1)
}

// outwards returns the modules of a code in order of their distance from a finder.
func outwards(size int) []int {
	const bits = 16 // enough for the index of a module
	order := make([]int, size*size)
	for i := range order {
		left, top := i%size-3, i/size-3
		right, bottom := left-(size-7), top-(size-7)
		order[i] = min(left*left+top*top, right*right+top*top, left*left+bottom*bottom)<<bits | i
	}
	slices.Sort(order)
	for i := range order {
		order[i] &= 1<<bits - 1
	}
	return order
}
