// Package exif reads which way is up. The audit and the removal of metadata
// share it, so that a picture is published the way it was read.
package exif

import (
	"bytes"
	"encoding/binary"

	"github.com/moderation/moderation/internal/chunk"
)

// Prefix begins an EXIF block in a JPEG.
const Prefix = "Exif\x00\x00"

// InJPEG returns a file's first EXIF block, or nil. imaging finds one only if
// it is the first APP1 segment; viewers also find it behind XMP.
func InJPEG(file []byte) []byte { return chunk.Find(chunk.JPEG(file), chunk.JPEGApp1, Prefix) }

// InPNG is [InJPEG] for a PNG.
func InPNG(file []byte) []byte { return chunk.Find(chunk.PNG(file), "eXIf", "") }

// InWebP is [InJPEG] for a WebP.
func InWebP(file []byte) []byte { return chunk.Find(chunk.WebP(file), "EXIF", "") }

// OnlyOrientation returns a new EXIF block that says which way is up and
// nothing else, or nil if the picture is upright as it is.
func OnlyOrientation(block []byte) []byte {
	value := Orientation(block)
	if value < 2 || value > 8 {
		return nil
	}
	const (
		header   = "MM\x00\x2a\x00\x00\x00\x08"
		oneShort = "\x00\x01" + "\x01\x12\x00\x03\x00\x00\x00\x01" // a directory of one entry, with our tag
	)
	return append([]byte(header+oneShort), 0, byte(value), 0, 0, 0, 0, 0, 0)
}

// Orientation returns the value of that tag in a block, with or without its prefix, or 0.
func Orientation(block []byte) uint16 {
	const orientationTag = 0x0112
	tiff := bytes.TrimPrefix(block, []byte(Prefix))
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
