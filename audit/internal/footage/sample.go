package footage

import (
	"image"
	"math/bits"
	"slices"
)

// A Sample is the video at one moment. Its methods work until the next is taken.
type Sample struct {
	Time    float64           // in seconds
	Areas   []image.Rectangle // worth reading for text; in most samples none
	Whole   bool              // the one area is the whole frame: there was a cut, or it is due
	Changed bool              // Whole, or something has just appeared
	picker  *picker
}

// End is when the next sample is taken.
func (s Sample) End() float64 { return seconds(s.picker.index + 1) }

// Picture returns a copy of the frame, shrunk if a side is longer than maxSide.
func (s Sample) Picture(maxSide int) image.Image {
	f := s.picker.frame
	return f.copy(f.Rect, (max(f.Rect.Dx(), f.Rect.Dy())-1)/maxSide+1)
}

// Crop returns a copy of one of the Areas, with its corner at 0, 0.
func (s Sample) Crop(area image.Rectangle) image.Image { return s.picker.frame.copy(area, 1) }

// Strokes are the edges of a caption. They tell when it goes, without OCR.
type Strokes struct {
	Since   float64 // when they appeared
	Arrived bool    // they did so just now, and abruptly

	places  []int
	edges   []cell
	settled bool // the edges of moving scenery have been taken out
}

// Strokes returns the strokes in a box, or nil if what is there is moving.
func (s Sample) Strokes(box image.Rectangle) *Strokes {
	p := s.picker
	k := &Strokes{places: p.under(box), settled: p.index > 0}
	var held, moving, arrived int
	for _, i := range k.places {
		a := p.activity[i]
		if held, moving = held+a.held, moving+a.moving; p.arrived[i] {
			arrived += a.held
		}
	}
	if k.Arrived = 2*arrived > held; !k.Arrived && held <= moving {
		return nil
	}
	// The start is that of the median edge: scenery in the box has its own.
	slices.SortFunc(k.places, func(a, b int) int { return p.since[b] - p.since[a] })
	k.edges = make([]cell, len(k.places))
	newer := 0
	for n, i := range k.places {
		if 2*newer < held {
			k.Since, newer = seconds(p.since[i]), newer+p.activity[i].held
		}
		for j := range k.edges[n] {
			k.edges[n][j] = strong(p.edges[0][i][j] & p.edges[1][i][j])
			if k.Arrived { // still scenery will outlast it
				k.edges[n][j] = p.gainedAt(i, j)
			}
		}
	}
	return k
}

// Shows reports whether most of the strokes are still there.
func (s Sample) Shows(k *Strokes) bool {
	var had, kept int
	for n, i := range k.places {
		had += k.edges[n].count()
		for j, now := range &s.picker.edges[0][i] {
			left := k.edges[n][j] & weak(now)
			if kept += bits.OnesCount64(left); !k.settled {
				k.edges[n][j] = left
			}
		}
	}
	if !k.settled {
		k.settled = true
		return 3*kept > had
	}
	return 5*kept > 3*had
}
