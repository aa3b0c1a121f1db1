package qr

import "slices"

// An edge is a step between light and dark along a line.
type edge struct {
	at   float32 // in samples; the first sample spans 0 to 1
	rise int32   // the change in brightness
}

// appendEdges appends the edges of a line, which rise and fall in turn.
// A step of less than minContrast is noise.
//
// An edge is halfway between a peak and the next trough. Unlike a threshold,
// that holds under uneven light, and where blur has left a thin stripe grey.
func appendEdges(edges []edge, line []byte, minContrast int) []edge {
	// Beside a strong edge, lesser steps are the ringing of compression.
	const ringing = 12 // samples
	var flip byte      // 0xFF while falling, so that one loop serves both ways
	from := 0
	for i := 0; i < len(line); flip = ^flip {
		peak, top := i, int(line[i]^flip)
		base := int(line[from] ^ flip)
		for i++; i < len(line); i++ {
			v := int(line[i] ^ flip)
			if v > top {
				peak, top = i, v
			} else if drop := top - v; drop >= minContrast && (6*drop >= top-base || i-peak > ringing) {
				break
			}
		}
		if top-base >= minContrast {
			edges = append(edges, crossing(line[:peak+1], flip, base, top))
		}
		from = peak
	}
	return edges
}

// partOfRange returns one of so many parts of the range of a line's shades.
func partOfRange(line []byte, parts int) int {
	return int(slices.Max(line)-slices.Min(line))/parts + 1
}

// crossing finds where a line that ends at top last rose through the middle.
func crossing(line []byte, flip byte, base, top int) edge {
	i := len(line) - 1
	for 2*int(line[i-1]^flip) > base+top {
		i--
	}
	before, after := int(line[i-1]^flip), int(line[i]^flip)
	e := edge{float32(i) - 0.5 + float32(base+top-2*before)/float32(2*(after-before)), int32(top - base)}
	if flip != 0 {
		e.rise = -e.rise
	}
	return e
}

// A section is a line's passage through a finder pattern: five stripes, whose
// widths are as 1:1:3:1:1 in any direction.
type section struct {
	centre, module float64 // in samples
	flaw           float64 // how far the stripes are from those widths, in modules
	inverted       bool    // light on dark
}

// sectionAt reports whether the four edges from e[i] on are the inner ones of a finder.
func sectionAt(e []edge, i int) (section, bool) {
	const tolerance = 0.6
	a, b, c, d := e[i].at, e[i+1].at, e[i+2].at, e[i+3].at
	// Distances between edges of one direction do not change when ink spreads.
	module := (c - a + d - b) / 8
	if core := c - b; core < 2*module || core > 3.7*module || module < 0.9 {
		return section{}, false
	}
	flaw := abs(c - a - (d - b))
	// One outer edge may be lost in the background, or at the picture's border.
	outer := [2]float32{2 * module, 2 * module}
	if i > 0 {
		outer[0] = abs(b - e[i-1].at - 2*module)
	}
	if i+4 < len(e) {
		outer[1] = abs(e[i+4].at - c - 2*module)
	}
	if i > 0 || i+4 < len(e) {
		flaw = max(flaw, min(outer[0], outer[1]))
	}
	if flaw > tolerance*module {
		return section{}, false
	}
	weakest, strongest := int32(255), int32(0)
	for _, inner := range e[i : i+4] {
		rise := max(inner.rise, -inner.rise)
		weakest, strongest = min(weakest, rise), max(strongest, rise)
	}
	flaw += min(max(outer[0], outer[1]), module)
	return section{float64(a+b+c+d) / 4, float64(module), float64(flaw / module), e[i].rise < 0}, 6*weakest > strongest
}

func abs(x float32) float32 { return max(x, -x) }
