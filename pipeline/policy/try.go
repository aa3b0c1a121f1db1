package policy

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/pipeline"
)

// A Trial is the verdict on one sample, now and under the draft.
type Trial struct {
	Live  audit.Result `json:"live,omitzero" required:"false" doc:"Absent if only the draft has the scene"`
	Draft audit.Result `json:"draft"`
}

// Try audits a sample under both. Neither asks a remote auditor.
func (s *Store) Try(ctx context.Context, sample audit.Post) (t Trial, err error) {
	if len(sample.Body) > pipeline.MaxBodyBytes {
		return t, fmt.Errorf("%w: the text has more than %d bytes", pipeline.ErrTooLarge, pipeline.MaxBodyBytes)
	}
	draft, err := s.DraftModerator(ctx)
	if err != nil {
		return t, err
	}
	if t.Draft, err = draft.Audit(ctx, sample); errors.Is(err, audit.ErrUnreadable) {
		return t, invalid(err)
	} else if err != nil {
		return t, err
	}
	if t.Live, err = s.local.Load().Audit(ctx, sample); errors.Is(err, audit.ErrUnknownScene) {
		t.Live, err = audit.Result{}, nil // the draft adds it
	}
	return t, err
}

// ReadPicture reads a picture to try or to block, of the size that an item's may have.
func ReadPicture(r io.Reader) (audit.Media, error) {
	data, err := io.ReadAll(io.LimitReader(r, pipeline.MaxPictureBytes+1))
	if len(data) > pipeline.MaxPictureBytes {
		err = fmt.Errorf("%w: the limit for a picture is %d MiB", pipeline.ErrTooLarge, pipeline.MaxPictureBytes>>20)
	}
	return audit.Bytes(data), err
}
