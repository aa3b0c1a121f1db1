package textline

import (
	"cmp"
	"math"
	"slices"
)

// A row is a run of blobs from left to right.
type row struct {
	band
	spacing    float64 // the share of its length that lies between blobs
	regularity float64 // the share of the rest in which the blobs fill its height
}

const (
	widestGap = 1.3 // in heights
	inkRange  = 70  // in grey levels, between the blobs of a row
)

const (
	gridSide = 32
	mostEms  = 120 // a longer row is cut, to bound what one reading costs
)

// A rowFinder grows rows from blobs, which it looks up by place.
type rowFinder struct {
	blobs   []blob
	columns int
	grid    [][]int32
	visit   []int32 // by blob, one more than the seed that last took it
	used    []bool
	members []int32
}

// findRows grows a row from each blob, the highest first, that is not yet part of one.
func findRows(blobs []blob, least int) []row {
	f := rowFinder{blobs: blobs, visit: make([]int32, len(blobs)), used: make([]bool, len(blobs))}
	var seeds []int32
	var right, bottom int32
	for i := range blobs {
		b := &blobs[i]
		right, bottom = max(right, b.right), max(bottom, b.bottom)
		if b.height() >= int32(least) && b.height() <= greatestHeight {
			seeds = append(seeds, int32(i))
		}
	}
	f.columns = int(right)/gridSide + 1
	f.grid = make([][]int32, f.columns*(int(bottom)/gridSide+1))
	for i := range blobs {
		if b := &blobs[i]; b.height() <= greatestHeight {
			for x := b.left / gridSide; x <= b.right/gridSide; x++ {
				cell := int(b.top+b.bottom)/2/gridSide*f.columns + int(x)
				f.grid[cell] = append(f.grid[cell], int32(i))
			}
		}
	}
	slices.SortFunc(seeds, func(a, b int32) int { return cmp.Or(int(blobs[b].height()-blobs[a].height()), int(a-b)) })

	var rows []row
	for _, seed := range seeds {
		if f.used[seed] {
			continue
		}
		f.members, f.visit[seed] = append(f.members[:0], seed), seed+1
		var path trend
		path.add(blobs[seed].centre())
		f.grow(seed, &path, 1)
		f.grow(seed, &path, -1)
		if r, ok := f.measure(&path); ok {
			rows = append(rows, r)
			for _, i := range f.members {
				f.used[i] = f.used[i] || float64(blobs[i].height()) > 0.5*r.height
			}
		}
	}
	return rows
}

// grow takes the blobs to one side of the seed, following the row's slant.
func (f *rowFinder) grow(seed int32, path *trend, side float64) {
	first := &f.blobs[seed]
	height := float64(first.height())
	end := first.centre().x + side*float64(first.width())/2
	from := first.centre().x
	for math.Abs(end-first.centre().x) < mostEms/2*height {
		reach := end + side*widestGap*height
		left, right := min(from, reach), max(from, reach)
		slope := path.slope(height)
		middle := path.at(end, slope)
		taken := len(f.members)
		for y := max(int(middle-height)/gridSide, 0); y <= int(middle+height)/gridSide && y*f.columns < len(f.grid); y++ {
			for x := max(int(left)/gridSide, 0); x <= min(int(right)/gridSide, f.columns-1); x++ {
				for _, i := range f.grid[y*f.columns+x] {
					b := &f.blobs[i]
					if f.visit[i] == seed+1 || float64(b.right) < left || float64(b.left) > right {
						continue
					}
					c, h := b.centre(), float64(b.height())
					inkGap := int(b.ink) - int(first.ink)
					if h <= 1.3*height && math.Abs(c.y-path.at(c.x, slope)) <= 0.55*height-0.08*h && max(inkGap, -inkGap) <= inkRange {
						f.visit[i] = seed + 1
						f.members = append(f.members, i)
					}
				}
			}
		}
		from = end
		for _, i := range f.members[taken:] {
			b := &f.blobs[i]
			if float64(b.height()) >= 0.6*height {
				path.add(b.centre())
			}
			if float64(max(b.width(), b.height())) >= 0.4*height { // specks do not carry a row on
				end = side * max(side*end, side*b.centre().x+float64(b.width())/2)
			}
		}
		if end == from {
			return
		}
	}
}

// measure fits a band to the members, unless they are unlike text.
func (f *rowFinder) measure(path *trend) (row, bool) {
	seed := &f.blobs[f.members[0]]
	height := float64(seed.height())
	slope := path.slope(height)
	left, right := seed.left, seed.right
	top, bottom := math.Inf(1), math.Inf(-1) // from the path
	for _, i := range f.members {
		if b := &f.blobs[i]; float64(max(b.width(), b.height())) >= 0.3*height {
			left, right = min(left, b.left), max(right, b.right)
			c := b.centre()
			h := float64(b.height())
			offset, half := c.y-path.at(c.x, slope), max(h-0.7*math.Abs(slope)*float64(b.width()), h/2)/2
			top, bottom = min(top, offset-half), max(bottom, offset+half)
		}
	}
	if float64(right-left) < 1.6*(bottom-top) {
		return row{}, false
	}

	extents := make([]extent, right-left)
	for _, i := range f.members {
		b := &f.blobs[i]
		for x := max(b.left, left); x < min(b.right, right); x++ {
			if e := &extents[x-left]; e.bottom == 0 {
				*e = b.extent
			} else {
				*e = e.union(b.extent)
			}
		}
	}
	var inked, filled float64
	for _, e := range extents {
		if e.bottom > 0 {
			inked++
		}
		if float64(e.bottom-e.top) >= 0.48*(bottom-top) {
			filled++
		}
	}
	length, cosine := float64(right-left), 1/math.Hypot(1, slope)
	return row{
		band: band{
			start:     vector{float64(left), path.at(float64(left), slope) + (top+bottom)/2},
			direction: vector{cosine, slope * cosine},
			length:    length / cosine,
			height:    (bottom - top) * cosine,
		},
		spacing:    1 - inked/length,
		regularity: filled / inked,
	}, filled >= 0.4*length && filled >= 0.55*inked
}

// A trend is the least-squares line through the centres of a row's characters.
type trend struct{ n, x, y, xx, xy float64 }

func (t *trend) add(p vector) {
	*t = trend{t.n + 1, t.x + p.x, t.y + p.y, t.xx + p.x*p.x, t.xy + p.x*p.y}
}

// slope leans towards level while the row is only a few characters long.
func (t *trend) slope(height float64) float64 {
	return min(max((t.xy-t.x*t.y/t.n)/(t.xx-t.x*t.x/t.n+height*height/2), -0.6), 0.6)
}

func (t *trend) at(x, slope float64) float64 { return t.y/t.n + slope*(x-t.x/t.n) }
