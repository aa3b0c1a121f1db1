package audit

import (
	"context"
	"errors"
)

// Image audits the text in pictures.
type Image struct {
	engine Engine
	text   Auditor[string, Report]
}

// NewImage returns an auditor that gives text what engine reads in a picture.
func NewImage(engine Engine, text Auditor[string, Report]) *Image {
	return &Image{engine: engine, text: text}
}

// Audit reports the findings in a picture.
func (a *Image) Audit(context.Context, Media) (Report, error) {
	return Report{}, errors.ErrUnsupported
}
