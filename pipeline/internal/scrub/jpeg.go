package scrub

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/moderation/moderation/internal/exif"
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

// jpeg stops at the end of the first image: phones append further pictures
// and video, each with a location of its own.
func jpeg(data []byte) ([]byte, error) {
	out := append(make([]byte, 0, len(data)), 0xFF, 0xD8)
	var block []byte
	for rest := data[min(2, len(data)):]; ; {
		if rest = rest[nextMarker(rest):]; len(rest) >= 2 && rest[1] == endOfImage {
			out = append(out, rest[:2]...)
			if block = exif.OnlyOrientation(block); block != nil {
				header := binary.BigEndian.AppendUint16([]byte{0xFF, app1}, uint16(2+len(exif.Prefix)+len(block)))
				out = slices.Concat(out[:2], header, []byte(exif.Prefix), block, out[2:])
			}
			return out, nil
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
		case marker == app1 && block == nil && bytes.HasPrefix(payload, []byte(exif.Prefix)):
			block = payload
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
