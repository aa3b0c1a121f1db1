package picture

import (
	"bytes"
	"encoding/binary"
	"image/draw"
	"slices"
)

// splitWebP follows the WebP container specification.
func splitWebP(data []byte) ([]patch, error) {
	size := uint64(binary.LittleEndian.Uint32(data[4:]))
	if size < 4 || size > uint64(len(data)-8) {
		return nil, errCut
	}
	var patches []patch
	var still bool
	for rest := data[12 : 8+size]; len(rest) >= 8; {
		length := uint64(binary.LittleEndian.Uint32(rest[4:]))
		if length > uint64(len(rest)-8) {
			return nil, errCut
		}
		switch body := rest[8:][:length]; string(rest[:4]) {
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
		rest = skip(rest, 8+length+length%2)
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
	start := slices.Concat([]byte("WEBPVP8X"), []byte{10, 0, 0, 0, flags, 0, 0, 0}, header[6:12])
	p.file = [][]byte{binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(start)+len(chunks))), start, chunks}
	return p
}
