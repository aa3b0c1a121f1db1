package textline

import (
	"image"
	"math"

	"github.com/moderation/moderation/internal/grey"
)

// The heights of the text that is looked for at one size, in pixels.
const (
	leastHeight    = 6
	greatestHeight = 56
)

const cellSide = 8

// leastContrast is how many grey levels ink differs from the mean around it, at least.
const leastContrast = 10

// surroundings holds, for each cell of a plane, the mean and the standard
// deviation of the three by three cells around it.
type surroundings struct {
	columns         int
	mean, deviation []float32
}

// An inkTest says which pixels are ink (Niblack's method).
type inkTest struct {
	light      bool
	deviations float32 // from the mean
}

// The strict test frees white captions from busy pictures.
var inkTests = []inkTest{{false, 0.5}, {true, 0.5}, {true, 1.1}}

// limits returns the level in each cell below which a pixel is ink, once light ink is inverted.
func (s surroundings) limits(test inkTest) []byte {
	limits := make([]byte, len(s.mean))
	for i, mean := range s.mean {
		if test.light {
			mean = 255 - mean
		}
		limits[i] = byte(max(mean-max(leastContrast, min(test.deviations*s.deviation[i], 0.7*mean)), 0))
	}
	return limits
}

func newSurroundings(plane *image.Gray) surroundings {
	type moments struct{ count, sum, squares int32 }
	columns, rows := (plane.Rect.Dx()+cellSide-1)/cellSide, (plane.Rect.Dy()+cellSide-1)/cellSide
	cells := make([]moments, columns*rows)
	for y := range plane.Rect.Dy() {
		pixels := grey.Row(plane, y)
		for x := range columns {
			m := cells[y/cellSide*columns+x]
			for _, grey := range pixels[x*cellSide : min((x+1)*cellSide, len(pixels))] {
				m = moments{m.count + 1, m.sum + int32(grey), m.squares + int32(grey)*int32(grey)}
			}
			cells[y/cellSide*columns+x] = m
		}
	}
	s := surroundings{columns, make([]float32, len(cells)), make([]float32, len(cells))}
	for y := range rows {
		for x := range columns {
			var m moments
			for v := max(y-1, 0); v < min(y+2, rows); v++ {
				for _, c := range cells[v*columns+max(x-1, 0) : v*columns+min(x+2, columns)] {
					m = moments{m.count + c.count, m.sum + c.sum, m.squares + c.squares}
				}
			}
			mean := float64(m.sum) / float64(m.count)
			variance := max(float64(m.squares)/float64(m.count)-mean*mean, 0)
			s.mean[y*columns+x], s.deviation[y*columns+x] = float32(mean), float32(math.Sqrt(variance))
		}
	}
	return s
}

// A blob is a connected patch of ink: a character, part of one, or several that touch.
type blob struct {
	extent
	diagonal extent // in x+y and y-x
	area     int32
	ink      byte // its darkest level, inverted if it is light
}

type extent struct{ left, top, right, bottom int32 }

func (e extent) union(o extent) extent {
	return extent{min(e.left, o.left), min(e.top, o.top), max(e.right, o.right), max(e.bottom, o.bottom)}
}

func runBlob(left, right, y int32, ink byte) blob {
	return blob{extent{left, y, right, y + 1}, extent{left + y, y - right, right + y + 1, y - left + 1}, right - left, ink}
}

func (b *blob) width() int32  { return b.right - b.left }
func (b *blob) height() int32 { return b.bottom - b.top }

func (b *blob) centre() vector {
	return vector{float64(b.left+b.right) / 2, float64(b.top+b.bottom) / 2}
}

func (b *blob) absorb(o blob) {
	*b = blob{b.union(o.extent), b.diagonal.union(o.diagonal), b.area + o.area, min(b.ink, o.ink)}
}

func (b *blob) couldBeText() bool {
	short, long := min(b.width(), b.height()), max(b.width(), b.height())
	return b.area >= 4 && short <= greatestHeight && long <= max(20*short, greatestHeight)
}

// findBlobs labels runs of ink from top to bottom. It remembers only the blobs
// that reach the row above, so a long picture needs no tiles.
func findBlobs(plane *image.Gray, around surroundings, test inkTest) []blob {
	type run struct{ left, right, label int32 }
	type node struct {
		blob
		parent, renamed int32
	}
	var (
		found          []blob
		above, current []run
		open, next     []node
	)
	root := func(i int32) int32 {
		for open[i].parent != i {
			open[i].parent = open[open[i].parent].parent
			i = open[i].parent
		}
		return i
	}
	limits, flip := around.limits(test), byte(0)
	if test.light {
		flip = 0xFF
	}
	for y := range plane.Rect.Dy() + 1 {
		var pixels []byte // none below the last row, which ends every blob
		if y < plane.Rect.Dy() {
			pixels = grey.Row(plane, y)
		}
		limit, first := limits[min(y/cellSide*around.columns, len(limits)):], 0
		for x := 0; x < len(pixels); x++ {
			if pixels[x]^flip >= limit[uint(x)/cellSide] {
				continue
			}
			left, ink := int32(x), byte(0xFF)
			for ; x < len(pixels) && pixels[x]^flip < limit[uint(x)/cellSide]; x++ {
				ink = min(ink, pixels[x]^flip)
			}
			right, label := int32(x), int32(len(open))
			open = append(open, node{runBlob(left, right, int32(y), ink), label, -1})
			for first < len(above) && above[first].right < left {
				first++
			}
			for i := first; i < len(above) && above[i].left <= right; i++ {
				if other := root(above[i].label); other != label {
					open[label].absorb(open[other].blob)
					open[other].parent = label
				}
			}
			current = append(current, run{left, right, label})
		}
		for i := range current {
			n := &open[root(current[i].label)]
			if n.renamed < 0 {
				n.renamed = int32(len(next))
				next = append(next, node{n.blob, n.renamed, -1})
			}
			current[i].label = n.renamed
		}
		for i := range open {
			if n := &open[i]; n.parent == int32(i) && n.renamed < 0 && n.couldBeText() {
				found = append(found, n.blob)
			}
		}
		above, current, open, next = current, above[:0], next, open[:0]
	}
	return found
}
