package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

// A Block is a run of whole lines, to be taken apart with [Lines].
type Block struct {
	Text      string
	FirstLine int // counted from 1
}

const blockBytes = 128 << 10

// Blocks cuts r into blocks, and yields each as soon as it has been read, so
// that a slow stream is not held up. A line of more than maxLine bytes is an
// [ErrTooLarge], and the lines after it still follow. Any other error is the last.
// maxLine must be no less than one read, which is at most 128 KiB.
func Blocks(r io.Reader, maxLine int) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		var (
			buf      []byte    // between reads, the start of a line
			readSize = 4 << 10 // grows, so that a small file needs no large buffer
			line     = 1
			afterCR  bool // the last line ended in CR, so an LF now belongs to it
			skipping bool // the rest of a line that is too long
		)
		for {
			old := len(buf)
			buf = slices.Grow(buf, readSize)
			n, err := r.Read(buf[old : old+readSize])
			buf = buf[:old+n]
			readSize = min(max(readSize, 2*n), blockBytes)

			start := 0
			if afterCR && n > 0 {
				if afterCR = false; buf[0] == '\n' {
					start = 1
				}
			}
			fresh := max(old, start)
			firstEnd := len(buf)
			if i := bytes.IndexAny(buf[fresh:], "\r\n"); i >= 0 {
				firstEnd = fresh + i
			}
			if !skipping && firstEnd-start > maxLine {
				skipping = true
				if !yield(Block{FirstLine: line}, fmt.Errorf("%w: the limit for a line is %s", ErrTooLarge, inUnits(maxLine))) {
					return
				}
			}
			if skipping {
				start = firstEnd
			}

			end := start
			if firstEnd < len(buf) {
				end = fresh + bytes.LastIndexAny(buf[fresh:], "\r\n") + 1
				afterCR = end == len(buf) && buf[end-1] == '\r'
				if skipping {
					if start++; bytes.HasPrefix(buf[firstEnd:], []byte("\r\n")) {
						start++
					}
					skipping = false
					line++
				}
			}
			if errors.Is(err, io.EOF) {
				end = len(buf)
			}
			if start < end {
				block := Block{string(buf[start:end]), line}
				line += CountLineEnds(block.Text)
				if !yield(block, nil) {
					return
				}
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Block{FirstLine: line}, err)
				}
				return
			}
			if end > 0 {
				buf = buf[:copy(buf, buf[end:])]
			}
		}
	}
}
