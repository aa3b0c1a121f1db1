package footage

// OCR costs far more than decoding, so little of a video is read.
//
// A caption arrives: edges that were absent are there, and still there one
// sample later. Moving scenery makes such edges too, by chance or by moving
// slowly. But steady motion looks the same run backwards, so it loses as many
// edges that had held as it gains. Where gains far outnumber losses, something
// has arrived, and only that area is read.
//
// Scrolling text never holds still. It is a band of dense moving edges, and such
// bands are read once a second. For whatever is too faint or too slow for either
// test, the whole frame is read after a cut and every few seconds.

import (
	"image"
	"math/bits"
	"slices"
)

const (
	wholeEvery  = 4 * sampleRate
	scrollEvery = sampleRate
	fadeSamples = 5

	// These count edges in a cell, where a caption has from 30 to 150.
	arrivalCell = 12
	arrivalArea = 120 // in adjacent cells together
	lineCell    = 24
	scrollCell  = 24

	cutLevels   = 16 // the least mean change at a cut
	noiseLevels = 10 // what compression may do to a pixel of a still picture
)

// activity counts a cell's edges by their recent past.
type activity struct {
	held   int // in this sample and the one before
	gained int // held, and absent before that
	faded  int // gained, but weak before that
	lost   int // held until the sample before, and absent now
	moving int // absent in the sample before
}

// A picker chooses what to read in the samples of one track.
type picker struct {
	frame *frame
	grid
	index     int                     // of the latest sample
	edges     [fadeSamples + 1][]cell // of the latest samples, newest first
	activity  []activity
	since     []int // the sample from which each cell has looked as it does
	arrived   []bool
	again     [fadeSamples][]image.Rectangle // areas to be read a second time, by sample
	shades    []byte                         // one pixel of each cell
	upheaval  int                            // how much they changed in the sample before
	lastWhole int
	wholePix  []byte
}

func newPicker(f *frame) *picker {
	p := &picker{frame: f, grid: gridOf(f.Rect), index: -1}
	n := p.columns * p.rows
	for i := range p.edges {
		p.edges[i] = make([]cell, n)
	}
	p.activity, p.since, p.arrived, p.shades = make([]activity, n), make([]int, n), make([]bool, n), make([]byte, n)
	return p
}

// look examines the frame as the next sample.
func (p *picker) look() Sample {
	p.index++
	oldest := p.edges[fadeSamples]
	copy(p.edges[1:], p.edges[:])
	p.edges[0] = oldest
	p.detect(p.edges[0], p.frame)
	if p.index == 0 {
		for _, earlier := range p.edges[1:] {
			copy(earlier, p.edges[0])
		}
	}
	p.measure()

	s := Sample{Time: seconds(p.index), Areas: p.arrivals(), picker: p}
	s.Changed = len(s.Areas) > 0
	if p.index%scrollEvery == 0 {
		s.Areas = append(s.Areas, p.scrolling()...)
	}
	s.Areas = p.inPixels(s.Areas)
	covered := 0
	for _, r := range s.Areas {
		covered += area(r)
	}
	if cut := p.cut(); cut || p.index == 0 || 2*covered > area(p.frame.Rect) || p.overdue() {
		s.Areas, s.Whole, s.Changed = []image.Rectangle{p.frame.Rect}, true, true
		p.lastWhole, p.wholePix = p.index, append(p.wholePix[:0], p.frame.pix...)
	} else if len(s.Areas) > 0 {
		p.wholePix = p.wholePix[:0] // what is found now must be seen to end, even if the old picture returns
	}
	return s
}

func (p *picker) measure() {
	for i := range p.activity {
		var a activity
		now, before, earlier, earliest := &p.edges[0][i], &p.edges[1][i], &p.edges[2][i], &p.edges[fadeSamples][i]
		for j := range now {
			if strong(now[j]|before[j]) == 0 {
				continue
			}
			a.held += bits.OnesCount64(strong(now[j] & before[j]))
			fresh := gained(now[j], before[j], earlier[j], earliest[j])
			a.gained += bits.OnesCount64(fresh)
			a.faded += bits.OnesCount64(fresh & weak(earlier[j]))
			a.lost += bits.OnesCount64(strong(earlier[j]&before[j]) &^ weak(now[j]))
			a.moving += bits.OnesCount64(strong(now[j]) &^ weak(before[j]))
		}
		p.activity[i] = a
		if 3*a.gained >= a.held {
			p.since[i] = max(p.index-1, 0)
		}
	}
}

// gained allows an edge a few samples of being weak, as it is while it fades in.
func gained(now, before, earlier, earliest uint64) uint64 {
	return strong(now&before) &^ (earlier | weak(earlier&earliest))
}

func (p *picker) gainedAt(i, j int) uint64 {
	return gained(p.edges[0][i][j], p.edges[1][i][j], p.edges[2][i][j], p.edges[fadeSamples][i][j])
}

func (p *picker) movingAt(i, j int) uint64 { return strong(p.edges[0][i][j]) &^ weak(p.edges[1][i][j]) }

// cut reports whether the scene changed a sample ago, and has calmed since.
func (p *picker) cut() bool {
	change := 0
	for i, was := range p.shades {
		p.shades[i] = p.frame.Y[p.frame.YOffset(i%p.columns*cellSize, i/p.columns*cellSize)]
		change += distance(was, p.shades[i])
	}
	before := p.upheaval
	p.upheaval = change
	return p.index > 1 && before > cutLevels*len(p.shades) && before > 2*change
}

// overdue reports whether it is time to read the whole frame, and it has changed.
func (p *picker) overdue() bool {
	if (p.index-p.lastWhole)%wholeEvery != 0 {
		return false
	}
	return !slices.EqualFunc(p.frame.pix, p.wholePix, func(a, b byte) bool { return distance(a, b) <= noiseLevels })
}

func distance(a, b byte) int { return int(max(a, b) - min(a, b)) }
