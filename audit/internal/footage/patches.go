package footage

import (
	"image"
	"slices"
)

// A patch is a group of neighbouring cells, and its bounds in cells.
type patch struct {
	image.Rectangle
	cells []int
}

// patches groups the chosen cells. Along a row it steps over a gap of one cell,
// such as a space.
func (g grid) patches(chosen func(cell int) bool) (all []patch) {
	taken := make([]bool, g.columns*g.rows)
	for first := range taken {
		if taken[first] || !chosen(first) {
			continue
		}
		taken[first] = true
		p := patch{cells: []int{first}}
		for next := 0; next < len(p.cells); next++ {
			x, y := p.cells[next]%g.columns, p.cells[next]/g.columns
			p.Rectangle = p.Union(image.Rect(x, y, x+1, y+1))
			near := image.Rect(x-2, y-1, x+3, y+2).Intersect(g.bounds())
			for y := near.Min.Y; y < near.Max.Y; y++ {
				for i := y*g.columns + near.Min.X; i < y*g.columns+near.Max.X; i++ {
					if !taken[i] && chosen(i) {
						taken[i], p.cells = true, append(p.cells, i)
					}
				}
			}
		}
		all = append(all, p)
	}
	return all
}

// inPixels gives areas of cells a margin, and joins those that then overlap.
func (p *picker) inPixels(areas []image.Rectangle) (joined []image.Rectangle) {
	for _, r := range areas {
		margin := image.Pt(min(r.Dy(), 3)*cellSize, cellSize) // room for a faint character at either end
		r = pixels(r)
		r = image.Rectangle{r.Min.Sub(margin), r.Max.Add(margin)}.Intersect(p.frame.Rect)
		for i := slices.IndexFunc(joined, r.Overlaps); i >= 0; i = slices.IndexFunc(joined, r.Overlaps) {
			r, joined = r.Union(joined[i]), slices.Delete(joined, i, i+1)
		}
		joined = append(joined, r)
	}
	return joined
}

func pixels(cells image.Rectangle) image.Rectangle {
	return image.Rectangle{cells.Min.Mul(cellSize), cells.Max.Mul(cellSize)}
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }
