// Package chunk takes picture files apart, without decoding them. The audit and
// the removal of metadata share it, so that both see the same parts.
//
// Each sequence stops where its picture does, or ends with [ErrBroken]. Phones
// append further pictures and video, which no viewer shows.
package chunk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"
	"slices"
)

// ErrBroken means that a file's structure cannot be followed to its end.
var ErrBroken = errors.New("the file is broken or cut short")

// A Chunk is a part of a file.
type Chunk struct {
	Name  string
	Whole []byte // as it is in the file
	Body  []byte // without its name, length and checksum
}

// Names that are not spelled out in a file.
const (
	Head = "" // the signature and whatever else is before the first chunk

	JPEGEnd   = "\xD9"
	JPEGScan  = "\xDA"
	JPEGApp0  = "\xE0" // this and the names above it are metadata
	JPEGApp1  = "\xE1"
	JPEGApp2  = "\xE2"
	JPEGApp14 = "\xEE"

	GIFPicture     = ","
	GIFEnd         = ";"
	GIFControl     = "!\xF9"
	GIFApplication = "!\xFF"
)

// A cutter returns the chunk that rest begins with, and what follows it.
type cutter func(rest []byte) (c Chunk, after []byte, ok bool)

// walk goes on to the chunk named last or, where that is optional, to the end of data.
func walk(data []byte, head int, cut cutter, last string, optional bool) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		if len(data) < head {
			yield(Chunk{}, ErrBroken)
			return
		}
		for c, rest := (Chunk{Head, data[:head], data[:head]}), data[head:]; yield(c, nil); {
			if c.Name == last && last != Head || optional && len(rest) == 0 {
				return
			}
			var ok bool
			if c, rest, ok = cut(rest); !ok {
				yield(Chunk{}, ErrBroken)
				return
			}
		}
	}
}

// PNG yields the chunks of a PNG, up to IEND.
func PNG(data []byte) iter.Seq2[Chunk, error] { return walk(data, 8, cutPNG, "IEND", false) }

func cutPNG(rest []byte) (c Chunk, after []byte, ok bool) {
	const frame = 12
	if len(rest) < frame || int64(binary.BigEndian.Uint32(rest)) > int64(len(rest)-frame) {
		return c, nil, false
	}
	size := frame + int(binary.BigEndian.Uint32(rest))
	return Chunk{string(rest[4:8]), rest[:size], rest[8 : size-4]}, rest[size:], true
}

// NewPNG writes a chunk of a PNG.
func NewPNG(name string, body []byte) []byte {
	whole := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(body))), []byte(name), body)
	return binary.BigEndian.AppendUint32(whole, crc32.ChecksumIEEE(whole[4:]))
}

// WebP yields the chunks of a WebP.
func WebP(data []byte) iter.Seq2[Chunk, error] {
	file, _, _ := cutRIFF(data)
	return walk(file.Whole[:min(len(file.Whole), 8+len(file.Body))], 12, cutRIFF, Head, true)
}

func cutRIFF(rest []byte) (c Chunk, after []byte, ok bool) {
	const frame = 8
	if len(rest) < frame || int64(binary.LittleEndian.Uint32(rest[4:])) > int64(len(rest)-frame) {
		return c, nil, false
	}
	size := frame + int(binary.LittleEndian.Uint32(rest[4:]))
	padded := min(size+size%2, len(rest))
	return Chunk{string(rest[:4]), rest[:padded], rest[frame:size]}, rest[padded:], true
}

// NewRIFF writes a chunk of a WebP, or the whole of one.
func NewRIFF(name string, body []byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint32([]byte(name), uint32(len(body))), body, make([]byte, len(body)%2))
}

// JPEG yields the segments of a JPEG, up to [JPEGEnd]. A scan's Whole has its coded pixels.
func JPEG(data []byte) iter.Seq2[Chunk, error] { return walk(data, 2, cutJPEG, JPEGEnd, false) }

func cutJPEG(rest []byte) (c Chunk, after []byte, ok bool) {
	if rest = rest[nextMarker(rest):]; len(rest) >= 2 && rest[1] == JPEGEnd[0] {
		return Chunk{Name: JPEGEnd, Whole: rest[:2]}, rest[2:], true
	}
	if len(rest) < 4 {
		return c, nil, false
	}
	size := 2 + int(binary.BigEndian.Uint16(rest[2:]))
	if size < 4 || size > len(rest) {
		return c, nil, false
	}
	if c = (Chunk{Name: string(rest[1:2]), Body: rest[4:size]}); c.Name == JPEGScan {
		size += nextMarker(rest[size:])
	}
	c.Whole = rest[:size]
	return c, rest[size:], true
}

// nextMarker returns the offset of the next segment, or len(data).
func nextMarker(data []byte) int {
	const firstRestart, lastRestart = 0xD0, 0xD7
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

// GIF yields the blocks of a GIF, up to [GIFEnd], which some files lack.
func GIF(data []byte) iter.Seq2[Chunk, error] {
	head := 13
	if len(data) >= head {
		head += paletteLength(data[10])
	}
	return walk(data, head, cutGIF, GIFEnd, true)
}

func cutGIF(rest []byte) (c Chunk, after []byte, ok bool) {
	const descriptor = 10
	name, size := 1, 2
	switch {
	case rest[0] == GIFEnd[0]:
		return Chunk{Name: GIFEnd, Whole: rest[:1]}, rest[1:], true
	case rest[0] == GIFPicture[0] && len(rest) > descriptor:
		size = descriptor + paletteLength(rest[descriptor-1]) + 1
	case rest[0] == '!':
		name = 2
	default:
		return c, nil, false
	}
	for size < len(rest) && rest[size] != 0 { // sub-blocks
		size += int(rest[size]) + 1
	}
	if size++; size > len(rest) {
		return c, nil, false
	}
	return Chunk{string(rest[:name]), rest[:size], rest[name:size]}, rest[size:], true
}

func paletteLength(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }

// Find returns the body of the first chunk that has this name and begins with prefix, or nil.
func Find(chunks iter.Seq2[Chunk, error], name, prefix string) []byte {
	for c, err := range chunks {
		if err == nil && c.Name == name && bytes.HasPrefix(c.Body, []byte(prefix)) {
			return c.Body
		}
	}
	return nil
}
