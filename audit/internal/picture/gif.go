package picture

import (
	"encoding/binary"
	"image/draw"
)

// splitGIF follows the GIF89a specification.
func splitGIF(data []byte) ([]patch, error) {
	const (
		extension, graphicControl = 0x21, 0xF9
		descriptor                = 0x2C
		trailer                   = 0x3B
	)
	start := 13 + colourTableLength(data[10])
	var patches []patch
	var control []byte
	for at := start; at < len(data); {
		block := data[at:]
		var length int
		switch {
		case block[0] == trailer:
			return patches, nil
		case block[0] == extension:
			if length = skipSubBlocks(block, 2); length >= 8 && block[1] == graphicControl {
				control = block[:length]
			}
		case block[0] == descriptor && len(block) > 10:
			length = skipSubBlocks(block, 10+colourTableLength(block[9])+1)
			field := func(i int) int { return int(binary.LittleEndian.Uint16(block[i:])) }
			p := patch{
				area: rectangle(field(1), field(3), field(5), field(7)),
				op:   draw.Over,
				file: [][]byte{data[:start], control, block[:length], {trailer}},
			}
			if control != nil {
				p.after = [8]disposal{2: erase, 3: restore, 4: restore}[control[3]>>2&7] // browsers read 4 as 3
			}
			if patches, control = append(patches, p), nil; len(patches) > maxFrames {
				return nil, errTooManyFrames
			}
		default:
			return nil, errBadFrame
		}
		if length == 0 {
			break
		}
		at += length
	}
	return nil, errCut
}

func colourTableLength(flags byte) int {
	if flags&0x80 == 0 {
		return 0
	}
	return 3 << (flags&7 + 1)
}

// skipSubBlocks returns where the sub-blocks that begin at block[at] end, or 0
// if they do not.
func skipSubBlocks(block []byte, at int) int {
	for ; at < len(block); at += 1 + int(block[at]) {
		if block[at] == 0 {
			return at + 1
		}
	}
	return 0
}
