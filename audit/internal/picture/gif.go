package picture

import (
	"encoding/binary"
	"image/draw"

	"github.com/moderation/moderation/internal/chunk"
)

// splitGIF follows the GIF89a specification.
func splitGIF(data []byte) ([]patch, error) {
	var patches []patch
	var head, control []byte
	for c, err := range chunk.GIF(data) {
		switch {
		case err != nil:
		case c.Name == chunk.Head:
			head = c.Whole
		case c.Name == chunk.GIFControl && len(c.Whole) >= 8:
			control = c.Whole
		case c.Name == chunk.GIFPicture:
			field := func(i int) int { return int(binary.LittleEndian.Uint16(c.Body[i:])) }
			p := patch{
				area: rectangle(field(0), field(2), field(4), field(6)),
				op:   draw.Over,
				file: [][]byte{head, control, c.Whole, []byte(chunk.GIFEnd)},
			}
			if control != nil {
				p.after = [8]disposal{2: erase, 3: restore, 4: restore}[control[3]>>2&7] // browsers read 4 as 3
			}
			if patches, control = append(patches, p), nil; len(patches) > maxFrames {
				return nil, errTooManyFrames
			}
		case c.Name == chunk.GIFEnd:
			return patches, nil
		}
	}
	return nil, errCut
}
