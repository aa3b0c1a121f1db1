package scrub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/moderation/moderation/internal/container"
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
	args := []string{
		"-nostdin", "-y", "-loglevel", "error", "-xerror",
		"-protocol_whitelist", "file", "-f", format.demuxer, "-i", "file:" + from,
		"-map", "0:V", "-map", "0:a?", "-map_metadata", "-1", "-map_chapters", "-1", "-c", "copy", "-fflags", "+bitexact",
	}
	if format.demuxer == "mov" {
		args = append(args, "-movflags", "+faststart") // so that it plays while it loads
	}
	cmd := exec.CommandContext(ctx, "ffmpeg", append(args, "-f", format.muxer, "file:"+to)...)
	var log complaints
	cmd.Stderr = &log
	err := cmd.Run()
	if len(log) == 0 || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	// ffmpeg copies what it can of a damaged file, often to exit status 0.
	first, _, _ := strings.Cut(strings.NewReplacer("file:"+from, "input", "file:"+to, "output").Replace(string(log)), "\n")
	return fmt.Errorf("%w; ffmpeg says %q", ErrBroken, first)
}

// complaints keeps the beginning of a log.
type complaints []byte

func (c *complaints) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), 4096-len(*c))]...)
	return len(p), nil
}
