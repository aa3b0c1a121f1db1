package audit

import (
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

// SniffLen is how many of a file's first bytes [Sniff] looks at.
const SniffLen = 3072

// A MediaClass says which auditor a file is for.
type MediaClass string

// The classes of files.
const (
	ClassPicture MediaClass = "picture"
	ClassVideo   MediaClass = "video"
	ClassText    MediaClass = "text"
	ClassOther   MediaClass = "other"
)

// A MediaType is what a file's content says it is.
type MediaType struct {
	Class     MediaClass
	MIME      string // without parameters, such as "image/png"
	Extension string // the usual one, such as ".png"; may be empty
}

// Sniff tells a file's type from its first [SniffLen] bytes. A picture or a
// video may still be in a format that [Image] or [Video] refuses. SVG is text.
func Sniff(head []byte) MediaType {
	detected := mimetype.Detect(head[:min(len(head), SniffLen)])
	mime, _, _ := strings.Cut(detected.String(), ";")
	t := MediaType{Class: ClassOther, MIME: mime, Extension: detected.Extension()}
	for m := detected; m != nil; m = m.Parent() {
		if m.Is("text/plain") {
			t.Class = ClassText
			return t
		}
	}
	switch {
	case detected.Parent() == nil && isTransportStream(head):
		t = MediaType{Class: ClassVideo, MIME: "video/mp2t", Extension: ".ts"}
	case strings.HasPrefix(mime, "image/"):
		t.Class = ClassPicture
	case strings.HasPrefix(mime, "video/"):
		t.Class = ClassVideo
	}
	return t
}

// isTransportStream looks for the sync bytes of the first MPEG-TS packets, as
// mimetype does not know the format. Camcorders put four bytes before each.
func isTransportStream(head []byte) bool {
	synced := func(first, step int) bool {
		return len(head) > first+2*step && head[first] == 0x47 && head[first+step] == 0x47 && head[first+2*step] == 0x47
	}
	return synced(0, 188) || synced(4, 192)
}
