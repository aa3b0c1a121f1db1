package qr

import (
	"cmp"
	"math"
	"slices"
)

// The modules along a side of a code are 21, 25 and so on.
const minSize, maxSize = 21, 177

// A candidate is three finders that may be those of one code.
type candidate struct {
	corner, right, below *finder // a mirrored code has the last two swapped, which the decoder undoes
	flaw                 float64

	// Set by measure.
	level   level
	sides   [2]side // towards right, and towards below
	certain bool    // it is a code, whether or not it can be decoded
}

// A side is the stretch from the corner finder to another.
type side struct {
	near, far float64 // the length of a module along it, at each end
	size      float64 // the code's, going by those lengths
	counted   int     // the code's size, going by the timing pattern; 0 without one
}

// candidates returns the likely triples of finders, the likeliest first.
func candidates(finders []*finder) []candidate {
	const maxPerCorner = 12
	byFlaw := func(a, b candidate) int { return cmp.Compare(a.flaw, b.flaw) }
	var all []candidate
	for _, corner := range finders {
		near := corner.neighbours(finders)
		first := len(all)
		for _, right := range near {
			for _, below := range near {
				u, v := right.centre.minus(corner.centre), below.centre.minus(corner.centre)
				lean, stretch := math.Abs(u.dot(v))/(u.length()*v.length()), math.Abs(math.Log(corner.modulesTo(right)/corner.modulesTo(below)))
				if u.cross(v) > 0 && lean < 0.6 && stretch < 0.6 {
					flaw := 10*(lean+stretch) + corner.flaw + right.flaw + below.flaw + math.Log(corner.modulesTo(right))*2
					all = append(all, candidate{corner: corner, right: right, below: below, flaw: flaw})
				}
			}
		}
		slices.SortFunc(all[first:], byFlaw)
		all = all[:min(len(all), first+maxPerCorner)]
	}
	slices.SortFunc(all, byFlaw)
	return all
}

func (f *finder) modulesTo(other *finder) float64 {
	return other.centre.minus(f.centre).length() * 2 / (f.module + other.module)
}

// neighbours returns the finders that most likely share a code with f.
func (f *finder) neighbours(finders []*finder) []*finder {
	const most = 16
	var near []*finder // the likeliest first
	var costs []float64
	for _, other := range finders {
		// Most are too far even at the largest module that is alike, and that is quick to tell.
		if d, reach := other.centre.minus(f.centre), 1.4*maxSize*1.5*f.module; d.dot(d) > reach*reach {
			continue
		}
		d := f.modulesTo(other)
		if other.inverted != f.inverted || !alike(other.module, f.module) || other.taken || d <= minSize/2 || d >= 1.4*maxSize {
			continue
		}
		// Chance patterns inside a large code are nearer than its finders, but more flawed.
		if cost := d * (0.2 + other.flaw); len(near) < most || cost < costs[most-1] {
			i, _ := slices.BinarySearch(costs, cost)
			kept := min(len(near), most-1)
			near, costs = slices.Insert(near[:kept], i, other), slices.Insert(costs[:kept], i, cost)
		}
	}
	return near
}

// measure looks at c's finders and sides, and reports whether it is worth decoding.
func (c *candidate) measure(p pyramid) bool {
	c.level = p.showing(min(c.corner.module, c.right.module, c.below.module))
	u, v := c.right.centre.minus(c.corner.centre), c.below.centre.minus(c.corner.centre)
	var width, height [3]point // of a module, at each finder
	var likeness []float64
	for i, f := range [...]*finder{c.corner, c.right, c.below} {
		width[i], height[i] = c.moduleAlong(f, u), c.moduleAlong(f, v)
		if !f.guessed {
			likeness = append(likeness, c.level.likeness(f.centre, width[i], height[i], f.inverted))
			inwards := [...]point{{1, 1}, {-1, 1}, {1, -1}}[i]
			if slices.Min(likeness) < 0.3 || !c.level.separated(f.centre, width[i].times(inwards.x), height[i]) ||
				!c.level.separated(f.centre, height[i].times(inwards.y), width[i]) {
				return false
			}
		}
	}
	// The timing patterns start and end on the finders' inner borders.
	a := c.measureSide(c.corner.centre.plus(height[0].times(3)), c.right.centre.plus(height[1].times(3)), width[0], width[1])
	b := c.measureSide(c.corner.centre.plus(width[0].times(3)), c.below.centre.plus(width[2].times(3)), height[0], height[2])
	c.sides = [2]side{a, b}
	c.certain = a.counted == b.counted && a.counted%4 == 1 && a.counted >= minSize && len(likeness) == 3 && slices.Min(likeness) > 0.8
	return math.Abs(a.size-b.size) < 0.3*a.size && a.size < 1.1*maxSize && c.convincing(likeness)
}

// convincing weighs the finders that were seen against the timing patterns. A
// page of Chinese has passable ones of both, so it asks more of a large code,
// which is costly to try.
func (c *candidate) convincing(likeness []float64) bool {
	a, b := c.sides[0], c.sides[1]
	worst, best := slices.Min(likeness), slices.Max(likeness)
	switch large := a.size > 60; {
	case a.counted > 0 && b.counted > 0:
		return best > 0.55 && (!large || worst > 0.55)
	case a.counted > 0 || b.counted > 0:
		return best > 0.55 && (!large || worst > 0.75)
	default:
		return len(likeness) == 3 && (worst > 0.85 || worst > 0.65 && !large && max(c.corner.flaw, c.right.flaw, c.below.flaw) < soundFlaw)
	}
}

// moduleAlong returns a step of one module at f.
func (c *candidate) moduleAlong(f *finder, direction point) point {
	direction = direction.times(1 / direction.length())
	if s, ok := f.cross(c.level, direction); ok {
		return direction.times(s.module)
	}
	return direction.times(f.module)
}

// measureSide measures the line on which a timing pattern should alternate.
func (c *candidate) measureSide(from, to, near, far point) side {
	s := side{near: near.length(), far: far.length()}
	s.size = to.minus(from).length()/math.Sqrt(s.near*s.far) + 7
	const perModule = 4 // samples
	n := int(perModule*(s.size-7)) + 1
	line := c.level.line(nil, from, to.minus(from).times(1/float64(n)), n)
	edges := appendEdges(nil, line, partOfRange(line, 6))
	regular := 0
	for i := range len(edges) - 2 {
		if period := edges[i+2].at - edges[i].at; period > 1.5*perModule && period < 2.6*perModule {
			regular++
		}
	}
	if float64(regular) > 0.7*(s.size-15) {
		s.counted = len(edges) + 13
	}
	return s
}

// sizes returns the sizes that c may have, the likeliest first.
func (c *candidate) sizes() []int {
	a, b := c.sides[0], c.sides[1]
	estimate := (a.size + b.size) / 2
	nearest := 4*int(math.Round((estimate-1)/4)) + 1
	next := int(math.Copysign(4, estimate-float64(nearest)))
	var sizes []int
	for _, size := range []int{a.counted, b.counted, nearest, nearest + next, nearest - next, nearest + 2*next, nearest - 2*next} {
		if math.Abs(float64(size)-estimate) < 2.5+0.15*estimate && size%4 == 1 && size >= minSize && size <= maxSize && !slices.Contains(sizes, size) {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// grids returns the ways in which c's modules may lie, the likeliest first.
func (c *candidate) grids() []*grid {
	var grids []*grid
	for _, size := range c.sizes() {
		flat := grid{level: c.level, size: size, inverted: c.corner.inverted, depth: point{1, 1},
			corner: c.corner.centre, right: c.right.centre, below: c.below.centre}
		// Along a line that recedes, lengths shrink with the square of the depth.
		tilted := flat
		tilted.depth = point{math.Sqrt(c.sides[0].near / c.sides[0].far), math.Sqrt(c.sides[1].near / c.sides[1].far)}
		if size > minSize {
			grids = append(grids, tilted.aligned())
		}
		grids = append(grids, &tilted, &flat)
	}
	return grids
}
