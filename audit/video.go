package audit

import (
	"context"
	"errors"
)

// Video audits the text in a video's frames.
type Video struct{ image *Image }

// NewVideo returns an auditor that gives frames to image.
func NewVideo(image *Image) *Video { return &Video{image: image} }

// Audit reports the findings in a video.
func (a *Video) Audit(context.Context, Media) (Report, error) {
	return Report{}, errors.ErrUnsupported
}
