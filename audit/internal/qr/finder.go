package qr

import (
	"math"
	"slices"

	"github.com/moderation/moderation/audit/internal/grey"
)

// A finder is the pattern of nested squares in three corners of a code.
type finder struct {
	centre   point
	module   float64 // in pixels
	flaw     float64
	inverted bool
	guessed  bool // from two others, rather than seen
	taken    bool // by a code that has been read
}

// finders returns the finders at all levels, and stops once they are too many.
func (p pyramid) finders() []*finder {
	// A finder's core is three modules high, so no readable one fits between these rows.
	const rowStep = 3
	const minContrast = 12
	var found []*finder
	var edges []edge
	for _, l := range p {
		for y := 1; y < l.Rect.Dy()-1 && len(found) <= maxFinders; y += rowStep {
			edges = appendEdges(edges[:0], grey.Row(l.Gray, y), minContrast)
			for i := range len(edges) - 3 {
				s, ok := sectionAt(edges, i)
				if !ok {
					continue
				}
				f := finder{centre: point{s.centre, float64(y) + 0.5}.times(1 / l.scale), module: s.module / l.scale, inverted: s.inverted}
				if f.confirm(l) {
					found = f.addTo(found)
				}
			}
		}
	}
	return found
}

// confirm crosses f in other directions, and centres it.
func (f *finder) confirm(l level) bool {
	const diagonal = math.Sqrt2 / 2
	narrowest, misses := math.Inf(1), 0
	for i, direction := range [...]point{{0, 1}, {1, 0}, {diagonal, diagonal}, {diagonal, -diagonal}} {
		s, ok := f.cross(l, direction)
		if !ok {
			if misses++; i < 2 || misses > 1 {
				return false
			}
			f.flaw += 2
			continue
		}
		if i < 2 {
			f.centre = f.centre.plus(direction.times(s.centre))
		}
		f.flaw += s.flaw
		narrowest = min(narrowest, s.module)
	}
	f.module = narrowest
	return true
}

// cross measures f along a direction, in pixels from its centre.
func (f *finder) cross(l level, direction point) (section, bool) {
	const samples, perModule = 48, 3
	var line [samples]byte
	var room [samples]edge
	step := f.module / perModule
	start := f.centre.minus(direction.times(step * (samples - 1) / 2))
	l.line(line[:0], start, direction.times(step), samples)
	edges := appendEdges(room[:0], line[:], partOfRange(line[samples/4:3*samples/4], 7))
	i := slices.IndexFunc(edges, func(e edge) bool { return e.at > samples/2 }) - 2
	if i < 0 || i+4 > len(edges) {
		return section{}, false
	}
	s, ok := sectionAt(edges, i)
	s.centre, s.module = (s.centre-samples/2)*step, s.module*step
	return s, ok && s.inverted == f.inverted && alike(s.module, f.module)
}

// likeness correlates the picture around centre with a finder whose modules are
// u wide and v high. It is 1 for a perfect one.
func (l level) likeness(centre, u, v point, inverted bool) float64 {
	var n, dark, sum, squares, darkSum float64
	for y := -3; y <= 3; y++ {
		for x := -3; x <= 3; x++ {
			if x*x+y*y > 10 || x*x+y*y == 8 { // designers round the corners
				continue
			}
			shade := float64(l.at(centre.plus(u.times(float64(x))).plus(v.times(float64(y)))))
			n, sum, squares = n+1, sum+shade, squares+shade*shade
			if max(x*x, y*y) != 4 {
				dark, darkSum = dark+1, darkSum+shade
			}
		}
	}
	r := (dark*sum - n*darkSum) / math.Sqrt((n*squares-sum*sum+1)*dark*(n-dark))
	if inverted {
		return -r
	}
	return r
}

// alike reports whether perspective can explain the difference between two sizes.
func alike(a, b float64) bool { return a < 2*b && b < 2*a }

// addTo adds f to found, which keeps the best sighting of each finder.
func (f finder) addTo(found []*finder) []*finder {
	for _, known := range slices.Backward(found) {
		if d := known.centre.minus(f.centre); d.dot(d) < 4*f.module*f.module && known.inverted == f.inverted && alike(known.module, f.module) {
			if f.flaw < known.flaw {
				*known = f
			}
			return found
		}
	}
	added := f
	return append(found, &added)
}
