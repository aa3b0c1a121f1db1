package footage

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
)

const sampleRate = 10 // frames looked at per second

func seconds(samples int) float64 { return float64(samples) / sampleRate }

// A Track is one stream of pictures in a file.
type Track struct {
	path   string
	index  int
	pixels int  // of a frame, with room for a codec's padding
	cover  bool // a single picture
}

// Watch decodes the whole track, upright, calls visit with each sample, and
// returns the running time in seconds.
func (t Track) Watch(ctx context.Context, visit func(Sample) error) (float64, error) {
	filter := "format=yuv420p|yuvj420p" // what most video is, so that nothing is converted
	if !t.cover {
		filter = fmt.Sprintf("fps=%d:eof_action=pass,%s", sampleRate, filter)
	}
	// ffmpeg scales all frames to the size of the first, so a track that grew
	// much would shrink past reading. The pixel limit refuses it.
	args := append([]string{"-nostdin", "-xerror", "-threads", "1", "-filter_threads", "1"}, input(t.path, min(4*t.pixels, maxFramePixels))...)
	args = append(args, "-map", fmt.Sprint("0:", t.index), "-vf", filter, "-f", "yuv4mpegpipe", "pipe:1")

	var p *picker
	err := run(ctx, "ffmpeg", args, func(r *bufio.Reader) error {
		f, err := newFrame(r)
		if err != nil {
			return err
		}
		for p = newPicker(f); p.index < maxHours*3600*sampleRate; {
			if err := f.next(r); err != nil {
				return err
			}
			if err := visit(p.look()); err != nil {
				return stopped{err}
			}
		}
		return errTooLong
	})
	if stop, ok := errors.AsType[stopped](err); ok {
		return 0, stop.error
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return 0, err
	case p == nil || p.index < 0:
		return 0, Fault("the video has no frames")
	}
	// A player leaves the last frame on the screen, so it holds still.
	duration := seconds(p.index + 1)
	return duration, visit(p.look())
}

// stopped hides a visitor's error, which may wrap io.EOF, from the code that
// takes io.EOF for the end of the frames.
type stopped struct{ error }
