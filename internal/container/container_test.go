package container

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

// Any file is walked forward to an end. Real files are cut in the tests of package footage.
func FuzzCheck(f *testing.F) {
	packet := "\x47" + strings.Repeat("x", 187)
	for format, file := range map[string]string{
		"mov":    "\x00\x00\x00\x0cftypisom\x00\x00\x00\x01mdat\x00\x00\x00\x00\x00\x00\x00\x12ab",
		"avi":    "RIFF\x00\x00\x00\x00AVI 00dc\x02\x00\x00\x00ab",
		"flv":    "FLV\x01\x05\x00\x00\x00\x09\x00\x00\x00\x00\x09\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00a\x00\x00\x00\x0c",
		"asf":    "\x36\x26\xb2\x75............\x34\x00\x00\x00\x00\x00\x00\x00" + strings.Repeat("x", 28),
		"mpeg":   "\x00\x00\x01\xba\x21.......\x00\x00\x01\xe0\x00\x02ab",
		"mpegts": packet + packet,
		"ogg":    "OggS\x00\x04....................\x01\x02ab",
	} {
		if whole, cut := check(f.Context(), strings.NewReader(file), int64(len(file)), format),
			check(f.Context(), strings.NewReader(file), int64(len(file)-1), format); whole != nil || cut == nil {
			f.Errorf("%s: %v whole, and %v cut", format, whole, cut)
		}
		f.Add(format, []byte(file))
	}
	f.Fuzz(func(t *testing.T, format string, data []byte) {
		file := &forwardReader{Reader: bytes.NewReader(data)}
		if err := check(t.Context(), file, int64(len(data)), format); err != nil && !errors.Is(err, ErrTruncated) {
			t.Error(err)
		}
	})
}

// A forwardReader fails a walk that stands still or turns back.
type forwardReader struct {
	*bytes.Reader
	last int64
}

func (r *forwardReader) ReadAt(p []byte, at int64) (int, error) {
	if r.last > 0 && at <= r.last || at > r.Size() {
		return 0, errors.New("the walk has lost its way")
	}
	r.last = at
	return r.Reader.ReadAt(p, at)
}
