package footage

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"strconv"
	"strings"
)

const (
	sampleRate     = 10 // frames looked at per second
	maxHours       = 6
	maxTracks      = 8
	maxFramePixels = 8192 * 4352
)

// A Track is one stream of pictures in a file.
type Track struct {
	path   string
	index  int
	pixels int  // of a frame, with room for a codec's padding
	cover  bool // a single picture
}

// Tracks returns the video tracks of the file at path: one or more.
func Tracks(ctx context.Context, path string) ([]Track, error) {
	var probe struct {
		Streams []struct {
			Index, Width, Height int
			Disposition          struct {
				Cover int `json:"attached_pic"`
			}
		}
		Format struct {
			Name     string `json:"format_name"`
			Duration string
		}
	}
	args := append(input(path, maxFramePixels), "-select_streams", "v", "-of", "json", "-show_entries",
		"stream=index,width,height:stream_disposition=attached_pic:format=format_name,duration")
	err := run(ctx, "ffprobe", args, func(r *bufio.Reader) error { return json.NewDecoder(r).Decode(&probe) })
	if err != nil {
		return nil, err
	}
	if n := len(probe.Streams); n == 0 || n > maxTracks {
		return nil, faultf("the file has %d video tracks; it must have 1 to %d", n, maxTracks)
	}
	declared, _ := strconv.ParseFloat(probe.Format.Duration, 64) // live recordings declare none
	if declared > maxHours*3600 {
		return nil, errTooLong
	}
	format, _, _ := strings.Cut(probe.Format.Name, ",")
	if err := checkWhole(ctx, path, format); err != nil {
		return nil, err
	}
	var tracks []Track
	for _, s := range probe.Streams {
		tracks = append(tracks, Track{path, s.Index, (s.Width + 64) * (s.Height + 64), s.Disposition.Cover != 0})
	}
	return tracks, nil
}

var errTooLong = faultf("the video is longer than %d hours", maxHours)

// Pick decodes the whole track, calls read with each frame worth reading, and
// returns the running time in seconds. The frames are read's to keep.
func (t Track) Pick(ctx context.Context, read func(Frame)) (float64, error) {
	filter := fmt.Sprintf("fps=%d:eof_action=pass,format=gray", sampleRate)
	if t.cover {
		filter = "format=gray"
	}
	// ffmpeg scales all frames to the size of the first, so a track that grew
	// much would shrink past reading. The pixel limit refuses it.
	args := append([]string{"-nostdin", "-xerror", "-threads", "2"}, input(t.path, min(4*t.pixels, maxFramePixels))...)
	args = append(args, "-map", fmt.Sprint("0:", t.index), "-vf", filter, "-threads", "1", "-c:v", "pgm", "-f", "image2pipe", "pipe:1")

	p := picker{read: read}
	err := run(ctx, "ffmpeg", args, func(r *bufio.Reader) error {
		var sample image.Gray
		for p.samples <= maxHours*3600*sampleRate {
			if _, err := r.Peek(1); errors.Is(err, io.EOF) {
				return nil
			}
			if err := readPGM(r, &sample); err != nil {
				return err
			}
			p.look(&sample)
		}
		return errTooLong
	})
	switch {
	case err != nil:
		return 0, err
	case p.samples == 0:
		return 0, Fault("the video has no frames")
	}
	p.finish()
	return seconds(p.samples), nil
}

func seconds(samples int) float64 { return float64(samples) / sampleRate }

// readPGM reads the next frame into dst, reusing its memory.
func readPGM(r *bufio.Reader, dst *image.Gray) error {
	var width, height int
	if _, err := fmt.Fscanf(r, "P5\n%d %d\n255\n", &width, &height); err != nil {
		return fmt.Errorf("reading a frame from ffmpeg: %w", err)
	}
	if bounds := image.Rect(0, 0, width, height); dst.Pix == nil {
		*dst = *image.NewGray(bounds)
	} else if bounds != dst.Rect {
		return Fault("the video changes its size")
	}
	_, err := io.ReadFull(r, dst.Pix)
	return err
}
