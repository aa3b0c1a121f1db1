package textline

import (
	"image"
	"math"
	"slices"
)

// An axis is a direction in which rows are looked for. Rows may slant enough to
// cover the angles in between.
type axis int

const (
	across axis = iota
	down
	falling // down and to the right
	rising
)

// findRows turns the blobs of a plane so that the axis is level, and the rows
// that they make back into the pixels of the picture.
func (a axis) findRows(blobs []blob, plane *image.Gray, level int) []row {
	width, diagonal := int32(plane.Rect.Dx()), a >= falling
	turned := slices.Clone(blobs)
	for i := range turned {
		b := &turned[i]
		if diagonal {
			shrink := func(n int32) int32 { return int32(float64(n)/math.Sqrt2 + 0.5) }
			b.extent = extent{shrink(b.diagonal.left), shrink(b.diagonal.top + width), shrink(b.diagonal.right), shrink(b.diagonal.bottom + width)}
		}
		if a == down || a == rising {
			b.extent = extent{b.top, b.left, b.bottom, b.right}
		}
	}
	least := leastHeight
	if level > 0 || diagonal {
		least *= 2 // lower text is sharper one size up
	}
	rows := findRows(turned, least)
	if diagonal { // rare, and a short one is more often chance
		rows = slices.DeleteFunc(rows, func(r row) bool { return r.length < 3*r.height })
	}

	scale := float64(int(1) << level)
	for i := range rows {
		r := &rows[i]
		start := a.unturn(r.start)
		if diagonal {
			start = vector{start.x + float64(width)/2, start.y - float64(width)/2}
		}
		r.band = band{vector{start.x * scale, start.y * scale}, a.unturn(r.direction), r.length * scale, r.height * scale}
		if a == rising {
			r.band = r.reversed()
		}
	}
	return rows
}

func (a axis) unturn(v vector) vector {
	if a == down || a == rising {
		v = vector{v.y, v.x}
	}
	if a >= falling {
		v = vector{(v.x - v.y) / math.Sqrt2, (v.x + v.y) / math.Sqrt2}
	}
	return v
}
