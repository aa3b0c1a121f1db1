package picture

import (
	"encoding/binary"
	"image/draw"
	"slices"

	"github.com/moderation/moderation/internal/chunk"
)

// splitPNG follows the third edition of the PNG specification. The default
// picture is always a patch, since viewers without animation show it.
func splitPNG(data []byte) ([]patch, error) {
	const signatureLength, headerLength, controlLength = 8, 13, 26
	number := func(b []byte) int { return int(binary.BigEndian.Uint32(b) & (1<<31 - 1)) }
	type frame struct{ control, pixels []byte }
	var (
		header, palette []byte
		frames          []frame
		animated        bool
	)
	for c, err := range chunk.PNG(data) {
		if err != nil {
			return nil, errCut
		}
		switch kind, body := c.Name, c.Body; kind {
		case "IHDR":
			if header != nil || len(body) != headerLength {
				return nil, errBadFrame
			}
			header = body
		case "PLTE", "tRNS":
			palette = append(palette, c.Whole...)
		case "acTL":
			animated = true
		case "fcTL":
			if len(body) != controlLength || body[24] > byte(restore) {
				return nil, errBadFrame
			}
			if frames = append(frames, frame{control: body}); len(frames) > maxFrames {
				return nil, errTooManyFrames
			}
		case "IDAT", "fdAT":
			if !animated {
				return nil, nil
			}
			if header == nil || kind == "fdAT" && len(body) < 4 {
				return nil, errBadFrame
			}
			if kind == "fdAT" {
				body = body[4:] // a sequence number
			}
			if len(frames) == 0 { // a default picture that is no part of the animation
				control := make([]byte, controlLength)
				copy(control[4:], header[:8])
				control[24] = byte(erase)
				frames = append(frames, frame{control: control})
			}
			last := &frames[len(frames)-1]
			last.pixels = append(last.pixels, body...)
		}
	}
	if header == nil {
		return nil, errBadFrame
	}
	var patches []patch
	for _, f := range frames {
		c := f.control
		p := patch{
			area:  rectangle(number(c[12:]), number(c[16:]), number(c[4:]), number(c[8:])),
			op:    draw.Src,
			after: disposal(c[24]),
			file: [][]byte{
				data[:signatureLength], chunk.NewPNG("IHDR", slices.Concat(c[4:12], header[8:])),
				palette, chunk.NewPNG("IDAT", f.pixels), chunk.NewPNG("IEND", nil),
			},
		}
		if c[25] != 0 {
			p.op = draw.Over
		}
		patches = append(patches, p)
	}
	return patches, nil
}
