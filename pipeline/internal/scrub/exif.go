package scrub

import (
	"bytes"
	"encoding/binary"
)

const (
	exifPrefix     = "Exif\x00\x00"
	orientationTag = 0x0112
)

// onlyOrientation returns a new EXIF block that says which way is up and
// nothing else, or nil if the picture is upright as it is.
func onlyOrientation(exif []byte) []byte {
	value := orientation(bytes.TrimPrefix(exif, []byte(exifPrefix)))
	if value < 2 || value > 8 {
		return nil
	}
	const (
		header   = "MM\x00\x2a\x00\x00\x00\x08"
		oneShort = "\x00\x01" + "\x01\x12\x00\x03\x00\x00\x00\x01" // a directory of one entry, with our tag
	)
	return append([]byte(header+oneShort), 0, byte(value), 0, 0, 0, 0, 0, 0)
}

// orientation returns the EXIF orientation, or 0.
func orientation(tiff []byte) uint16 {
	if len(tiff) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := int64(order.Uint32(tiff[4:]))
	if directory+2 > int64(len(tiff)) {
		return 0
	}
	const entrySize = 12
	entries := tiff[directory+2:]
	for i := range min(int(order.Uint16(tiff[directory:])), len(entries)/entrySize) {
		if entry := entries[i*entrySize:]; order.Uint16(entry) == orientationTag {
			return order.Uint16(entry[8:])
		}
	}
	return 0
}
