package ppocr

import (
	"image"
	"math"
	"slices"
)

const rowPitch = 32 // the width of a character that the proofreader is given

// paintRow paints a line for the proofreader. It stands the characters of a column in a row.
func (r *Reader) paintRow(picture *image.RGBA, line reading, cells []mark) *image.Gray {
	s, pitch := line.strip, line.pitch()
	scale := rowPitch / min(pitch*s.width, s.height)
	pieces := []strip{s}
	if s.along.y > math.Abs(s.along.x) {
		pieces = nil
		for _, cell := range cells {
			pieces = append(pieces, s.part(cell.at-pitch/2, cell.at+pitch/2).turned().reversed())
		}
	}
	size := image.Pt(min(int(pieces[0].width*scale)+1, mostCells*rowPitch), int(pieces[0].height*scale)+1)
	c, plane := &r.recogniser.input, size.X*size.Y
	ink := image.NewGray(image.Rect(0, 0, size.X*len(pieces), size.Y))
	for n, piece := range pieces {
		c.draw(size, picture, piece, levels{spread: [3]float32{1, 1, 1}})
		for i := range plane {
			ink.Pix[ink.PixOffset(n*size.X+i%size.X, i/size.X)] = uint8(0.11*c.planes[i] + 0.59*c.planes[plane+i] + 0.3*c.planes[2*plane+i])
		}
	}
	return onPaper(ink, image.Rect(-rowPitch/4, (size.Y-lineHeight)/2, ink.Rect.Dx()+rowPitch/4, (size.Y+lineHeight)/2))
}

// strokes counts the dark strokes that a line through a row crosses, on average.
// It spares the proofreader the birds and branches that the detector takes for text.
func strokes(row *image.Gray) int {
	const top, bottom, contrast = lineHeight / 3, lineHeight * 2 / 3, 80
	ink, crossed := int(row.Pix[0])-contrast, 0
	for i := top * row.Stride; i < bottom*row.Stride; i++ {
		if int(row.Pix[i]) < ink && int(row.Pix[i-1]) >= ink {
			crossed++
		}
	}
	return crossed / (bottom - top)
}

// onPaper returns an area in and around a row, dark on light.
func onPaper(row *image.Gray, area image.Rectangle) *image.Gray {
	var sum int
	for _, p := range row.Pix {
		sum += int(p)
	}
	// Most pixels are paper, so ink pulls the mean away from the median.
	paper, invert := slices.Sorted(slices.Values(row.Pix))[len(row.Pix)/2], uint8(0)
	if int(paper)*len(row.Pix) < sum {
		invert = math.MaxUint8
	}
	page := image.NewGray(area.Sub(area.Min))
	for i := range page.Pix {
		page.Pix[i] = paper ^ invert
		if p := area.Min.Add(image.Pt(i%area.Dx(), i/area.Dx())); p.In(row.Rect) {
			page.Pix[i] = row.GrayAt(p.X, p.Y).Y ^ invert
		}
	}
	return page
}
