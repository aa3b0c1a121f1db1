package container

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
)

func boxLength(h *chunkHead) uint64 {
	for _, c := range h[4:8] {
		if c < ' ' || c > '~' {
			return 0
		}
	}
	if n := binary.BigEndian.Uint32(h[:]); n != 1 {
		return uint64(n)
	}
	return binary.BigEndian.Uint64(h[8:])
}

// A riffWalk enters the lists of an AVI whose writer could not seek back to
// state their lengths.
type riffWalk struct{ inside bool }

func (w *riffWalk) length(h *chunkHead) uint64 {
	name, size := string(h[:4]), binary.LittleEndian.Uint32(h[4:])
	switch {
	case (name == "RIFF" || name == "LIST") && (size == 0 || size == math.MaxUint32):
		w.inside = true
		return 12
	case w.inside:
		return 8 + uint64(size) + uint64(size&1)
	case name == "RIFF":
		return 8 + uint64(size)
	}
	return 0
}

// flvLength includes the four bytes that follow the file's header and each tag.
func flvLength(h *chunkHead) uint64 {
	const audio, video, script = 8, 9, 18
	switch h[0] {
	case 'F':
		return uint64(binary.BigEndian.Uint32(h[5:])) + 4
	case audio, video, script:
		return 11 + uint64(binary.BigEndian.Uint32(h[:])&(1<<24-1)) + 4
	}
	return 0
}

// flvDeclaredSize returns the size in the file's metadata, or 0 if it has none.
func flvDeclaredSize(file io.ReaderAt) float64 {
	metadata := make([]byte, 4096)
	_, _ = file.ReadAt(metadata, 0) // a short file leaves zeros
	_, number, _ := bytes.Cut(metadata, []byte("\x00\x08filesize\x00"))
	if len(number) < 8 {
		return 0
	}
	return math.Float64frombits(binary.BigEndian.Uint64(number))
}

// An asfWalk counts packets, which are all of one size, where the data object
// does not state its length.
type asfWalk struct {
	packet       uint64
	inside, done bool
}

func (w *asfWalk) length(h *chunkHead) uint64 {
	const ( // how the objects' GUIDs begin
		header, properties, data = 0x75B22630, 0x8CABDCA1, 0x75B22636
		simpleIndex, index       = 0x33000890, 0xD6E229D3
	)
	const headerHead, dataHead = 30, 50
	size := binary.LittleEndian.Uint64(h[16:])
	switch guid := binary.LittleEndian.Uint32(h[:]); {
	case guid == header:
		return headerHead // the objects inside it follow
	case guid == properties:
		w.packet = uint64(binary.LittleEndian.Uint32(h[92:]))
	case guid == data && size <= dataHead:
		w.inside = true
		return dataHead
	case guid == data:
		w.done = true
	case w.done || guid == simpleIndex || guid == index:
		return 0
	case w.inside:
		return w.packet
	}
	return size
}

// packLength reads an MPEG program stream.
func packLength(h *chunkHead) uint64 {
	const packHeader = 0xBA
	switch {
	case string(h[:3]) != "\x00\x00\x01" || h[3] < packHeader:
		return 0
	case h[3] > packHeader:
		return 6 + uint64(binary.BigEndian.Uint16(h[4:]))
	case h[4]>>6 == 1: // MPEG-2
		return 14 + uint64(h[13]&7)
	}
	return 12
}

// transportLength reads an MPEG transport stream, whose packets are of one
// size: plain, after a four-byte time as in camcorders, or with parity bytes.
func transportLength(h *chunkHead) uint64 {
	const sync = 0x47
	switch {
	case h[0] == sync && h[188] == sync:
		return 188
	case h[4] == sync && h[196] == sync:
		return 192
	case h[0] == sync && h[204] == sync:
		return 204
	}
	return 0
}

func oggLength(h *chunkHead) uint64 {
	if string(h[:4]) != "OggS" {
		return 0
	}
	length := 27 + uint64(h[26])
	for _, segment := range h[27:length] {
		length += uint64(segment)
	}
	return length
}
