package footage

import (
	"image"
	"math/bits"
)

// arrivals returns the areas, in cells, in which something has just appeared,
// and those due for a second reading.
func (p *picker) arrivals() (areas []image.Rectangle) {
	clear(p.arrived)
	areas, p.again[p.index%fadeSamples] = p.again[p.index%fadeSamples], nil
	surplus := func(i int) int { return p.activity[i].gained - 2*p.activity[i].lost }
	for _, patch := range p.patches(func(i int) bool { return surplus(i) >= arrivalCell }) {
		var gains, faded, moving int
		for _, i := range patch.cells {
			gains, faded = gains+p.activity[i].gained, faded+p.activity[i].faded
		}
		net := gains
		for _, i := range p.under(pixels(patch.Inset(-1))) {
			net, moving = net-2*p.activity[i].lost, moving+p.activity[i].moving
		}
		if net < arrivalArea || !p.runsBothWays(patch, p.gainedAt) {
			continue
		}
		for _, i := range patch.cells {
			p.arrived[i], p.since[i] = true, p.index-1
		}
		line := p.wholeLine(patch.Rectangle)
		areas = append(areas, line)
		switch {
		case 2*faded > gains: // once it is clear
			p.readAgain(line, fadeSamples)
		case 4*moving > gains && 2*net > gains: // against another background
			p.readAgain(line, 1)
		}
	}
	return areas
}

func (p *picker) readAgain(area image.Rectangle, after int) {
	due := &p.again[(p.index+after)%fadeSamples]
	*due = append(*due, area)
}

// runsBothWays reports whether some edges of a patch are both upright and
// level, as those of writing are and those of pillars and horizons are not.
func (p *picker) runsBothWays(patch patch, edges func(i, j int) uint64) bool {
	var upright, level int
	for _, i := range patch.cells {
		for j := range len(cell{}) {
			fresh := edges(i, j)
			upright += bits.OnesCount64(fresh & (0b0011 * eachByte))
			level += bits.OnesCount64(fresh & (0b1100 * eachByte))
		}
	}
	return 4*min(upright, level) >= max(upright, level)
}

// wholeLine widens an area over the still edges beside it, since what arrived
// may be only the last letters of a word.
func (p *picker) wholeLine(r image.Rectangle) image.Rectangle {
	inked := func(x int) bool {
		for y := r.Min.Y; y < r.Max.Y && x >= 0 && x < p.columns; y++ {
			if p.activity[y*p.columns+x].held >= lineCell {
				return true
			}
		}
		return false
	}
	for inked(r.Min.X-1) || inked(r.Min.X-2) {
		r.Min.X--
	}
	for inked(r.Max.X) || inked(r.Max.X+1) {
		r.Max.X++
	}
	return r
}

// scrolling returns the areas, in cells, that may hold a moving line of text.
func (p *picker) scrolling() (areas []image.Rectangle) {
	for _, patch := range p.patches(func(i int) bool { return p.activity[i].moving >= scrollCell }) {
		long, short := max(patch.Dx(), patch.Dy()), min(patch.Dx(), patch.Dy())
		if long >= 4 && 2*long >= 3*short && 2*len(patch.cells) >= area(patch.Rectangle) && p.runsBothWays(patch, p.movingAt) {
			areas = append(areas, patch.Rectangle)
		}
	}
	return areas
}
