package ppocr

import (
	"image"
	"math"
)

const (
	lineHeight = 48  // of the recogniser's input
	stepWidth  = 8   // it names one character, or none, for this many pixels of width
	window     = 160 // the most steps that it is given
	overlap    = 24  // the steps that successive windows share

	legible = 0.5 // a line of less confidence is dropped
	sure    = 0.8 // a character of this much is believed
	certain = 0.9 // and a line of this much is not tried another way round
)

var recogniserLevels = levels{mean: [3]float32{127.5, 127.5, 127.5}, spread: [3]float32{127.5, 127.5, 127.5}}

// A recogniser reads lines of text.
type recogniser struct {
	network  Network
	alphabet alphabet
	input    canvas
	output   []float32
}

// readAnyWay reads a strip in the likeliest direction and, while in doubt, in
// the others. The recogniser knows columns of upright characters that are laid
// on their side, so those need nothing of their own.
func (r *recogniser) readAnyWay(picture *image.RGBA, s strip) (reading, error) {
	if s.height <= 1.3*s.width {
		return r.readEitherWay(picture, s)
	}
	column, err := r.readEitherWay(picture, s.turned())
	if err != nil || len(column.marks) > 1 {
		return column, err
	}
	upright, err := r.read(picture, s) // one narrow character, such as 日
	if upright.confidence() < legible {
		return column, err
	}
	return upright, err
}

func (r *recogniser) readEitherWay(picture *image.RGBA, s strip) (reading, error) {
	best, err := r.read(picture, s)
	if err != nil || best.confidence() >= certain {
		return best, err
	}
	s = s.reversed()
	if sample := 4 * s.height / s.width; sample < 0.5 { // a few characters show whether the rest is worth reading
		start, err := r.read(picture, s.part(0, sample))
		if err != nil || start.confidence() <= best.confidence() {
			return best, err
		}
	}
	other, err := r.read(picture, s)
	if other.confidence() >= sure && other.weight() > best.weight() {
		best = other
	}
	return best, err
}

// read reads a strip of any length, a window at a time.
func (r *recogniser) read(picture *image.RGBA, s strip) (reading, error) {
	total := max(int(math.Round(s.width/s.height*lineHeight/stepWidth)), 2)
	steps := make([]guess, 0, total)
	for from := 0; len(steps) < total; from += window - overlap {
		n := min(window, total-from)
		part := s.part(float64(from)/float64(total), float64(from+n)/float64(total))
		r.input.draw(image.Pt(n*stepWidth, lineHeight), picture, part, recogniserLevels)
		classes := len(r.alphabet.characters)
		r.output = resize(r.output, n*classes)
		if err := r.network.Run(r.input.planes, r.input.size, r.output, 1, int64(n), int64(classes)); err != nil {
			return reading{}, err
		}
		next := make([]guess, n)
		for i := range next {
			next[i] = r.alphabet.choose(r.output[i*classes:][:classes])
		}
		steps = splice(steps, next, from)
	}
	return newReading(s, steps), nil
}

// splice continues steps with next, which starts at step from. Two windows may
// place a character a step apart, so it changes over where both see a gap, as
// far as it can from the edge of either.
func splice(steps, next []guess, from int) []guess {
	shared := len(steps) - from
	cut := shared / 2
	for i := range shared / 2 {
		at := shared/2 + (i+1)/2*(1-i%2*2) // outwards from the middle
		if steps[from+at].character == none && next[at].character == none {
			cut = at
			break
		}
	}
	return append(steps[:from+cut], next[cut:]...)
}
