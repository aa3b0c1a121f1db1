package audit

import "errors"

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

// ErrUnreadable marks a picture or a video that is broken, in an unsupported
// format or past a limit. Trying again will not help.
var ErrUnreadable = errors.New("unreadable")
