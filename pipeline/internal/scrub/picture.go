package scrub

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/moderation/moderation/internal/exif"
)

var pictures = map[string]func([]byte) ([]byte, error){
	"image/jpeg": jpeg,
	"image/png":  png,
	"image/apng": png,
	"image/webp": webp,
	"image/gif":  gif,
	"image/bmp":  func(data []byte) ([]byte, error) { return data, nil }, // it has no metadata
}

var pngChunks = []string{"IHDR", "PLTE", "IDAT", "IEND", "tRNS", "gAMA", "cHRM", "sRGB", "iCCP", "cICP", "sBIT", "pHYs", "acTL", "fcTL", "fdAT"}

func png(data []byte) ([]byte, error) {
	const signature, frame = 8, 12 // a chunk's length, name and checksum
	if len(data) < signature {
		return nil, ErrBroken
	}
	out := append(make([]byte, 0, len(data)), data[:signature]...)
	for rest := data[signature:]; len(rest) >= frame; {
		size, name := int64(binary.BigEndian.Uint32(rest))+frame, string(rest[4:8])
		if size > int64(len(rest)) {
			break
		}
		if slices.Contains(pngChunks, name) {
			out = append(out, rest[:size]...)
		}
		if name == "eXIf" {
			if block := exif.OnlyOrientation(rest[8 : size-4]); block != nil {
				chunk := append([]byte(name), block...)
				out = append(binary.BigEndian.AppendUint32(out, uint32(len(block))), chunk...)
				out = binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(chunk))
			}
		}
		if name == "IEND" {
			return out, nil
		}
		rest = rest[size:]
	}
	return nil, ErrBroken
}

var webpChunks = []string{"VP8 ", "VP8L", "VP8X", "ALPH", "ANIM", "ANMF", "ICCP"}

func webp(data []byte) ([]byte, error) {
	const header, hasEXIF, hasXMP = 12, 0x08, 0x04
	if len(data) < header {
		return nil, ErrBroken
	}
	end := int64(binary.LittleEndian.Uint32(data[4:])) + 8
	if end < header || end > int64(len(data)) {
		return nil, ErrBroken
	}
	out := append(make([]byte, 0, len(data)), data[:header]...)
	var block []byte
	for rest := data[header:end]; len(rest) >= 8; {
		name, size := string(rest[:4]), int64(binary.LittleEndian.Uint32(rest[4:]))+8
		if size > int64(len(rest)) {
			return nil, ErrBroken
		}
		size = min(size+size%2, int64(len(rest)))
		if slices.Contains(webpChunks, name) {
			out = append(out, rest[:size]...)
		} else if name == "EXIF" && block == nil {
			block = exif.OnlyOrientation(rest[8:size])
		}
		rest = rest[size:]
	}
	if flags := header + 8; len(out) > flags && string(out[header:header+4]) == "VP8X" {
		out[flags] &^= hasEXIF | hasXMP
		if block != nil {
			out[flags] |= hasEXIF
			out = append(binary.LittleEndian.AppendUint32(append(out, "EXIF"...), uint32(len(block))), block...)
		}
	}
	binary.LittleEndian.PutUint32(out[4:], uint32(len(out)-8))
	return out, nil
}

func gif(data []byte) ([]byte, error) {
	const header, descriptor = 13, 10
	const extension, image, trailer, graphicControl = 0x21, 0x2C, 0x3B, 0xF9
	palette := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	if len(data) < header || len(data) < header+palette(data[10]) {
		return nil, ErrBroken
	}
	out := append(make([]byte, 0, len(data)), data[:header+palette(data[10])]...)
	for rest := data[len(out):]; len(rest) > 0 && rest[0] != trailer; {
		size, keep := 2, true
		switch {
		case rest[0] == image && len(rest) > descriptor:
			size = descriptor + palette(rest[descriptor-1]) + 1
		case rest[0] == extension && len(rest) > size:
			keep = rest[1] == graphicControl || bytes.HasPrefix(rest[size:], []byte("\x0bNETSCAPE2.0")) // the loop count
		default:
			return nil, ErrBroken
		}
		for size < len(rest) && rest[size] != 0 {
			size += int(rest[size]) + 1
		}
		if size++; size > len(rest) {
			return nil, ErrBroken
		}
		if keep {
			out = append(out, rest[:size]...)
		}
		rest = rest[size:]
	}
	return append(out, trailer), nil
}
