package picture

import (
	"bytes"
	"image/draw"
	"slices"

	"github.com/moderation/moderation/internal/chunk"
)

// splitWebP follows the WebP container specification.
func splitWebP(data []byte) ([]patch, error) {
	var patches []patch
	var still bool
	for c, err := range chunk.WebP(data) {
		if err != nil {
			return nil, errCut
		}
		switch body := c.Body; c.Name {
		case "VP8 ", "VP8L":
			still = true
		case "ANMF":
			if len(body) < 16 {
				return nil, errBadFrame
			}
			if patches = append(patches, webPPatch(body[:16], body[16:])); len(patches) > maxFrames {
				return nil, errTooManyFrames
			}
		}
	}
	if still && len(patches) > 0 { // viewers would differ in which they show
		return nil, errBadFrame
	}
	return patches, nil
}

func webPPatch(header, chunks []byte) patch {
	field := func(i int) int { return int(header[i]) | int(header[i+1])<<8 | int(header[i+2])<<16 }
	p := patch{area: rectangle(2*field(0), 2*field(3), field(6)+1, field(9)+1), op: draw.Over}
	if header[15]&1 != 0 {
		p.after = erase
	}
	if header[15]&2 != 0 {
		p.op = draw.Src
	}
	var flags byte
	if bytes.HasPrefix(chunks, []byte("ALPH")) {
		flags = 1 << 4
	}
	// The decoder holds the frame to the size in this VP8X chunk.
	size := chunk.NewRIFF("VP8X", append([]byte{flags, 0, 0, 0}, header[6:12]...))
	p.file = [][]byte{chunk.NewRIFF("RIFF", slices.Concat([]byte("WEBP"), size, chunks))}
	return p
}
