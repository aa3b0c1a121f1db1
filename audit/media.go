package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// ErrUnreadable marks a picture or a video that is broken, in an unsupported
// format or past a limit. Trying again will not help.
var ErrUnreadable = errors.New("unreadable")

// Media is a picture or a video, held in a file or in memory.
type Media struct {
	path string
	data []byte
}

// File is the picture or video in the named file.
func File(path string) Media { return Media{path: path} }

// Bytes is the picture or video that data holds.
func Bytes(data []byte) Media {
	if data == nil {
		data = []byte{} // an empty upload is a broken part, not an absent one
	}
	return Media{data: data}
}

func (m Media) absent() bool { return m.path == "" && m.data == nil }

// openMedia is Media that can be read.
type openMedia struct {
	*io.SectionReader
	io.Closer
	MediaType
}

func (m Media) open() (openMedia, error) {
	var o openMedia
	if m.path == "" {
		r := bytes.NewReader(m.data)
		o.SectionReader, o.Closer = io.NewSectionReader(r, 0, r.Size()), io.NopCloser(r)
	} else {
		info, err := os.Stat(m.path) // first, as opening a pipe would block
		if err != nil {
			return o, err
		}
		if !info.Mode().IsRegular() {
			return o, fmt.Errorf("%w: not a regular file", ErrUnreadable)
		}
		file, err := os.Open(m.path)
		if err != nil {
			return o, err
		}
		o.SectionReader, o.Closer = io.NewSectionReader(file, 0, info.Size()), file
	}
	if o.Size() == 0 {
		return o, errors.Join(fmt.Errorf("%w: the file is empty", ErrUnreadable), o.Close())
	}
	head := make([]byte, min(o.Size(), SniffLen))
	if _, err := o.ReadAt(head, 0); err != nil {
		return o, errors.Join(err, o.Close())
	}
	o.MediaType = Sniff(head)
	return o, nil
}
