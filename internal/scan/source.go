package scan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/textfile"
)

// A source is an input that is open, and known to be text, a picture or a video.
type source struct {
	input
	io.Closer
	content *bufio.Reader
	class   audit.MediaClass
	read    int64 // bytes taken from the file so far
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (r *run) open(in input) (*source, error) {
	if in.err != nil {
		return nil, in.err
	}
	file := io.NopCloser(r.Stdin)
	if in.path != stdinPath {
		var err error
		if file, err = os.Open(in.path); err != nil {
			return nil, err
		}
	}
	s := &source{input: in, Closer: file}
	s.content = bufio.NewReader(readerFunc(func(p []byte) (int, error) {
		n, err := file.Read(p)
		s.read += int64(n)
		return n, err
	}))

	head, err := s.content.Peek(1)
	if err == nil {
		want := audit.SniffLen
		if in.stream && r.Lines {
			want = min(want, s.content.Buffered()) // the next line may be long in coming
		}
		head, err = s.content.Peek(want)
	}
	if err == nil || errors.Is(err, io.EOF) {
		s.class, err = classify(in.path, head)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

// classify decides how to audit a file that starts with head.
func classify(path string, head []byte) (audit.MediaClass, error) {
	// Text may start like any format, as "GIF89a is..." does. Only PDF is both.
	t := audit.MediaType{Class: audit.ClassText}
	if !looksLikeText(head) || bytes.HasPrefix(head, []byte("%PDF-")) {
		t = audit.Sniff(head)
	}
	switch {
	case t.Class == audit.ClassPicture || t.Class == audit.ClassVideo:
		return t.Class, nil
	case t.Class == audit.ClassOther && t.MIME != "application/octet-stream":
		return "", fmt.Errorf("the file is %s, not text, a picture or a video", t.MIME)
	}
	// A failed download under a picture's name must not pass as harmless text.
	switch strings.ToLower(filepath.Ext(path)) {
	case ".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp", ".heic", ".avif", ".tif", ".tiff":
		return audit.ClassPicture, nil
	case ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".flv", ".wmv", ".mpg", ".mpeg", ".3gp":
		return audit.ClassVideo, nil
	}
	return audit.ClassText, nil
}

// markupOf says how the text at path is written.
func (r *run) markupOf(path string) audit.Format {
	if r.Markup != "" {
		return r.Markup
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".html", ".htm", ".xhtml":
		return audit.HTML
	case ".md", ".markdown":
		return audit.Markdown
	}
	return audit.Plain
}

func looksLikeText(head []byte) bool {
	if len(head) == audit.SniffLen { // its last character may be cut
		head = head[:startOfRune(string(head), len(head)-1)]
	}
	return utf8.Valid(head) && bytes.IndexByte(head, 0) < 0
}

// media returns the picture or video that s holds.
func (s *source) media() (audit.Media, error) {
	if !s.stream {
		return audit.File(s.path), nil
	}
	data, err := io.ReadAll(io.LimitReader(s.content, maxStreamMediaBytes+1))
	if len(data) > maxStreamMediaBytes {
		err = fmt.Errorf("%w: the limit for a pipe is %d MiB; name a file instead", textfile.ErrTooLarge, maxStreamMediaBytes>>20)
	}
	return audit.Bytes(data), err
}
