package grey

import (
	"image"
	"slices"
)

// Contents returns the areas of g that may be a picture in their own right: all
// of it, and what is inside any plain margins, such as the bars of a video.
func Contents(g *image.Gray) []image.Rectangle {
	w, h := g.Rect.Dx(), g.Rect.Dy()
	top, bottom := margin(g.Pix, 0, g.Stride, h, 1, w), margin(g.Pix, (h-1)*g.Stride, -g.Stride, h, 1, w)
	left, right := margin(g.Pix, 0, 1, w, g.Stride, h), margin(g.Pix, w-1, -1, w, g.Stride, h)
	// A picture's own plain edge may merge with a margin. Bars are added in
	// equal pairs, and most often in only one direction.
	x, y := min(left, right), min(top, bottom)
	areas := []image.Rectangle{g.Rect}
	for _, cut := range [][4]int{{x, 0, x, 0}, {0, y, 0, y}, {x, y, x, y}, {left, top, right, bottom}} {
		area := image.Rectangle{image.Pt(cut[0], cut[1]), image.Pt(w-cut[2], h-cut[3])}
		if !area.Empty() && !slices.Contains(areas, area) {
			areas = append(areas, area)
		}
	}
	return areas
}

// margin counts the lines, from the one at pix[start], that have its first pixel's shade.
func margin(pix []byte, start, lineStep, lines, pixelStep, pixels int) int {
	const noise = 12 // of compression; a few pixels beside the picture have more
	shade := int(pix[start])
	for line := range lines {
		strays := 0
		for i := 0; i < pixels; i += 4 {
			if d := int(pix[start+line*lineStep+i*pixelStep]) - shade; d > noise || d < -noise {
				if strays++; strays > pixels/40 {
					return line
				}
			}
		}
	}
	return lines
}
