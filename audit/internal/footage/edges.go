package footage

import (
	"encoding/binary"
	"image"
	"math/bits"
)

const (
	cellSize   = 16 // pixels each way
	weakEdge   = 24 // levels between neighbouring pixels
	strongEdge = 40
)

// A cell holds the edges in a square of a frame: a byte for each pixel of every
// second row, and for each sample of the two colour planes. A byte's low bits
// say whether the level strongly rises or falls to the right, and downwards.
// Its high bits say the same of weak edges, so that noise around one threshold
// is not taken for change.
type cell [32]uint64

const eachByte = 0x0101010101010101

func strong(edges uint64) uint64 { return edges & (0x0f * eachByte) }
func weak(edges uint64) uint64   { return strong(edges >> 4) }

func (c *cell) count() (n int) {
	for _, edges := range c {
		n += bits.OnesCount64(strong(edges))
	}
	return n
}

// A grid divides a frame into cells, row by row.
type grid struct{ columns, rows int }

func gridOf(frame image.Rectangle) grid {
	return grid{(frame.Dx() + cellSize - 1) / cellSize, (frame.Dy() + cellSize - 1) / cellSize}
}

func (g grid) bounds() image.Rectangle { return image.Rect(0, 0, g.columns, g.rows) }

// under returns the indices of the cells that a box of pixels touches.
func (g grid) under(box image.Rectangle) (cells []int) {
	for y := max(box.Min.Y/cellSize, 0); y < g.rows && y*cellSize < box.Max.Y; y++ {
		for x := max(box.Min.X/cellSize, 0); x < g.columns && x*cellSize < box.Max.X; x++ {
			cells = append(cells, y*g.columns+x)
		}
	}
	return cells
}

func (g grid) detect(cells []cell, f *frame) {
	gap := min(max(2, min(f.Rect.Dx(), f.Rect.Dy())/360), cellSize/2) // edges are softer in a larger frame
	for i := range cells {
		x, y, c := i%g.columns*cellSize, i/g.columns*cellSize, &cells[i]
		luma, chroma := y*f.YStride+x, y/2*f.CStride+x/2
		detectColumn(c[0:8], f.Y[luma:], 2*f.YStride, gap, gap*f.YStride)
		detectColumn(c[8:16], f.Y[luma+8:], 2*f.YStride, gap, gap*f.YStride)
		detectColumn(c[16:24], f.Cb[chroma:], f.CStride, 2, 2*f.CStride)
		detectColumn(c[24:32], f.Cr[chroma:], f.CStride, 2, 2*f.CStride)
	}
}

// detectColumn works on eight pixels at once. With levels cut to six bits, a
// difference plus a bias stays inside its byte, whose top bit is then the
// result of the comparison.
func detectColumn(edges []uint64, pix []byte, stride, right, below int) {
	const (
		top        = 0x80 * eachByte
		strongBias = top - strongEdge/4*eachByte
		weakBias   = top - weakEdge/4*eachByte
	)
	load := func(at int) uint64 { return binary.LittleEndian.Uint64(pix[at:at+8]) >> 2 & (0x3f * eachByte) }
	for row := range edges {
		at := row * stride
		here := load(at)
		across, down := load(at+right)-here, load(at+below)-here
		edges[row] = (strongBias+across)&top>>7 | (strongBias-across)&top>>6 | (strongBias+down)&top>>5 | (strongBias-down)&top>>4 |
			(weakBias+across)&top>>3 | (weakBias-across)&top>>2 | (weakBias+down)&top>>1 | (weakBias-down)&top
	}
}
