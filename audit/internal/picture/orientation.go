package picture

// imaging finds an orientation only in a JPEG whose first APP1 segment is the
// Exif one. Viewers also find it behind XMP, and in PNG and WebP.

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/disintegration/imaging"

	"github.com/moderation/moderation/internal/exif"
)

// uprightTurns undo the Exif orientations other than 1, which is upright.
var uprightTurns = map[uint16]func(image.Image) *image.NRGBA{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose,
	6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

func jpegExif(data []byte) []byte {
	const marker, app1, startOfScan = 0xFF, 0xE1, 0xDA
	for rest := skip(data, 2); len(rest) >= 4 && rest[1] != startOfScan; {
		if rest[0] != marker || rest[1] == marker { // padding
			rest = rest[1:]
			continue
		}
		if rest[1] == app1 && bytes.HasPrefix(rest[4:], []byte(exif.Prefix)) {
			return rest[4:]
		}
		rest = skip(rest, 2+uint64(binary.BigEndian.Uint16(rest[2:])))
	}
	return nil
}

func pngExif(data []byte) []byte {
	for rest := skip(data, 8); len(rest) >= 8; rest = skip(rest, 12+uint64(binary.BigEndian.Uint32(rest))) {
		if string(rest[4:8]) == "eXIf" {
			return rest[8:]
		}
	}
	return nil
}

func webPExif(data []byte) []byte {
	for rest := skip(data, 12); len(rest) >= 8; {
		if string(rest[:4]) == "EXIF" {
			return rest[8:]
		}
		length := uint64(binary.LittleEndian.Uint32(rest[4:]))
		rest = skip(rest, 8+length+length%2)
	}
	return nil
}

// skip returns what follows the first n bytes, if anything does.
func skip(data []byte, n uint64) []byte { return data[min(n, uint64(len(data))):] }
