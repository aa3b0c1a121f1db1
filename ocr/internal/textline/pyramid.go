package textline

import (
	"image"

	"github.com/moderation/moderation/internal/grey"
)

// A pyramid is a picture, and the same halved again and again. All start at 0, 0.
type pyramid []*image.Gray

func newPyramid(picture *image.Gray) pyramid {
	p := pyramid{grey.Of(picture)}
	for last := p[0]; min(last.Rect.Dx(), last.Rect.Dy()) >= greatestHeight; last = p[len(p)-1] {
		p = append(p, grey.Halve(last))
	}
	return p
}

// sample draws a band level, with its text the given number of pixels high and
// a margin all round. Light ink is made dark.
func (p pyramid) sample(b band, light bool, height, margin int) *image.Gray {
	step := b.height / float64(height)
	level := 0
	for level+1 < len(p) && step >= 1.5*float64(int(1)<<level) {
		level++
	}
	const one = 1 << 16
	plane, scale := p[level], one/float64(int(1)<<level)
	lastX, lastY := (plane.Rect.Dx()-1)*one-1, (plane.Rect.Dy()-1)*one-1
	dx, dy := int(b.direction.x*step*scale), int(b.direction.y*step*scale)
	var flip byte
	if light {
		flip = 0xFF
	}
	strip := image.NewGray(image.Rect(0, 0, int(b.length/step)+2*margin, height+2*margin))
	for v := range strip.Rect.Dy() {
		from := b.at((0.5-float64(margin))*step, (float64(v-margin)+0.5)*step-b.height/2)
		x, y := int(from.x*scale)-one/2, int(from.y*scale)-one/2
		row := grey.Row(strip, v)
		for u := range row {
			cx, cy := min(max(x, 0), lastX), min(max(y, 0), lastY)
			i, fx, fy := cy>>16*plane.Stride+cx>>16, cx>>8&0xFF, cy>>8&0xFF
			upper := int(plane.Pix[i])*(256-fx) + int(plane.Pix[i+1])*fx
			lower := int(plane.Pix[i+plane.Stride])*(256-fx) + int(plane.Pix[i+plane.Stride+1])*fx
			row[u] = byte((upper*(256-fy)+lower*fy)>>16) ^ flip
			x, y = x+dx, y+dy
		}
	}
	return strip
}
