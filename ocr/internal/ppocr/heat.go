package ppocr

import "image"

const (
	warm     = 255 * 3 / 10 // a pixel from this value up belongs to a patch
	hot      = 255 * 6 / 10 // and a patch from this mean up is text
	thinnest = 2            // a patch of fewer pixels across is noise

	// The detector is trained to mark a line's outline moved inwards by a
	// multiple of its area over its perimeter. This multiple moves it back.
	growth = 1.8
)

// A heatMap holds for each pixel the chance, out of 255, that it is in the core of a line.
type heatMap struct {
	values        []uint8
	width, height int
}

// strips returns the lines, and the patches too faint or thin to count, in a
// picture that starts at origin and is zoom times larger. It wipes the map.
func (h heatMap) strips(origin vector, zoom float64) (lines, faint []strip) {
	for i, value := range h.values {
		if value < warm {
			continue
		}
		outline, mean := h.takePatch(image.Pt(i%h.width, i/h.width))
		s := enclose(outline)
		list := &lines
		if mean < hot || min(s.width, s.height) < thinnest {
			list = &faint
		}
		border := growth * s.width * s.height / (s.width + s.height)
		*list = append(*list, strip{origin.plus(s.centre.times(zoom)), s.along, (s.width + border) * zoom, (s.height + border) * zoom})
	}
	return lines, faint
}

// takePatch wipes the warm pixels connected to seed, run by run, and returns
// the corners of the runs and their mean value.
func (h heatMap) takePatch(seed image.Point) (outline []vector, mean int) {
	var sum, count int
	for seeds := []image.Point{seed}; len(seeds) > 0; {
		p := seeds[len(seeds)-1]
		seeds = seeds[:len(seeds)-1]
		row := h.row(p.Y)
		if row[p.X] < warm {
			continue
		}
		left := p.X
		for left > 0 && row[left-1] >= warm {
			left--
		}
		right := left
		for ; right < h.width && row[right] >= warm; right++ {
			sum += int(row[right])
			row[right] = 0
		}
		count += right - left
		l, r, y := float64(left), float64(right), float64(p.Y)
		outline = append(outline, vector{l, y}, vector{r, y}, vector{l, y + 1}, vector{r, y + 1})
		for _, y := range [...]int{p.Y - 1, p.Y + 1} {
			if y < 0 || y == h.height {
				continue
			}
			for x, next := left, h.row(y); x < right; x++ {
				if next[x] >= warm && (x == left || next[x-1] < warm) {
					seeds = append(seeds, image.Pt(x, y))
				}
			}
		}
	}
	return outline, sum / count
}

func (h heatMap) row(y int) []uint8 { return h.values[y*h.width:][:h.width] }
