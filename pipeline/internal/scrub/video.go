package scrub

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/moderation/moderation/internal/container"
	"github.com/moderation/moderation/internal/ffmpeg"
)

// containers gives ffmpeg's names for reading and for writing each type.
var containers = map[string]struct{ demuxer, muxer string }{
	"video/mp4":       {"mov", "mp4"},
	"video/x-m4v":     {"mov", "mp4"},
	"video/quicktime": {"mov", "mov"},
	"video/3gpp":      {"mov", "3gp"},
	"video/webm":      {"matroska", "webm"},
	"video/matroska":  {"matroska", "matroska"},
	"video/x-msvideo": {"avi", "avi"},
	"video/x-flv":     {"flv", "flv"},
	"video/x-ms-asf":  {"asf", "asf"},
	"video/mpeg":      {"mpeg", "vob"},
	"video/ogg":       {"ogg", "ogg"},
}

// video copies the picture and sound of one file into another. Tags, chapters,
// cover art, subtitles and data tracks, such as a GPS log, are left behind.
func video(ctx context.Context, from, to, mime string) error {
	format, ok := containers[mime]
	if !ok {
		return errors.ErrUnsupported
	}
	// The copy of a cut file is whole, and would pass its audit.
	if err := container.CheckWhole(ctx, from, format.demuxer); errors.Is(err, container.ErrTruncated) {
		return ErrBroken
	} else if err != nil {
		return err
	}
	args := slices.Concat([]string{"-nostdin", "-y", "-xerror", "-f", format.demuxer}, ffmpeg.Input(from, ffmpeg.MaxPixels), []string{
		"-map", "0:V", "-map", "0:a:u?", // u leaves out sound that ffmpeg does not know, such as an iPhone's second, spatial track
		"-map_metadata", "-1", "-map_chapters", "-1", "-c", "copy", "-fflags", "+bitexact",
	})
	if format.demuxer == "mov" {
		args = append(args, "-movflags", "+faststart") // so that it plays while it loads
	}
	err := ffmpeg.Run(ctx, "ffmpeg", append(args, "-f", format.muxer, "file:"+to), func(r *bufio.Reader) error {
		_, err := io.Copy(io.Discard, r)
		return err
	})
	if fault, ok := errors.AsType[ffmpeg.Fault](err); ok {
		return refusal{fault}
	}
	return err
}

// A refusal is an [ErrBroken] in other words.
type refusal struct{ error }

func (refusal) Is(target error) bool { return target == ErrBroken }
