package qr

import (
	"math"
	"slices"

	"github.com/moderation/moderation/internal/grey"
)

// soundFlaw is the flaw below which a finder is seldom a chance pattern.
const soundFlaw = 3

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
	// A finder's core is three modules high, so it meets one of these rows.
	const rowStep = 3
	var s scanner
	for _, l := range p {
		for y := 1; y < l.Rect.Dy() && len(s.found) <= p.maxFinders(); y += rowStep {
			s.scan(l, y)
		}
	}
	// But a small, slanted one may show on only one row. If a finder of its code
	// has been seen, the rows between are worth a look.
	const small, reach = 3.5, 40 // pixels, and modules
	wanted := make([]bool, p[0].Rect.Dy())
	for _, f := range s.found {
		if f.module < small && f.flaw < soundFlaw {
			for y := max(int(f.centre.y-reach*f.module), 0); y < min(int(f.centre.y+reach*f.module), len(wanted)); y++ {
				wanted[y] = y%rowStep != 1
			}
		}
	}
	for y := range wanted {
		if wanted[y] && len(s.found) <= p.maxFinders() {
			s.scan(p[0], y)
		}
	}
	return s.found
}

// maxFinders is several times what a page of small Chinese print has.
func (p pyramid) maxFinders() int { return min(4000+p[0].Rect.Dx()*p[0].Rect.Dy()/1000, 25_000) }

// A scanner collects the finders that rows pass through.
type scanner struct {
	found []*finder
	edges []edge
}

func (s *scanner) scan(l level, y int) {
	const minContrast = 12
	s.edges = appendEdges(s.edges[:0], grey.Row(l.Gray, y), minContrast)
	for i := range len(s.edges) - 3 {
		if seen, ok := sectionAt(s.edges, i); ok {
			centre := point{seen.centre, float64(y) + 0.5}.times(1 / l.scale)
			if f := (finder{centre: centre, module: seen.module / l.scale, inverted: seen.inverted}); f.confirm(l) {
				s.found = f.addTo(s.found)
			}
		}
	}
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

// separated reports whether a finder has its blank border on the side that step
// leads to. Without it, the character 口 would do for a finder.
func (l level) separated(centre, step, along point) bool {
	var ring, border float32
	for _, k := range [...]float64{-1, 0, 1} {
		p := centre.plus(along.times(k))
		core := l.at(p)
		ring, border = ring+l.at(p.plus(step.times(2)))-core, border+l.at(p.plus(step.times(4)))-core
	}
	return border/ring > 0.35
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
