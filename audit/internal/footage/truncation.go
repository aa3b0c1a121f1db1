package footage

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// checkChunks refuses a file whose last top-level chunk is cut short. ffmpeg
// misses a cut between two frames of an AVI, or in the sound of an MP4.
// length returns 0 where the chunks end.
func checkChunks(path string, length func(header [16]byte) uint64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	for at := int64(0); size-at >= 8; {
		var header [16]byte
		if _, err := file.ReadAt(header[:], at); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		n := length(header)
		if n < 8 {
			break
		}
		if n > uint64(size-at) {
			return faultf("the video is truncated: at least %d bytes are missing", n-uint64(size-at))
		}
		at += int64(n)
	}
	return nil
}

func boxLength(header [16]byte) uint64 {
	for _, c := range header[4:8] {
		if c < ' ' || c > '~' {
			return 0 // not a box: some phones append data of their own
		}
	}
	if n := binary.BigEndian.Uint32(header[:]); n != 1 {
		return uint64(n)
	}
	return binary.BigEndian.Uint64(header[8:])
}

func riffLength(header [16]byte) uint64 {
	if string(header[:4]) != "RIFF" {
		return 0
	}
	return 8 + uint64(binary.LittleEndian.Uint32(header[4:]))
}
