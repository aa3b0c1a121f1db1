package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/moderation/moderation/audit/internal/footage"
)

// framesAhead is how many frames of one video may wait behind the one being read.
const framesAhead = 3

// videoSlots bounds the ffmpeg processes, and so the frames held in memory.
var videoSlots = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// Video audits the text in a video's frames, which it gets from ffmpeg. It does
// not listen to sound. It is safe for concurrent use.
type Video struct{ image *Image }

// NewVideo returns an auditor that gives frames to image.
func NewVideo(image *Image) *Video { return &Video{image: image} }

// Audit reports the findings in a video, each with its box and the time for
// which it is shown. A video that is truncated, partly undecodable, unsupported
// or past a limit is an [ErrUnreadable].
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
	if _, ok := errors.AsType[footage.Fault](err); ok {
		err = fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	return report, err
}

// auditFile audits every video track, since players differ in which they show.
func (a *Video) auditFile(ctx context.Context, path string) (Report, error) {
	tracks, err := footage.Tracks(ctx, path)
	if err != nil {
		return Report{}, err
	}
	var report Report
	for _, track := range tracks {
		seen, err := a.auditTrack(ctx, track)
		if err != nil {
			return Report{}, err
		}
		report.Findings = append(report.Findings, seen.Findings...)
		report.Omitted += seen.Omitted
		report.Checks = union(report.Checks, seen.Checks)
		report.Duration = max(report.Duration, seen.Duration)
	}
	return report, nil
}

// auditTrack reads several frames at once, and takes their reports in order.
func (a *Video) auditTrack(ctx context.Context, track footage.Track) (Report, error) {
	type reading struct {
		frame  footage.Frame
		report chan Report
	}
	readings := make(chan reading, framesAhead)
	var duration float64
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		defer close(readings)
		duration, err = track.Pick(ctx, func(frame footage.Frame) {
			r := reading{frame, make(chan Report, 1)}
			readings <- r
			group.Go(func() error {
				report, err := a.image.viewers.Audit(ctx, frame.Picture)
				r.report <- report
				return err
			})
		})
		return err
	})
	var captions captionTimeline
	var all Report
	for r := range readings {
		report := <-r.report
		captions.add(r.frame, report.Findings)
		all.Checks = union(all.Checks, report.Checks)
		all.Omitted = max(all.Omitted, report.Omitted) // frames repeat one another
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	all.Findings, all.Duration = captions.finish(duration), duration
	return all, nil
}
