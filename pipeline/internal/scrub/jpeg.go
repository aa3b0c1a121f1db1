package scrub

import (
	"bytes"
	"encoding/binary"
)

// JPEG markers.
const (
	firstRestart = 0xD0
	lastRestart  = 0xD7
	endOfImage   = 0xD9
	startOfScan  = 0xDA
	app0         = 0xE0
	app1         = 0xE1
	app2         = 0xE2
	app14        = 0xEE
)

const (
	exifPrefix     = "Exif\x00\x00"
	orientationTag = 0x0112
)

// jpeg stops at the end of the first image: phones append further pictures
// and video, each with a location of its own.
func jpeg(data []byte) ([]byte, error) {
	out := append(make([]byte, 0, len(data)), 0xFF, 0xD8)
	var exif []byte
	for rest := data[min(2, len(data)):]; ; {
		if rest = rest[nextMarker(rest):]; len(rest) >= 2 && rest[1] == endOfImage {
			out = append(out, rest[:2]...)
			return withOrientation(out, orientation(exif)), nil
		}
		if len(rest) < 4 {
			return nil, ErrBroken
		}
		marker, size := rest[1], int(binary.BigEndian.Uint16(rest[2:]))+2
		if size < 4 || size > len(rest) {
			return nil, ErrBroken
		}
		payload := rest[4:size]
		if marker == startOfScan {
			size += nextMarker(rest[size:])
		}
		switch {
		case marker == app1 && exif == nil && bytes.HasPrefix(payload, []byte(exifPrefix)):
			exif = payload[len(exifPrefix):]
		case marker < app0,
			marker == app0 && bytes.HasPrefix(payload, []byte("JFIF\x00")),
			marker == app2 && bytes.HasPrefix(payload, []byte("ICC_PROFILE\x00")),
			marker == app14 && bytes.HasPrefix(payload, []byte("Adobe")): // says how colours are coded
			out = append(out, rest[:size]...)
		}
		rest = rest[size:]
	}
}

// nextMarker returns the offset of the next segment, or len(data).
func nextMarker(data []byte) int {
	for at := 0; ; at++ {
		skip := bytes.IndexByte(data[at:], 0xFF)
		if at += skip; skip < 0 || at+1 == len(data) {
			return len(data)
		}
		if m := data[at+1]; m != 0 && m != 0xFF && (m < firstRestart || m > lastRestart) {
			return at
		}
	}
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

// withOrientation gives a JPEG an EXIF segment that holds nothing else.
func withOrientation(picture []byte, value uint16) []byte {
	if value < 2 || value > 8 {
		return picture
	}
	segment := "\xff\xe1\x00\x22" + exifPrefix + "MM\x00\x2a\x00\x00\x00\x08" + // the TIFF header
		"\x00\x01" + "\x01\x12\x00\x03\x00\x00\x00\x01" + // one entry: the orientation, one short
		string([]byte{0, byte(value), 0, 0}) + "\x00\x00\x00\x00" // no further directory
	return bytes.Join([][]byte{picture[:2], []byte(segment), picture[2:]}, nil)
}
