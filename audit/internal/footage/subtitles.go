package footage

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/moderation/moderation/internal/ffmpeg"
)

// textSubtitles are the codecs, by ffmpeg's names, that hold text and not pictures.
var textSubtitles = []string{"subrip", "srt", "ass", "ssa", "webvtt", "mov_text", "text", "eia_608"}

const maxCueBytes = 64 << 10

var errLongCue = ffmpeg.Faultf("a subtitle is longer than %d KiB", maxCueBytes>>10)

// checkCueSizes comes before any are read: ffmpeg takes time with the square of a cue's length.
func checkCueSizes(ctx context.Context, path string) error {
	args := append(ffmpeg.Input(path, ffmpeg.MaxPixels), "-select_streams", "s", "-show_entries", "packet=size", "-of", "default=nw=1:nk=1")
	return ffmpeg.Run(ctx, "ffprobe", args, func(r *bufio.Reader) error {
		sizes := bufio.NewScanner(r)
		for sizes.Scan() {
			if size, _ := strconv.Atoi(sizes.Text()); size > maxCueBytes {
				return errLongCue
			}
		}
		return sizes.Err()
	})
}

// Subtitles are one track of timed text.
type Subtitles struct {
	path  string
	index int
}

// A Cue is a text that is shown for some seconds.
type Cue struct {
	Text     string
	From, To float64
}

// cueHead matches what SubRip puts before a cue's text: its number and times.
var cueHead = regexp.MustCompile(`(?m)^\d+\n(-?\d+):(-?\d+):(-?\d+),(-?\d+) --> (-?\d+):(-?\d+):(-?\d+),(-?\d+)\n`)

// Read calls visit with each cue, without its styling.
func (t Subtitles) Read(ctx context.Context, visit func(Cue) error) error {
	args := slices.Concat([]string{"-nostdin", "-xerror"}, ffmpeg.Input(t.path, ffmpeg.MaxPixels),
		[]string{"-map", fmt.Sprint("0:", t.index), "-c:s", "text", "-f", "srt", "pipe:1"})
	return ffmpeg.Run(ctx, "ffmpeg", args, func(r *bufio.Reader) error { return readCues(r, visit) })
}

func readCues(r io.Reader, visit func(Cue) error) error {
	cues := bufio.NewScanner(r)
	cues.Buffer(nil, 2*maxCueBytes) // with its head and the next
	cues.Split(splitCues)
	for cues.Scan() {
		head := cueHead.FindStringSubmatch(cues.Text())
		if head == nil {
			return ffmpeg.Fault("a subtitle track is broken")
		}
		if err := visit(Cue{strings.TrimSpace(cues.Text()[len(head[0]):]), clockTime(head[1:5]), clockTime(head[5:9])}); err != nil {
			return err
		}
	}
	if errors.Is(cues.Err(), bufio.ErrTooLong) {
		return errLongCue
	}
	return cues.Err()
}

// splitCues cuts before each head, since a cue's text may have empty lines.
func splitCues(data []byte, atEOF bool) (int, []byte, error) {
	if heads := cueHead.FindAllIndex(data, 2); len(heads) == 2 {
		return heads[1][0], data[:heads[1][0]], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func clockTime(fields []string) float64 {
	milliseconds := 0
	for i, unit := range []int{3_600_000, 60_000, 1000, 1} {
		n, _ := strconv.Atoi(fields[i]) // digits, by cueHead
		milliseconds += n * unit
	}
	return float64(max(milliseconds, 0)) / 1000
}
