package footage

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/moderation/moderation/internal/ffmpeg"
)

const sampleRate = 10 // frames looked at per second

func seconds(samples int) float64 { return float64(samples) / sampleRate }

// A Track is one stream of pictures in a file.
type Track struct {
	path   string
	index  int
	pixels int  // of a frame, with room for a codec's padding
	cover  bool // a single picture

	stretch float64 // if over 1, frames get their shown shape, with one side this much longer
	alpha   bool    // the pictures are of the stream's opacity
	decoder string  // if not ffmpeg's choice
}

// captionAlarm makes a frame with broadcast closed captions print a line, which
// stops ffmpeg. ffprobe's closed_captions cannot be used: 5.1 always says 0.
const captionAlarm = `split[frames][copy];[copy]sidedata=select:A53_CC,metadata=add:key=captions:value=1,` +
	`metadata=print:direct=1:file='pipe\:2',nullsink;[frames]`

func (t Track) filter() string {
	filter := captionAlarm
	if !t.cover {
		filter += fmt.Sprintf("fps=%d:eof_action=pass,", sampleRate)
	}
	if t.alpha {
		filter += "format=yuva420p,alphaextract,"
	}
	if t.stretch > 1 { // as a player does; which way depends on the rotation
		filter += fmt.Sprintf("scale='iw*clip(sar,1,%f)':'ih*clip(1/sar,1,%[1]f)',", t.stretch)
	}
	return filter + "format=yuv420p|yuvj420p" // what most video is, so that nothing is converted
}

// Watch decodes the whole track, upright, calls visit with each sample, and
// returns the running time in seconds.
func (t Track) Watch(ctx context.Context, visit func(Sample) error) (float64, error) {
	args := []string{"-nostdin", "-xerror", "-threads", "1", "-filter_threads", "1"}
	if t.decoder != "" {
		args = append(args, fmt.Sprint("-c:", t.index), t.decoder)
	}
	// ffmpeg scales all frames to the size of the first, so a track that grew
	// much would shrink past reading. The pixel limit refuses it.
	args = append(args, ffmpeg.Input(t.path, min(4*t.pixels, ffmpeg.MaxPixels))...)
	args = append(args, "-map", fmt.Sprint("0:", t.index), "-vf", t.filter(), "-f", "yuv4mpegpipe", "pipe:1")

	var p *picker
	err := ffmpeg.Run(ctx, "ffmpeg", args, func(r *bufio.Reader) error {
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
	case err != nil && strings.Contains(err.Error(), `says "frame:`): // see captionAlarm
		return 0, ffmpeg.Fault("the video has broadcast closed captions, which cannot be read; remove them")
	case err != nil && !errors.Is(err, io.EOF):
		return 0, err
	case p == nil || p.index < 0:
		return 0, ffmpeg.Fault("the video has no frames")
	}
	// A player leaves the last frame on the screen, so it holds still.
	duration := seconds(p.index + 1)
	return duration, visit(p.look())
}

// stopped hides a visitor's error, which may wrap io.EOF, from the code that
// takes io.EOF for the end of the frames.
type stopped struct{ error }
