package audit

import (
	"image"
	"math"
	"slices"
	"unicode/utf8"
)

// A joint says how a line carries on the one before it in a passage.
type joint uint8

const (
	wrapped joint = iota // the one before is full, and this is the next
	stacked              // this is the next, but the one before had room to spare
	spaced               // this is more of the same row
)

// A passageLine is a line in a passage: lines that a reader takes as one text.
type passageLine struct {
	Line
	joint joint
}

// passages chains lines by where they stand, from the top down. Every line is in exactly one chain.
func passages(lines []Line) [][]passageLine {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l Line) bool { return len(l.Words) == 0 })
	shapes := make([]shape, len(lines))
	for i, line := range lines {
		shapes[i] = shapeOf(line.Words)
	}
	var rows [][]passageLine
	var rowShapes []shape
	for _, chain := range link(shapes, shape.gapBeside) {
		var row []passageLine
		var words []Word
		for _, i := range chain {
			row, words = append(row, passageLine{lines[i], spaced}), append(words, lines[i].Words...)
		}
		rows, rowShapes = append(rows, row), append(rowShapes, shapeOf(words))
	}

	var all [][]passageLine
	for _, chain := range link(rowShapes, shape.gapBelow) {
		var passage []passageLine
		for n, i := range chain {
			if n > 0 {
				rows[i][0].joint = rowShapes[chain[n-1]].jointTo(rowShapes[i], rowShapes[chain[max(n-2, 0)]])
			}
			passage = append(passage, rows[i]...)
		}
		all = append(all, passage)
	}
	slices.SortStableFunc(all, func(a, b []passageLine) int { return a[0].Words[0].Box.Min.Y - b[0].Words[0].Box.Min.Y })
	return all
}

// link chains shapes, each to the one with the least gap after it that is still free.
func link(shapes []shape, gap func(a, b shape) (float64, bool)) (chains [][]int) {
	next, follows := make([]int, len(shapes)), make([]bool, len(shapes))
	for i, a := range shapes {
		next[i] = -1
		near, least := a.box.Inset(-int(2*a.height)), math.Inf(1)
		for j := range shapes {
			if b := &shapes[j]; !follows[j] && j != i && near.Overlaps(b.box) && a.resembles(*b) {
				if g, ok := gap(a, *b); ok && g < least-a.height/4 { // of two readings, the first
					next[i], least = j, g
				}
			}
		}
		if next[i] >= 0 {
			follows[next[i]] = true
		}
	}
	taken := make([]bool, len(shapes))
	for _, inRing := range []bool{false, true} { // text round a seal has no first line
		for i := range shapes {
			var chain []int
			for j := i; j >= 0 && !taken[j] && follows[i] == inRing; j = next[j] {
				chain, taken[j] = append(chain, j), true
			}
			if chain != nil {
				chains = append(chains, chain)
			}
		}
	}
	return chains
}

// A shape is where a line stands. Points are complex numbers, so that dividing
// by a direction turns any line level: its successor is then below it, be it a
// row, a slanted row or a column.
type shape struct {
	box               image.Rectangle
	centre, direction complex128
	length, height    float64
}

func shapeOf(words []Word) shape {
	middle := func(r image.Rectangle) complex128 {
		return complex(float64(r.Min.X+r.Max.X)/2, float64(r.Min.Y+r.Max.Y)/2)
	}
	var s shape
	var thickest int
	for _, w := range words {
		s.box, thickest = s.box.Union(w.Box), max(thickest, min(w.Box.Dx(), w.Box.Dy()))
	}
	s.centre, s.direction, s.length, s.height = middle(s.box), 1, float64(s.box.Dx()), float64(s.box.Dy())
	run := middle(words[len(words)-1].Box) - middle(words[0].Box)
	across, down := math.Abs(real(run)), math.Abs(imag(run))
	switch {
	case min(across, down) > float64(thickest)/2:
		span := math.Hypot(across, down)
		s.direction, s.length = run/complex(span, 0), span+float64(thickest)
		s.height = float64(thickest) * span / (across + down)
	case s.height > 1.5*s.length && (len(words) > 1 || utf8.RuneCountInString(words[0].Text) > 1):
		s.direction, s.length, s.height = complex(0, math.Copysign(1, imag(run))), s.height, s.length
	case real(run) < -s.height/2:
		s.direction = -1
	}
	return s
}

// lone reports whether s is one character, which shows no direction.
func (s shape) lone() bool { return s.length < 1.5*s.height }

func (s shape) resembles(b shape) bool {
	return max(s.height, b.height) <= 1.7*min(s.height, b.height) && (b.lone() || real(b.direction/s.direction) > 0.9)
}

// offset returns how far b's centre is ahead of s's, and how far below.
func (s shape) offset(b shape) (ahead, below float64) {
	d := (b.centre - s.centre) / s.direction
	return real(d), imag(d)
}

func (s shape) gapBeside(b shape) (float64, bool) {
	ahead, below := s.offset(b)
	gap := ahead - (s.length+b.length)/2
	return gap, math.Abs(below) < 0.35*s.height && gap > -s.height/2 && gap < 1.2*s.height
}

// gapBelow wants b close under s, and starting with it or centred on it.
func (s shape) gapBelow(b shape) (float64, bool) {
	ahead, below := s.offset(b)
	height := (s.height + b.height) / 2
	indent := ahead + (s.length-b.length)/2
	aligned := math.Abs(ahead) < 1.5*height || indent < 1.5*height && indent > -3*height
	return below - height, aligned && below > 0.6*height && below < 2.5*height
}

// jointTo tells a paragraph from a list: a line that wrapped is some characters
// long, and about as long as those around it.
func (s shape) jointTo(next, previous shape) joint {
	if s.length >= 4.5*s.height && s.length >= max(next.length, previous.length)-2.5*s.height {
		return wrapped
	}
	return stacked
}
