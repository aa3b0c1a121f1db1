// Package textfile reads text as people save it: in UTF-8, in what a byte order
// mark says, or in a named encoding, with any line ends. Nothing is guessed.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	simdutf8 "github.com/segmentio/asm/utf8" // on Chinese, unicode/utf8 would take an eighth of a scan's time
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An Encoding is the encoding of files without a byte order mark.
// The zero value is UTF-8.
type Encoding struct {
	name   string
	legacy encoding.Encoding // nil for UTF-8
}

// Lookup finds an encoding by any name that browsers know. "" is UTF-8.
func Lookup(name string) (Encoding, error) {
	if name == "" {
		return Encoding{}, nil
	}
	e, err := htmlindex.Get(name)
	if err != nil {
		return Encoding{}, fmt.Errorf("unknown encoding %q; try utf-8, gb18030, big5 or utf-16le", name)
	}
	if e == unicode.UTF8 {
		return Encoding{}, nil
	}
	return Encoding{name, e}, nil
}

// Decode returns the text of r as UTF-8, without a byte order mark, and the
// encoding that it is read in. Pass the text to that encoding's Check.
func (e Encoding) Decode(r io.Reader) (io.Reader, Encoding) {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(2) // an error comes again with the next read
	switch string(head) {
	case "\xff\xfe", "\xfe\xff":
		e = Encoding{"UTF-16", unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)}
	case bom[:2]:
		// UTF-8 bypasses x/text, which would copy every byte and hide the invalid ones.
		if head, _ = buffered.Peek(len(bom)); string(head) == bom {
			_, _ = buffered.Discard(len(bom))
			e = Encoding{}
		}
	}
	if e.legacy == nil {
		return buffered, e
	}
	return transform.NewReader(buffered, e.legacy.NewDecoder()), e
}

const bom = "\uFEFF"

// Check returns an error, worded to follow "line 3", if text was not valid in e.
func (e Encoding) Check(text string) error {
	switch {
	case strings.IndexByte(text, 0) >= 0:
		return errors.New("has a NUL byte, so it is not text; for UTF-16 without a byte order mark, give --encoding utf-16le")
	case e.legacy == nil && !simdutf8.Valid(unsafe.Slice(unsafe.StringData(text), len(text))):
		return ErrNotUTF8
	case e.legacy != nil && strings.Contains(text, string(utf8.RuneError)):
		return fmt.Errorf("is not %s; check --encoding", e.name)
	}
	return nil
}

// Errors that callers may add their own advice to.
var (
	ErrTooLarge = errors.New("too large")
	ErrNotUTF8  = errors.New("is not UTF-8; save the file as UTF-8, or name its encoding, as in --encoding gb18030")
)

// ReadAll decodes and checks all of r, which may hold up to limit bytes of UTF-8.
// Room is made for size bytes, which is 0 if unknown.
func (e Encoding) ReadAll(r io.Reader, size, limit int) (string, error) {
	r, e = e.Decode(r)
	all, err := readAll(io.LimitReader(r, int64(limit)+1), min(size, limit))
	if err != nil {
		return "", err
	}
	if len(all) > limit {
		return "", fmt.Errorf("%w: the limit is %s", ErrTooLarge, inUnits(limit))
	}
	text := unsafe.String(unsafe.SliceData(all), len(all)) // nothing else has the bytes
	if e.Check(text) != nil {
		for n, line := range Lines(text) {
			if err := e.Check(line); err != nil {
				return "", fmt.Errorf("line %d %w", n, err)
			}
		}
	}
	return text, nil
}

func readAll(r io.Reader, size int) ([]byte, error) {
	if size == 0 {
		return io.ReadAll(r) // which wastes less than a buffer that doubles
	}
	all := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := all.ReadFrom(r)
	return all.Bytes(), err
}

func inUnits(size int) string {
	if size < 1<<20 {
		return fmt.Sprint(size>>10, " KiB")
	}
	return fmt.Sprint(size>>20, " MiB")
}
