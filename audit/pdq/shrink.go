package pdq

import (
	"math"
	"slices"
)

// A kernel weighs the pixels that make one sample of a row or a column.
type kernel struct {
	first   int
	weights []float32
}

type axis [side]kernel

// kernels folds PDQ's two box blurs and its sampling into one step, so that
// only the samples that are kept are computed.
func kernels(length int) *axis {
	window := (length + 2*side - 1) / (2 * side)
	box := func(at int) (from, to int) {
		to = at + window/2 + 1
		return max(to-window, 0), min(to, length)
	}
	var a axis
	for i := range a {
		from, to := box((2*i + 1) * length / (2 * side))
		first, _ := box(from)
		_, end := box(to - 1)
		weights := make([]float32, end-first)
		for at := from; at < to; at++ {
			lo, hi := box(at)
			for p := lo; p < hi; p++ {
				weights[p-first] += 1 / float32((to-from)*(hi-lo))
			}
		}
		a[i] = kernel{first, weights}
	}
	return &a
}

// smoothKernels sample between pixels where need be, at an offset given in samples.
func smoothKernels(offset float64) func(length int) *axis {
	return func(length int) *axis {
		spacing := float64(length) / side
		radius := max(spacing/2, 1)
		var a axis
		for i := range a {
			centre := min(max((float64(i)+0.5+offset)*spacing-0.5, 0), float64(length-1))
			first, end := max(int(math.Ceil(centre-radius)), 0), min(int(centre+radius)+1, length)
			weights := make([]float32, end-first)
			var sum float32
			for j := range weights {
				weights[j] = float32(radius - math.Abs(float64(first+j)-centre))
				sum += weights[j]
			}
			for j := range weights {
				weights[j] /= sum
			}
			a[i] = kernel{first, weights}
		}
		return &a
	}
}

// mirrored returns the kernels that sample from the other end.
func (a *axis) mirrored(length int) *axis {
	var m axis
	for i, k := range a {
		m[i] = kernel{length - k.first - len(k.weights), slices.Clone(k.weights)}
		slices.Reverse(m[i].weights)
	}
	return &m
}

func shrinkDown(l luma, down *axis) *[side][]float32 {
	var rows [side][]float32
	all := make([]float32, side*l.width)
	for i, k := range down {
		rows[i] = all[i*l.width:][:l.width]
		for y, weight := range k.weights {
			l.addRow(rows[i], k.first+y, weight)
		}
	}
	return &rows
}

func shrinkAcross(rows *[side][]float32, across *axis) *thumbnail {
	var t thumbnail
	for y, row := range rows {
		for x, k := range across {
			t[y][x] = dot(k.weights, row[k.first:])
		}
	}
	return &t
}

func dot(a, b []float32) (sum float32) {
	for i, x := range b[:len(a)] {
		sum += a[i] * x
	}
	return sum
}
