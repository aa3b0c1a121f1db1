package textfile

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestReadAll(t *testing.T) {
	for _, tt := range []struct{ name, encoding, data, want, err string }{
		{name: "empty"},
		{name: "UTF-8", data: "赌博", want: "赌博"},
		{name: "UTF-8 mark", data: "\xef\xbb\xbf赌博", want: "赌博"},
		{name: "UTF-16LE mark", data: "\xff\xfe\x4c\x8d\x5a\x53", want: "赌博"},
		{name: "UTF-16BE mark", data: "\xfe\xff\x8d\x4c\x53\x5a", want: "赌博"},
		{name: "named", encoding: "GB18030", data: "\xb6\xc4\xb2\xa9", want: "赌博"},
		{name: "a mark overrides the name", encoding: "gbk", data: "\xef\xbb\xbf赌博", want: "赌博"},
		{name: "not named", data: "a\r\n\xb6\xc4\xb2\xa9", err: "line 2 is not UTF-8"},
		{name: "wrongly named", encoding: "gbk", data: "\xff\xff", err: "line 1 is not gbk"},
		{name: "UTF-16 without a mark", data: "a\x00b\x00", err: "--encoding utf-16le"},
		{name: "unknown", encoding: "klingon", err: "unknown encoding"},
		{name: "too large", data: strings.Repeat("a", 101), err: "too large"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var got string
			e, err := Lookup(tt.encoding)
			if err == nil {
				got, err = e.ReadAll(strings.NewReader(tt.data), 0, 100)
			}
			if got != tt.want || (err == nil) != (tt.err == "") || !strings.Contains(fmt.Sprint(err), tt.err) {
				t.Errorf("got %q, %v; want %q, %q", got, err, tt.want, tt.err)
			}
		})
	}
}

// A trickle returns a few bytes at a time, as a pipe may.
type trickle struct {
	io.Reader
	random *rand.Rand
	most   int
}

func (r trickle) Read(p []byte) (int, error) {
	return r.Reader.Read(p[:min(len(p), 1+r.random.IntN(r.most))])
}

func TestBlocksHoldEveryLineHoweverItArrives(t *testing.T) {
	const maxLine = 6
	lineEnd := regexp.MustCompile("\r\n|\r|\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		data := make([]byte, random.IntN(40))
		for i := range data {
			data[i] = "abcde\r\n"[random.IntN(7)]
		}
		lines := lineEnd.Split(string(data), -1)
		if lines[len(lines)-1] == "" {
			lines = lines[:len(lines)-1]
		}
		var want, got []string
		for i, line := range lines {
			if len(line) > maxLine {
				line = "too long"
			}
			want = append(want, fmt.Sprint(i+1, " ", line))
		}

		var r io.Reader = trickle{strings.NewReader(string(data)), random, maxLine}
		if random.IntN(2) == 0 {
			r = trickle{iotest.DataErrReader(r), random, maxLine}
		}
		for block, err := range Blocks(r, maxLine) {
			if errors.Is(err, ErrTooLarge) {
				got = append(got, fmt.Sprint(block.FirstLine, " too long"))
			}
			for n, line := range Lines(block.Text) {
				got = append(got, fmt.Sprint(block.FirstLine+n-1, " ", line))
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q:\n got %q\nwant %q", data, got, want)
		}
	}
}

func TestBlocksReportAFailedReadAndNotHalfALine(t *testing.T) {
	broken := errors.New("broken")
	var got []string
	for block, err := range Blocks(io.MultiReader(strings.NewReader("one\ntw"), iotest.ErrReader(broken)), 100) {
		got = append(got, fmt.Sprintf("%d %q %v", block.FirstLine, block.Text, err))
	}
	if want := []string{`1 "one\n" <nil>`, `2 "" broken`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
