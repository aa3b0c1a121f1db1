package picture

// imaging finds an orientation only in a JPEG whose first APP1 segment is the
// Exif one. Viewers also find it behind XMP, and in PNG and WebP.

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/disintegration/imaging"
)

const exifPrefix = "Exif\x00\x00"

// uprightTurns undo the Exif orientations other than 1, which is upright.
var uprightTurns = map[uint16]func(image.Image) *image.NRGBA{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose,
	6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

// orientation returns the value of that tag in an Exif block, or 0.
func orientation(exif []byte) uint16 {
	const tag, entryLength = 0x0112, 12
	exif = bytes.TrimPrefix(exif, []byte(exifPrefix))
	if len(exif) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := skip(exif, uint64(order.Uint32(exif[4:])))
	if len(directory) < 2 {
		return 0
	}
	entries := directory[2:]
	for range min(int(order.Uint16(directory)), len(entries)/entryLength) {
		if order.Uint16(entries) == tag {
			return order.Uint16(entries[8:])
		}
		entries = entries[entryLength:]
	}
	return 0
}

func jpegExif(data []byte) []byte {
	const marker, app1, startOfScan = 0xFF, 0xE1, 0xDA
	for rest := skip(data, 2); len(rest) >= 4 && rest[1] != startOfScan; {
		if rest[0] != marker || rest[1] == marker { // padding
			rest = rest[1:]
			continue
		}
		if rest[1] == app1 && bytes.HasPrefix(rest[4:], []byte(exifPrefix)) {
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
