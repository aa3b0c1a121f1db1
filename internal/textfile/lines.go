package textfile

import (
	"iter"
	"strings"
)

// Lines yields the lines of text, numbered from 1, without their ends:
// LF, CR LF or a lone CR.
func Lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		// Each search resumes past its last hit, so a text with only one kind of end stays linear.
		lf, cr := -1, -1
		for n, start := 1, 0; start < len(text); n++ {
			if lf < start {
				lf = indexFrom(text, start, '\n')
			}
			if cr < start {
				cr = indexFrom(text, start, '\r')
			}
			end := min(lf, cr)
			if !yield(n, text[start:end]) {
				return
			}
			start = end + 1
			if lf == cr+1 {
				start = lf + 1
			}
		}
	}
}

// CountLineEnds counts the line ends in text.
func CountLineEnds(text string) int {
	n := strings.Count(text, "\n")
	if crs := strings.Count(text, "\r"); crs > 0 {
		n += crs - strings.Count(text, "\r\n")
	}
	return n
}

func indexFrom(text string, start int, c byte) int {
	if i := strings.IndexByte(text[start:], c); i >= 0 {
		return start + i
	}
	return len(text)
}
