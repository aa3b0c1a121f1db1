package textline

import (
	"image"
	"math"

	"github.com/moderation/moderation/internal/grey"
)

// The size of redrawn text, in pixels.
const (
	printHeight = 32
	printMargin = 7
)

// A Pose is a way in which the characters of a line may stand.
type Pose int

// The poses.
const (
	Forwards  Pose = iota // as the line runs; in a column, turned clockwise
	Backwards             // the other way round
	Stacked               // upright, one below the other
)

// An Inking is a way of telling ink from background.
type Inking int

// The inkings.
const (
	Levelled Inking = iota // stretches the contrast of each character by itself
	Isolated               // stretches it as a whole, and erases what reaches in from outside the line
	Core                   // also keeps only the strongest ink, against a busy background
	Enclosed               // takes the line's ink for an outline, and keeps what is inside
)

// A Strip is a line redrawn as level black print on white.
type Strip struct {
	*image.Gray
	band band
}

// Draw redraws the line.
func (l Line) Draw(pose Pose, inking Inking) Strip {
	b := l.band
	if pose == Backwards {
		b = b.reversed()
	}
	strip := l.sizes.sample(b, l.Light != (inking == Enclosed), printHeight, printMargin)
	switch t := measureTones(strip, printMargin); inking {
	case Levelled:
		level(strip, t)
	case Isolated:
		stretch(strip, t.ink-0.35*(t.paper-t.ink), t.paper-0.05*(t.paper-t.ink))
		eraseFromEdges(strip, 160)
	case Core:
		stretch(strip, t.darkest, t.darkest+0.6*(t.paper-t.darkest))
		eraseFromEdges(strip, 160)
	case Enclosed:
		eraseFromEdges(strip, byte(t.darkest+0.55*(t.paper-t.darkest)))
		stretch(strip, t.darkest, t.darkest+0.6*(t.paper-t.darkest))
	}
	blankMargin(strip, printMargin-2)
	if pose == Stacked {
		standUp(strip)
	}
	return Strip{strip, b}
}

// Locate returns the part of the picture, from its corner, that a box in the strip shows.
func (s Strip) Locate(box image.Rectangle) image.Rectangle {
	along := func(x int) float64 {
		return s.band.length * ramp(float64(x), float64(printMargin), float64(s.Rect.Dx()-printMargin))
	}
	return s.band.box(along(box.Min.X), along(box.Max.X))
}

// tones describes the two classes into which Otsu's method splits a strip's pixels.
type tones struct {
	ink, paper float64 // their means
	darkest    float64 // the level of the darkest twentieth
	cut        byte    // the lightest ink
	share      float64 // of ink
	separation float64 // the share of the variance that lies between them
}

func measureTones(strip *image.Gray, margin int) tones {
	var histogram [256]int32
	for y := margin; y < strip.Rect.Dy()-margin; y++ {
		for _, grey := range grey.Row(strip, y)[margin : strip.Rect.Dx()-margin] {
			histogram[grey]++
		}
	}
	var count, sum, squares float64
	for grey, n := range histogram {
		count, sum, squares = count+float64(n), sum+float64(grey)*float64(n), squares+float64(grey*grey)*float64(n)
	}
	var t tones
	var below, belowSum float64
	variance := squares/count - sum*sum/count/count
	for grey, n := range histogram {
		if n == 0 {
			continue
		}
		if below < count/20 {
			t.darkest = float64(grey)
		}
		if below, belowSum = below+float64(n), belowSum+float64(grey)*float64(n); below == count {
			break
		}
		ink, paper, share := belowSum/below, (sum-belowSum)/(count-below), below/count
		if separation := share * (1 - share) * (paper - ink) * (paper - ink) / variance; separation > t.separation {
			t = tones{ink, paper, t.darkest, byte(grey), share, separation}
		}
	}
	return t
}

// likeness says how much the line looks like print: two distinct tones, many
// strokes, and a clear margin above and below.
func (l Line) likeness() (score float64, stark bool) {
	const height, margin = 16, 3
	strip := l.sizes.sample(l.band, l.Light, height, margin)
	t := measureTones(strip, margin)
	var strokes float64
	var sides [2]float64
	width := strip.Rect.Dx()
	for side, y := range []int{1, height + 2*margin - 2} {
		for _, grey := range grey.Row(strip, y) {
			if grey <= t.cut {
				sides[side]++
			}
		}
	}
	for y := margin; y < margin+height; y++ {
		row := grey.Row(strip, y)
		for x := 1; x < width; x++ {
			if row[x] <= t.cut && row[x-1] > t.cut {
				strokes++
			}
		}
	}
	// Print often has a neighbour on one side.
	leaks := (0.75*min(sides[0], sides[1]) + 0.25*max(sides[0], sides[1])) / float64(width) / max(t.share, 0.01)
	strokes /= height * l.Ems()
	printed := ramp(t.paper-t.ink, 10, 70) * ramp(t.separation, 0.55, 0.75) * ramp(leaks, 0.8, 0.1) * ramp(strokes, 0.6, 1.4)
	// A caption has no clear margin, but more contrast than a picture's own detail.
	caption := 0.7 * ramp(t.paper-t.ink, 60, 130) * ramp(strokes, 1, 2)
	return max(printed*ramp(t.share, 0.8, 0.55), caption*ramp(t.share, 1, 0.6)), t.paper-t.ink > 60 && strokes > 1.2
}

// ramp goes from 0 to 1 as x goes from bad to good.
func ramp(x, bad, good float64) float64 { return min(max((x-bad)/(good-bad), 0), 1) }

// level stretches the contrast between tones that are measured once an em, so
// that the ink and the background may change along the line.
func level(strip *image.Gray, whole tones) {
	width := strip.Rect.Dx()
	local := make([]tones, width/printHeight+2)
	for i := range local {
		left := max(min(i*printHeight-printHeight*3/4, width-printHeight*3/2), 0)
		window := strip.SubImage(image.Rect(left, 0, left+printHeight*3/2, strip.Rect.Dy())).(*image.Gray)
		if local[i] = measureTones(window, printMargin/2); local[i].paper-local[i].ink < 0.3*(whole.paper-whole.ink) {
			local[i].ink, local[i].paper = local[i].darkest-(whole.paper-whole.ink), local[i].darkest // blank
		}
	}
	for x := range width {
		a, b, mix := local[x/printHeight], local[x/printHeight+1], float64(x%printHeight)/printHeight
		ink, paper := a.ink+mix*(b.ink-a.ink), a.paper+mix*(b.paper-a.paper)
		for i := x; i < len(strip.Pix); i += width {
			strip.Pix[i] = byte(255 * ramp(float64(strip.Pix[i]), ink-0.2*(paper-ink), paper+1))
		}
	}
}

// stretch makes one level black and another white.
func stretch(strip *image.Gray, black, white float64) {
	var levels [256]byte
	for i := range levels {
		levels[i] = byte(255 * ramp(float64(i), black, max(white, black+1)))
	}
	for i, grey := range strip.Pix {
		strip.Pix[i] = levels[grey]
	}
}

// eraseFromEdges whitens what is darker than a level and connected to the top or the bottom, and its fringe.
func eraseFromEdges(strip *image.Gray, level byte) {
	var pending []int
	erase := func(i int) {
		if i < 0 || i >= len(strip.Pix) {
			return
		}
		if strip.Pix[i] < level {
			pending = append(pending, i)
		}
		strip.Pix[i] = 0xFF
	}
	for x := range strip.Stride {
		erase(x)
		erase(len(strip.Pix) - 1 - x)
	}
	for len(pending) > 0 {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, step := range [...]int{-1, 1, -strip.Stride, strip.Stride} {
			erase(i + step)
		}
	}
}

func blankMargin(strip *image.Gray, margin int) {
	inner := strip.Rect.Inset(margin)
	for y := range strip.Rect.Dy() {
		row := grey.Row(strip, y)
		for x := range row {
			if !image.Pt(x, y).In(inner) {
				row[x] = 0xFF
			}
		}
	}
}

// standUp turns each character of a column, which lies on its side in the strip.
// Characters are about square, so each ends at the emptiest place near one
// height from its start.
func standUp(strip *image.Gray) {
	width, height := strip.Rect.Dx(), strip.Rect.Dy()
	ink := make([]int, width+2*height)
	for i, grey := range strip.Pix {
		ink[i%width] += max(160-int(grey), 0)
	}
	lying := &image.Gray{Pix: strip.Pix, Stride: width, Rect: strip.Rect}
	strip.Pix = make([]byte, len(lying.Pix))
	for i := range strip.Pix {
		strip.Pix[i] = 0xFF
	}
	for start := 0; start < width; {
		if ink[start] == 0 {
			start++
			continue
		}
		end, least := 0, math.MaxInt
		for x := start + printHeight*3/4; x <= start+printHeight*5/4; x++ {
			if cost := ink[x] + 8*max(x-start-printHeight, start+printHeight-x); cost < least {
				end, least = x, cost
			}
		}
		last := min(end, width)
		for ink[last-1] == 0 {
			last--
		}
		for x := start; x < last; x++ {
			for y := range height {
				u, v := start+printHeight+printMargin-1-y, (height-last+start)/2+x-start
				if u >= 0 && u < width {
					strip.Pix[v*width+u] = min(strip.Pix[v*width+u], lying.Pix[y*width+x])
				}
			}
		}
		start = end
	}
}

// Resembles reports whether two strips are so alike that they would be read alike.
func (s Strip) Resembles(other Strip) bool {
	if len(s.Pix) != len(other.Pix) {
		return false
	}
	difference := 0
	for i, grey := range s.Pix {
		difference += max(int(grey)-int(other.Pix[i]), int(other.Pix[i])-int(grey))
	}
	return difference < len(s.Pix)/2
}
