package footage

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/moderation/moderation/internal/container"
)

const (
	maxHours          = 6
	maxTracks         = 8
	maxSubtitleTracks = 64
	maxFramePixels    = 8192 * 4352
)

var errTooLong = faultf("the video is longer than %d hours", maxHours)

// Contents are all that a player can show of a file.
type Contents struct {
	Tracks    []Track // one or more
	Subtitles []Subtitles
}

// A stream is ffprobe's description of one.
type stream struct {
	Index, Width, Height int
	Type                 string `json:"codec_type"`
	Codec                string `json:"codec_name"`
	Tag                  string `json:"codec_tag_string"`
	ClosedCaptions       int    `json:"closed_captions"`
	Disposition          struct {
		Cover int `json:"attached_pic"`
	}
}

// Probe returns the contents of the file at path. It is a Fault if the file is
// cut short, or has a track that can be shown but not read.
func Probe(ctx context.Context, path string) (c Contents, err error) {
	var probe struct {
		Streams []stream
		Format  struct {
			Name     string `json:"format_name"`
			Duration string
		}
	}
	args := append(input(path, maxFramePixels), "-of", "json", "-show_entries",
		"stream=index,codec_type,codec_name,codec_tag_string,closed_captions,width,height:stream_disposition=attached_pic:format=format_name,duration")
	if err := run(ctx, "ffprobe", args, func(r *bufio.Reader) error { return json.NewDecoder(r).Decode(&probe) }); err != nil {
		return c, err
	}
	for _, s := range probe.Streams {
		switch {
		case s.ClosedCaptions != 0:
			return c, Fault("the video has broadcast closed captions, which cannot be read; remove them")
		case s.Type == "video":
			c.Tracks = append(c.Tracks, Track{path, s.Index, (s.Width + 64) * (s.Height + 64), s.Disposition.Cover != 0})
		case s.Type == "subtitle" && slices.Contains(textSubtitles, s.Codec):
			c.Subtitles = append(c.Subtitles, Subtitles{path, s.Index})
		case s.Type == "subtitle", s.Tag == "wvtt", s.Tag == "stpp", s.Tag == "c708": // ffmpeg takes these three for data
			return c, faultf("track %d has subtitles (%s) that cannot be read; remove them, or burn them into the picture", s.Index, cmp.Or(s.Codec, s.Tag))
		}
	}
	declared, _ := strconv.ParseFloat(probe.Format.Duration, 64) // live recordings declare none
	switch {
	case len(c.Tracks) == 0 || len(c.Tracks) > maxTracks:
		return c, faultf("the file has %d video tracks; it must have 1 to %d", len(c.Tracks), maxTracks)
	case len(c.Subtitles) > maxSubtitleTracks:
		return c, faultf("the file has %d subtitle tracks; the limit is %d", len(c.Subtitles), maxSubtitleTracks)
	case declared > maxHours*3600:
		return c, errTooLong
	}
	format, _, _ := strings.Cut(probe.Format.Name, ",")
	if err = container.CheckWhole(ctx, path, format); errors.Is(err, container.ErrTruncated) {
		err = Fault(err.Error())
	}
	return c, err
}
