package ppocr

import (
	"image"
	"math"
	"slices"
)

const (
	grain  = 32  // the sides of the detector's input are multiples of this
	tile   = 960 // the longest side that the detector is given
	margin = 64  // of a tile: context, for which the neighbouring tile answers

	// Detection costs by the pixel and needs fewer of them than recognition, so
	// a picture past usualPixels is searched at a smaller scale.
	usualPixels = 400_000
	nearlyFull  = 0.75 // from this scale up, a closer look would show little more
	leastScale  = 0.5

	// The detector loses letters of some hundred pixels, so a large picture is
	// searched again, this many times smaller, until it fits in a tile.
	zoomStep = 4
)

var detectorLevels = levels{mean: [3]float32{103.5, 116.3, 123.7}, spread: [3]float32{57.4, 57.1, 58.4}}

// A detector finds lines of text.
type detector struct {
	network Network
	input   canvas
	output  []float32
}

func (d *detector) find(picture *image.RGBA) ([]strip, error) {
	scale := firstScale(picture.Rect.Size())
	heat, err := d.heatMap(picture, scale)
	if err != nil {
		return nil, err
	}
	origin := vectorOf(picture.Rect.Min)
	found, faint := heat.strips(origin, 1/scale)
	if scale < nearlyFull {
		if found, err = d.lookCloser(picture, scale, found, faint); err != nil {
			return nil, err
		}
	}
	for min(heat.width, heat.height) > tile {
		scale /= zoomStep
		if heat, err = d.heatMap(picture, scale); err != nil {
			return nil, err
		}
		large, _ := heat.strips(origin, 1/scale)
		found = append(found, slices.DeleteFunc(large, func(s strip) bool { return min(s.width, s.height)*scale < grain })...)
	}
	return found, nil
}

func firstScale(size image.Point) float64 {
	short, long := float64(min(size.X, size.Y)), float64(max(size.X, size.Y))
	if long > 3*short && long > 3*tile { // a scrolling screenshot: its length says nothing about its print
		long = min(short, usualPixels/short)
	}
	return min(max(math.Sqrt(usualPixels/(short*long)), leastScale), 1)
}

// heatMap runs the detector on the scaled picture. Tiles are joined before
// lines are looked for, so a line that crosses a seam stays whole.
func (d *detector) heatMap(picture *image.RGBA, scale float64) (heatMap, error) {
	size := vectorOf(picture.Rect.Size()).times(scale)
	heat := heatMap{width: mapSide(size.x), height: mapSide(size.y)}
	heat.values = make([]uint8, heat.width*heat.height)
	whole := image.Rect(0, 0, heat.width, heat.height)
	step := image.Pt(tileStep(heat.width), tileStep(heat.height))
	for top := 0; top < heat.height; top += step.Y {
		for left := 0; left < heat.width; left += step.X {
			core := image.Rect(left, top, left+step.X, top+step.Y).Intersect(whole)
			seen := core.Inset(-margin).Intersect(whole)
			s := stripOf(seen)
			s = strip{s.centre.times(1 / scale).plus(vectorOf(picture.Rect.Min)), s.along, s.width / scale, s.height / scale}
			if isBlank(picture, s.bounds()) {
				continue
			}
			d.input.draw(seen.Size(), picture, s, detectorLevels)
			d.output = resize(d.output, seen.Dx()*seen.Dy())
			if err := d.network.Run(d.input.planes, seen.Size(), d.output, 1, 1, int64(seen.Dy()), int64(seen.Dx())); err != nil {
				return heat, err
			}
			for y := core.Min.Y; y < core.Max.Y; y++ {
				row := heat.values[y*heat.width+left:]
				for x, chance := range d.output[(y-seen.Min.Y)*seen.Dx()+left-seen.Min.X:][:core.Dx()] {
					row[x] = uint8(chance * math.MaxUint8)
				}
			}
		}
	}
	return heat, nil
}

// mapSide pads a side to the grain, but not for a sliver that is too thin to hold a line.
func mapSide(side float64) int { return roundUp(max(int(side)-thinnest, 1), grain) }

// tileStep divides a side evenly among the fewest tiles.
func tileStep(side int) int {
	if side <= tile {
		return side
	}
	const core = tile - 2*margin
	return roundUp(side/(roundUp(side, core)/core), grain)
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// isBlank reports whether an area is all of one colour.
func isBlank(picture *image.RGBA, area image.Rectangle) bool {
	area = area.Intersect(picture.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := picture.Pix[picture.PixOffset(area.Min.X, y):][:4*area.Dx()]
		if !slices.Equal(row[4:], row[:len(row)-4]) || picture.RGBAAt(area.Min.X, y) != picture.RGBAAt(area.Min.X, area.Min.Y) {
			return false
		}
	}
	return true
}
