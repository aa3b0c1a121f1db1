package textline

import (
	"image"
	"iter"
)

// A Set holds lines by where they are. The zero value is empty.
type Set struct{ cells map[image.Point][]*Line }

func cellsUnder(l Line) iter.Seq[image.Point] {
	const side = 128
	box := l.box(0, l.length)
	return func(yield func(image.Point) bool) {
		for y := box.Min.Y / side; y <= box.Max.Y/side; y++ {
			for x := box.Min.X / side; x <= box.Max.X/side; x++ {
				if !yield(image.Pt(x, y)) {
					return
				}
			}
		}
	}
}

// Add puts a line in the set.
func (s *Set) Add(l Line) {
	if s.cells == nil {
		s.cells = map[image.Point][]*Line{}
	}
	for cell := range cellsUnder(l) {
		s.cells[cell] = append(s.cells[cell], &l)
	}
}

// near yields the lines that may overlap l, some more than once.
func (s *Set) near(l Line) iter.Seq[*Line] {
	return func(yield func(*Line) bool) {
		for cell := range cellsUnder(l) {
			for _, other := range s.cells[cell] {
				if !yield(other) {
					return
				}
			}
		}
	}
}

// Covers reports whether the set's lines account for l: it repeats them, is
// made of their strokes, or runs across them.
func (s *Set) Covers(l Line) bool {
	return s.share(l, func(*Line) bool { return true }) > 0.85 ||
		s.share(l, func(o *Line) bool { return o.crosses(l.band) && o.Ems() > 0.7*min(l.Ems(), 4) }) > 0.4
}

// share returns how much of l lies in those lines that count and are neither much lower nor vastly higher.
func (s *Set) share(l Line, counts func(*Line) bool) float64 {
	const samples = 16
	var inside [samples]bool
	count := 0
	for other := range s.near(l) {
		if other.height < 0.6*l.height || other.height > 8*l.height || !counts(other) {
			continue
		}
		for i := range inside {
			if !inside[i] && other.contains(l.at((float64(i)+0.5)*l.length/samples, 0)) {
				inside[i] = true
				count++
			}
		}
	}
	return float64(count) / samples
}
