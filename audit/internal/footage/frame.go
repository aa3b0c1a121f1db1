package footage

import (
	"bufio"
	"fmt"
	"image"
	"io"
	"strings"
)

// A frame is one decoded picture, in 4:2:0 as ffmpeg sends it.
type frame struct {
	image.YCbCr
	pix    []byte // all three planes, and then slack so that whole cells can be read past the edges
	length int    // of the planes
	full   bool   // levels run from 0 to 255, not from 16 to 235 as in most video
}

// newFrame reads the header of a YUV4MPEG stream.
func newFrame(r *bufio.Reader) (*frame, error) {
	header, err := r.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var width, height int
	if _, err := fmt.Sscanf(header, "YUV4MPEG2 W%d H%d", &width, &height); err != nil {
		return nil, fmt.Errorf("reading frames from ffmpeg: %w", err)
	}
	luma, chroma := width*height, (width+1)/2*((height+1)/2)
	f := &frame{length: luma + 2*chroma, full: strings.Contains(header, "XCOLORRANGE=FULL")}
	f.pix = make([]byte, f.length+(width+cellSize)*2*cellSize)
	f.YCbCr = image.YCbCr{
		Y: f.pix, Cb: f.pix[luma:], Cr: f.pix[luma+chroma:], YStride: width, CStride: (width + 1) / 2,
		SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: image.Rect(0, 0, width, height),
	}
	return f, nil
}

// next overwrites f with the next frame, or returns io.EOF.
func (f *frame) next(r *bufio.Reader) error {
	if _, err := r.ReadSlice('\n'); err != nil {
		return err
	}
	_, err := io.ReadFull(r, f.pix[:f.length])
	return err
}

type levels [256]byte

func stretch(from, to, span int) *levels {
	var l levels
	for v := range l {
		l[v] = byte(min(max(to+(v-from)*255/span, 0), 255))
	}
	return &l
}

var sameLevels, lumaLevels, chromaLevels = stretch(0, 0, 255), stretch(16, 0, 219), stretch(128, 128, 224)

// copy returns an area, which begins at even coordinates, at 1/shrink of its
// size and in the full range of levels.
func (f *frame) copy(area image.Rectangle, shrink int) *image.YCbCr {
	luma, chroma := lumaLevels, chromaLevels
	if f.full {
		luma, chroma = sameLevels, sameLevels
	}
	size := area.Size().Add(image.Pt(shrink-1, shrink-1)).Div(shrink)
	to := image.NewYCbCr(image.Rectangle{Max: size}, f.SubsampleRatio)
	half := area.Size().Add(image.Pt(1, 1)).Div(2)
	y, c := f.YOffset(area.Min.X, area.Min.Y), f.COffset(area.Min.X, area.Min.Y)
	plane{f.Y[y:], f.YStride, area.Size()}.copy(to.Y, to.YStride, shrink, luma)
	plane{f.Cb[c:], f.CStride, half}.copy(to.Cb, to.CStride, shrink, chroma)
	plane{f.Cr[c:], f.CStride, half}.copy(to.Cr, to.CStride, shrink, chroma)
	return to
}

type plane struct {
	pix    []byte
	stride int
	size   image.Point
}

func (p plane) row(y int) []byte { return p.pix[min(y, p.size.Y-1)*p.stride:][:p.size.X] }

func (p plane) copy(to []byte, width, shrink int, l *levels) {
	for y := range len(to) / width {
		row, upper, lower := to[y*width:][:width], p.row(y*shrink), p.row(y*shrink+shrink/2)
		if shrink == 1 {
			for x, v := range upper {
				row[x] = l[v]
			}
			continue
		}
		for x := range row {
			left, right := x*shrink, min(x*shrink+shrink/2, p.size.X-1)
			row[x] = l[(int(upper[left])+int(upper[right])+int(lower[left])+int(lower[right]))/4]
		}
	}
}
