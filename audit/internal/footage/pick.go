package footage

// OCR costs far more than decoding, so most samples are not read. Text is a
// dense patch of strong edges that holds still, while a moving scene's edges do
// not. A sample is read when such a patch has come or gone since the last one
// read. Comparing patch by patch finds a small caption that a whole-frame
// difference would lose. Faint or moving text has no such edges, so a sample is
// also read every two seconds, unless nothing at all has changed.

import (
	"bytes"
	"image"
	"math/bits"
	"slices"
)

const (
	edgeContrast = 48 // grey levels between pixels two apart
	patchRows    = 16 // a patch is 64 pixels wide and 32 high
	patchEdges   = 60 // changed edges in one patch that may be text
	readEvery    = 2 * sampleRate
)

// A Frame is a picture worth reading. It stands for the video from Time until
// the next Frame.
type Frame struct {
	Picture *image.Gray
	Time    float64 // in seconds
	Edges   Edges
}

// Edges has a bit for each pixel of every second row, set at a strong edge.
type Edges struct {
	bits   []uint64
	stride int
}

func (e *Edges) detect(picture *image.Gray) {
	width, rows := picture.Rect.Dx(), picture.Rect.Dy()/2
	if e.bits == nil {
		e.stride = (width + 63) / 64
		e.bits = make([]uint64, e.stride*rows)
	}
	for y := range rows {
		row := picture.Pix[2*y*picture.Stride:][:width]
		for x := 0; x+2 < width; x += 64 {
			right := row[x+2 : min(x+66, width)]
			left := row[x:][:len(right)]
			var word uint64
			for i, r := range right {
				d := int(r) - int(left[i])
				word |= uint64(edgeContrast*edgeContrast-d*d) >> 63 << (i & 63)
			}
			e.bits[y*e.stride+x/64] = word
		}
	}
}

// Keep reports whether e still has most of the edges that earlier had in box.
func (e Edges) Keep(earlier Edges, box image.Rectangle) bool {
	box = box.Intersect(image.Rect(0, 0, 64*e.stride, 2*len(e.bits)/e.stride))
	var had, kept uint64
	for y := box.Min.Y / 2; y < box.Max.Y/2; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			i := y*e.stride + x/64
			had += earlier.bits[i] >> (x % 64) & 1
			kept += (earlier.bits[i] & e.bits[i]) >> (x % 64) & 1
		}
	}
	return 4*kept > 3*had
}

// A picker chooses among the samples of one track.
type picker struct {
	read              func(Frame)
	samples           int
	sample            *image.Gray // the latest
	current, previous Edges

	last       Frame // the last one read
	lastSample int
	lastStill  []uint64 // those of its edges that held still
}

func (p *picker) look(sample *image.Gray) {
	p.sample = sample
	p.current, p.previous = p.previous, p.current
	p.current.detect(sample)
	if p.samples == p.lastSample+1 { // text that was new when it was read holds still only now
		for i, now := range p.current.bits {
			p.lastStill[i] |= now & p.previous.bits[i]
		}
	}
	p.samples++
	switch {
	case p.samples == 1:
		p.previous.detect(sample)
		p.pick(0)
	case p.textChanged():
		p.pick(max(p.samples-2, p.lastSample+1)) // the change is one sample old
	case p.samples-p.lastSample > readEvery:
		p.pickIfDifferent()
	}
}

// finish reads the last sample, which a player leaves on the screen.
func (p *picker) finish() { p.pickIfDifferent() }

func (p *picker) pickIfDifferent() {
	if !bytes.Equal(p.sample.Pix, p.last.Picture.Pix) {
		p.pick(p.samples - 1)
	}
}

// pick reads the latest sample, as standing for the video from sample since.
func (p *picker) pick(since int) {
	picture := *p.sample
	picture.Pix = slices.Clone(picture.Pix)
	p.last = Frame{&picture, seconds(since), Edges{slices.Clone(p.current.bits), p.current.stride}}
	p.lastSample = p.samples - 1
	p.lastStill = p.lastStill[:0]
	for i, now := range p.current.bits {
		p.lastStill = append(p.lastStill, now&p.previous.bits[i])
	}
	p.read(p.last)
}

func (p *picker) textChanged() bool {
	stride, total := p.current.stride, len(p.current.bits)
	for top := 0; top < total; top += patchRows * stride {
		for column := range stride {
			var came, went int
			for i := top + column; i < min(top+patchRows*stride, total); i += stride {
				now, before := p.current.bits[i], p.previous.bits[i]
				came += bits.OnesCount64(now & before &^ p.last.Edges.bits[i])
				went += bits.OnesCount64(p.lastStill[i] &^ (now | before))
			}
			if came >= patchEdges || went >= patchEdges {
				return true
			}
		}
	}
	return false
}
