package ppocr

import (
	"image"
	"slices"
)

// Lines of small, close print run together or fade when a picture is scaled
// down. Where a scaled search shows signs of that, the detector looks again at
// full size.
const (
	smallPrint = 11 // a strip this thin, in pixels of the scaled picture, is near the detector's limit
	shortest   = 20 // and a patch shorter than this is seldom text
)

// lookCloser corrects the strips that were found at a scale. faint are the patches that did not count as text.
func (d *detector) lookCloser(picture *image.RGBA, scale float64, strips, faint []strip) ([]strip, error) {
	var areas []image.Rectangle
	for i, s := range slices.Concat(strips, faint) {
		if max(s.width, s.height)*scale < shortest || i < len(strips) && min(s.width, s.height)*scale > smallPrint {
			continue
		}
		reach := image.Pt(tile/3, margin) // for the rest of its line, and its neighbours
		if s.height > s.width {
			reach.X, reach.Y = reach.Y, reach.X
		}
		bounds := s.bounds()
		areas = addArea(areas, image.Rectangle{bounds.Min.Sub(reach), bounds.Max.Add(reach)})
	}
	for _, area := range areas {
		closer, err := d.findWhole(picture, area)
		if err != nil {
			return nil, err
		}
		strips = slices.DeleteFunc(strips, func(old strip) bool {
			return slices.ContainsFunc(closer, func(s strip) bool { return s.supersedes(old) })
		})
		strips = append(strips, closer...)
	}
	return strips, nil
}

// separate returns the lines of any doubtful strip that is really several.
func (d *detector) separate(picture *image.RGBA, doubtful []strip) (lines []strip, err error) {
	if firstScale(picture.Rect.Size()) >= nearlyFull {
		return nil, nil
	}
	for _, s := range doubtful {
		thickness, area := min(s.width, s.height), s.bounds().Inset(-grain/2)
		if thickness < 2*smallPrint || area.Dx()*area.Dy() > tile*tile {
			continue
		}
		parts, err := d.findWhole(picture, area)
		if err != nil {
			return nil, err
		}
		lines = append(lines, slices.DeleteFunc(parts, func(part strip) bool {
			return min(part.width, part.height) > 0.7*thickness || !s.contains(part.centre)
		})...)
	}
	return lines, nil
}

// findWhole returns the lines that lie wholly in an area, searched at full
// size. Part of a line could read as a word that is not there.
func (d *detector) findWhole(picture *image.RGBA, area image.Rectangle) ([]strip, error) {
	near := picture.SubImage(area).(*image.RGBA)
	heat, err := d.heatMap(near, 1)
	if err != nil {
		return nil, err
	}
	lines, _ := heat.strips(vectorOf(near.Rect.Min), 1)
	return slices.DeleteFunc(lines, func(s strip) bool { return !s.bounds().Intersect(picture.Rect).In(area.Inset(1)) }), nil
}

// supersedes reports whether s covers most of the middle line of old.
func (s strip) supersedes(old strip) bool {
	if old.height > old.width {
		old = old.turned()
	}
	return s.contains(old.at(0.15, 0.5)) && s.contains(old.at(0.85, 0.5))
}

// addArea keeps areas apart, by joining those that overlap.
func addArea(areas []image.Rectangle, area image.Rectangle) []image.Rectangle {
	for i := slices.IndexFunc(areas, area.Overlaps); i >= 0; i = slices.IndexFunc(areas, area.Overlaps) {
		area = area.Union(areas[i])
		areas = slices.Delete(areas, i, i+1)
	}
	return append(areas, area)
}
