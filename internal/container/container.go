// Package container tells whether a video file was cut short.
//
// ffmpeg takes the end of a file for the end of the video, and in most formats
// says nothing when that comes early. Those formats are sequences of chunks that
// state their lengths, so a cut shows as a last chunk that overruns the file.
package container

import (
	"context"
	"errors"
	"io"
	"os"
)

// A framing describes the top-level chunks of a format.
type framing struct {
	// length is given the bytes at which a chunk should begin, padded with
	// zeros. It returns 0 if none does: some cameras append data of their own.
	length func(head *chunkHead) uint64
	// ends, if set, reports whether a file may end with this chunk.
	ends func(head *chunkHead) bool
	// uniform says that every chunk is as long as the first.
	uniform bool
}

// A chunkHead has room for the longest header, an Ogg page's.
type chunkHead [27 + 255]byte

// framings go by ffmpeg's names. It reports a cut in Matroska itself. See also framingOf.
var framings = map[string]framing{
	"mov":    {length: boxLength},
	"flv":    {length: flvLength},
	"mpeg":   {length: packLength},
	"ogg":    {length: oggLength, ends: func(h *chunkHead) bool { return h[5]&4 != 0 }},
	"mpegts": {length: transportLength, uniform: true},
}

// framingOf returns the framing for one walk through a file. In AVI and ASF a
// chunk's length depends on those before it.
func framingOf(format string) (framing, bool) {
	switch format {
	case "avi":
		return framing{length: new(riffWalk).length}, true
	case "asf":
		return framing{length: new(asfWalk).length}, true
	}
	f, ok := framings[format]
	return f, ok
}

// CheckWhole returns [ErrTruncated] if the file at path was cut short. The
// format is the name of ffmpeg's demuxer.
func CheckWhole(ctx context.Context, path, format string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	return check(ctx, file, size, format)
}

func check(ctx context.Context, file io.ReaderAt, size int64, format string) error {
	framing, ok := framingOf(format)
	if !ok {
		return nil
	}
	if format == "flv" && flvDeclaredSize(file) > float64(size) {
		return ErrTruncated
	}
	var head, last chunkHead
	for at := int64(0); at < size; last = head {
		if err := ctx.Err(); err != nil {
			return err
		}
		read, err := file.ReadAt(head[:], at)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		clear(head[read:])
		length := framing.length(&head)
		if length == 0 {
			break
		}
		if length > uint64(size-at) || framing.uniform && uint64(size)%length != 0 {
			return ErrTruncated
		}
		if framing.uniform {
			break
		}
		at += int64(length)
	}
	if framing.ends != nil && !framing.ends(&last) {
		return ErrTruncated
	}
	return nil
}

// ErrTruncated means that a file ends before its container does.
var ErrTruncated = errors.New("the video is truncated: the end of the file is missing")
