package ppocr

import "image"

// A canvas is a network's input: a blue, a green and a red plane.
type canvas struct {
	planes []float32
	size   image.Point
}

// levels say how a network wants its input: each of red, green and blue, from
// 0 to 255, less its mean and divided by its spread.
type levels struct{ mean, spread [3]float32 }

// draw fills the canvas with a strip of the picture, whose edge pixels go on for ever.
func (c *canvas) draw(size image.Point, picture *image.RGBA, s strip, l levels) {
	c.planes, c.size = resize(c.planes, 3*size.X*size.Y), size
	right := s.along.times(s.width / float64(size.X))
	down := s.along.clockwise().times(s.height / float64(size.Y))
	first := s.at(0, 0).plus(right.plus(down).times(0.5)).minus(vectorOf(picture.Rect.Min))

	// Interpolation would skip pixels of a strip that shrinks much: average a grid of them.
	const densest = 6
	var grid []vector
	if n := min(int(down.length()+0.25), densest); n > 1 {
		for i := range n * n {
			x, y := (float64(i%n)+0.5)/float64(n)-0.5, (float64(i/n)+0.5)/float64(n)-0.5
			grid = append(grid, right.times(x).plus(down.times(y)))
		}
	}
	plane := size.X * size.Y
	kr, kg, kb := 1/l.spread[0], 1/l.spread[1], 1/l.spread[2]
	for y := range size.Y {
		p := first.plus(down.times(float64(y)))
		for i := y * size.X; i < (y+1)*size.X; i++ {
			var r, g, b float32
			if grid == nil {
				r, g, b = interpolate(picture, p)
			} else {
				r, g, b = average(picture, p, grid)
			}
			c.planes[i], c.planes[plane+i], c.planes[2*plane+i] = (b-l.mean[2])*kb, (g-l.mean[1])*kg, (r-l.mean[0])*kr
			p = p.plus(right)
		}
	}
}

func interpolate(picture *image.RGBA, p vector) (r, g, b float32) {
	const one = 256 // positions are in fixed point
	lastX, lastY := picture.Rect.Dx()-1, picture.Rect.Dy()-1
	x, y := min(max(int(p.x*one)-one/2, 0), lastX*one), min(max(int(p.y*one)-one/2, 0), lastY*one)
	fx, fy := uint64(x)%one, uint64(y)%one
	x, y = x/one, y/one
	if fx|fy == 0 {
		return channels(pixel(picture, x, y), 1)
	}
	row := func(y int) uint64 {
		return (pixel(picture, x, y)*(one-fx) + pixel(picture, min(x+1, lastX), y)*fx) / one & (0xff<<40 | 0xff<<20 | 0xff)
	}
	return channels(row(y)*(one-fy)+row(min(y+1, lastY))*fy, 1.0/one)
}

func average(picture *image.RGBA, p vector, grid []vector) (r, g, b float32) {
	lastX, lastY := picture.Rect.Dx()-1, picture.Rect.Dy()-1
	var sum uint64
	for _, offset := range grid {
		sum += pixel(picture, min(max(int(p.x+offset.x), 0), lastX), min(max(int(p.y+offset.y), 0), lastY))
	}
	return channels(sum, 1/float32(len(grid)))
}

// pixel gives each channel 20 bits, so that one sum or product serves all three.
func pixel(picture *image.RGBA, x, y int) uint64 {
	p := picture.Pix[y*picture.Stride+4*x:][:3]
	return uint64(p[0])<<40 | uint64(p[1])<<20 | uint64(p[2])
}

func channels(sum uint64, scale float32) (r, g, b float32) {
	const mask = 1<<20 - 1
	return float32(sum>>40&mask) * scale, float32(sum>>20&mask) * scale, float32(sum&mask) * scale
}
