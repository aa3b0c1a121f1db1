package audit

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/moderation/moderation/audit/internal/footage"
	"github.com/moderation/moderation/internal/ffmpeg"
)

// videoSlots bounds the ffmpeg processes, and so the frames held in memory.
var videoSlots = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// Video audits a video's frames and subtitles, which it gets from ffmpeg. It
// does not listen to sound. It is safe for concurrent use.
type Video struct{ image *Image }

// NewVideo returns an auditor that gives frames to image.
func NewVideo(image *Image) *Video { return &Video{image: image} }

// Audit reports the findings in a video, each with the time for which it is
// shown and, unless it is in a subtitle track, its box and its frame. A video
// that is truncated, partly undecodable, unsupported or past a limit is an
// [ErrUnreadable].
func (a *Video) Audit(ctx context.Context, media Media) (Report, error) {
	if a.image.blind() {
		return Report{}, errNoEngine
	}
	file, err := media.open()
	if err != nil {
		return Report{}, err
	}
	defer file.Close()
	if err := videoSlots.Acquire(ctx, 1); err != nil {
		return Report{}, err
	}
	defer videoSlots.Release(1)
	path := media.path
	if path == "" { // ffmpeg must seek: an MP4's index is often at its end
		spool, err := os.CreateTemp("", "moderation-video-")
		if err != nil {
			return Report{}, err
		}
		path = spool.Name()
		defer os.Remove(path)
		_, err = spool.Write(media.data)
		if err = errors.Join(err, spool.Close()); err != nil {
			return Report{}, err
		}
	}
	report, err := a.auditFile(ctx, path)
	if _, ok := errors.AsType[ffmpeg.Fault](err); ok {
		err = fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	return report, err
}

// auditFile audits every track, since players differ in which they show.
func (a *Video) auditFile(ctx context.Context, path string) (Report, error) {
	contents, err := footage.Probe(ctx, path)
	if err != nil {
		return Report{}, err
	}
	var tracks panel[*album]
	for _, track := range contents.Tracks {
		tracks = append(tracks, Func[*album, Report](func(ctx context.Context, album *album) (Report, error) {
			return a.auditTrack(ctx, track, album)
		}))
	}
	reader := a.reader()
	for _, track := range contents.Subtitles {
		if reader != nil {
			tracks = append(tracks, Func[*album, Report](func(ctx context.Context, _ *album) (Report, error) {
				return auditSubtitles(ctx, reader.text, track)
			}))
		}
	}
	return tracks.Audit(ctx, &album{worst: map[string]float64{}})
}

// reader returns the viewer that reads text, or nil if there is no engine.
func (a *Video) reader() *textReader {
	if reader, ok := a.image.viewers[0].(textReader); ok {
		return &reader
	}
	return nil
}

func (a *Video) auditTrack(ctx context.Context, track footage.Track, album *album) (Report, error) {
	var all Report
	shown := timeline{open: map[findingSubject]*showing{}, album: album}
	album.last = nil // of another track
	duration, err := track.Watch(ctx, func(s footage.Sample) error {
		report, err := a.auditSample(ctx, s)
		if err != nil {
			return err
		}
		all.Checks = union(all.Checks, report.Checks)
		all.Omitted = max(all.Omitted, report.Omitted) // frames repeat one another
		return shown.advance(s, report.Findings)
	})
	all.Findings, all.Duration = shown.finish(duration), duration
	return all, err
}

// auditSample reads the areas that may hold new text. The cheap auditors glance
// at the frame whenever something has appeared; the user's, which may be remote,
// see it when it is read whole.
func (a *Video) auditSample(ctx context.Context, s footage.Sample) (Report, error) {
	reader := a.reader()
	var frame image.Image
	var due panel[image.Image]
	if s.Whole || s.Changed && len(a.image.glancers) > 0 {
		frame = s.Picture(math.MaxInt)
		due = append(due, a.image.glancers...)
	}
	if s.Whole {
		return append(due, a.image.viewers...).Audit(ctx, frame)
	}
	for _, area := range s.Areas {
		if reader != nil {
			due = append(due, Func[image.Image, Report](func(ctx context.Context, _ image.Image) (Report, error) {
				return reader.auditCrop(ctx, s.Crop(area), area.Min)
			}))
		}
	}
	return due.Audit(ctx, frame)
}

// auditCrop gives boxes in the frame from which crop was cut at corner.
func (a textReader) auditCrop(ctx context.Context, crop image.Image, corner image.Point) (Report, error) {
	report, err := a.Audit(ctx, crop)
	for i, f := range report.Findings {
		if f.Box != nil {
			report.Findings[i].Box = &Box{f.Box.X + corner.X, f.Box.Y + corner.Y, f.Box.Width, f.Box.Height}
		}
	}
	return report, err
}
