// Package footage gets the frames of a video that are worth reading, through ffmpeg.
package footage

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/moderation/moderation/internal/container"
	"github.com/moderation/moderation/internal/ffmpeg"
)

const (
	maxHours          = 6
	maxTracks         = 8
	maxSubtitleTracks = 64
)

var errTooLong = ffmpeg.Faultf("the video is longer than %d hours", maxHours)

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
	Pixels               string `json:"pix_fmt"`
	PixelShape           string `json:"sample_aspect_ratio"`
	Tags                 struct {
		Alpha string `json:"alpha_mode"`
	}
	Disposition struct {
		Cover int `json:"attached_pic"`
	}
}

// hasAlpha goes by ffmpeg's names for layouts of pixels.
var hasAlpha = regexp.MustCompile(`^(yuva|ya|gbrap|rgba|bgra|argb|abgr)`).MatchString

// mildStretch is how far from square a pixel can be before it hinders reading.
const mildStretch = 1.25

// tracks returns each way in which a video stream can show a word. If it is
// transparent, its opacity is one, as a page's colour shows through. If its pixels
// are oblong, text may have been drawn for the stored shape or for the shown one.
func (s stream) tracks(path string) ([]Track, error) {
	stretch := 1.0
	var across, down float64
	if _, err := fmt.Sscanf(s.PixelShape, "%f:%f", &across, &down); err == nil && across > 0 && down > 0 {
		stretch = max(across/down, down/across)
	}
	if float64(s.Width*s.Height)*stretch > ffmpeg.MaxPixels {
		return nil, ffmpeg.ErrLargeFrame
	}
	tracks := []Track{{path: path, index: s.Index, pixels: (s.Width + 64) * (s.Height + 64), cover: s.Disposition.Cover != 0}}
	opacity := tracks[0]
	opacity.alpha = true
	if s.Tags.Alpha == "1" { // WebM, whose opacity ffmpeg's own decoders pass over
		opacity.decoder = map[string]string{"vp8": "libvpx", "vp9": "libvpx-vp9"}[s.Codec]
	}
	if opacity.decoder != "" || hasAlpha(s.Pixels) {
		tracks = append(tracks, opacity)
	}
	if stretch > mildStretch {
		for _, shown := range tracks {
			shown.stretch = stretch
			tracks = append(tracks, shown)
		}
	}
	return tracks, nil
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
	args := append(ffmpeg.Input(path, ffmpeg.MaxPixels), "-of", "json", "-show_entries",
		"stream=index,codec_type,codec_name,codec_tag_string,width,height,pix_fmt,sample_aspect_ratio:stream_tags=alpha_mode:"+
			"stream_disposition=attached_pic:format=format_name,duration")
	if err := ffmpeg.Run(ctx, "ffprobe", args, func(r *bufio.Reader) error { return json.NewDecoder(r).Decode(&probe) }); err != nil {
		return c, err
	}
	var videos int
	for _, s := range probe.Streams {
		switch {
		case s.Type == "video":
			tracks, err := s.tracks(path)
			if err != nil {
				return c, err
			}
			c.Tracks, videos = append(c.Tracks, tracks...), videos+1
		case s.Type == "subtitle" && slices.Contains(textSubtitles, s.Codec):
			c.Subtitles = append(c.Subtitles, Subtitles{path, s.Index})
		case s.Type == "subtitle", s.Tag == "wvtt", s.Tag == "stpp", s.Tag == "c708": // ffmpeg takes these three for data
			return c, ffmpeg.Faultf("track %d has subtitles (%s) that cannot be read; remove them, or burn them into the picture", s.Index, cmp.Or(s.Codec, s.Tag))
		}
	}
	declared, _ := strconv.ParseFloat(probe.Format.Duration, 64) // live recordings declare none
	switch {
	case videos == 0 || videos > maxTracks:
		return c, ffmpeg.Faultf("the file has %d video tracks; it must have 1 to %d", videos, maxTracks)
	case len(c.Subtitles) > maxSubtitleTracks:
		return c, ffmpeg.Faultf("the file has %d subtitle tracks; the limit is %d", len(c.Subtitles), maxSubtitleTracks)
	case declared > maxHours*3600:
		return c, errTooLong
	}
	format, _, _ := strings.Cut(probe.Format.Name, ",")
	if err = container.CheckWhole(ctx, path, format); errors.Is(err, container.ErrTruncated) {
		err = ffmpeg.Fault(err.Error())
	}
	if err == nil && len(c.Subtitles) > 0 {
		err = checkCueSizes(ctx, path)
	}
	return c, err
}
