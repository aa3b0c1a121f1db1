package scan

import (
	"context"
	"errors"
	"fmt"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/textfile"
)

// submitInput makes the tasks of one input. It fails only when ctx ends.
func (r *run) submitInput(ctx context.Context, in input) error {
	t := &task{path: in.path, first: true, size: in.size}
	if !r.Lines && !in.stream {
		t.audit = func(t *task) {
			s, err := r.open(in)
			t.record(r.auditWhole(ctx, s, err))
		}
		return r.submit(ctx, t)
	}
	s, err := r.open(in)
	if err == nil && r.Lines && s.class == audit.ClassText {
		defer s.Close()
		return r.submitLines(ctx, s)
	}
	t.audit = func(t *task) { t.record(r.auditWhole(ctx, s, err)) }
	t.weight = r.blockWeight() // which bounds the files that wait open
	return r.submit(ctx, t)
}

// blockWeight lets a few blocks wait for each worker. More would only hold memory.
func (r *run) blockWeight() int64 { return maxPendingBytes / int64(4*r.workers) }

// auditWhole audits what open returned as one item, and closes it.
func (r *run) auditWhole(ctx context.Context, s *source, err error) *item {
	if err != nil {
		return &item{err: err}
	}
	defer s.Close()
	it := new(item)
	if s.class == audit.ClassText {
		// However many the workers, they hold no more text than one may be long.
		size := min(s.size, maxTextBytes)
		if err := r.reading.Acquire(ctx, size); err != nil {
			return &item{err: err}
		}
		defer r.reading.Release(size)
		if it.text, it.err = r.readText(s); it.err == nil {
			r.auditText(ctx, it, r.markupOf(s.path))
		}
		return it
	}
	media, err := s.media()
	if err != nil {
		return &item{err: err}
	}
	auditMedia := (*audit.Moderator).AuditVideo
	if s.class == audit.ClassPicture {
		auditMedia = (*audit.Moderator).AuditImage
	}
	if it.Result, it.err = auditMedia(r.Moderator, ctx, r.Scene, media); it.err == nil && r.Baseline != nil {
		it.baseline, it.err = auditMedia(r.Baseline, ctx, r.Scene, media)
	}
	return it
}

func (r *run) auditText(ctx context.Context, it *item, format audit.Format) {
	if format == audit.Plain {
		it.err = r.Moderator.AuditTextInto(ctx, &it.Result, r.Scene, it.text)
	} else {
		it.Result, it.err = r.Moderator.AuditMarkup(ctx, r.Scene, format, it.text)
	}
	if it.err == nil && r.Baseline != nil {
		it.baseline, it.err = r.Baseline.AuditMarkup(ctx, r.Scene, format, it.text)
	}
}

var errTextTooLarge = fmt.Errorf("%w: the limit for one text is %d MiB; --lines reads a file of any size",
	textfile.ErrTooLarge, maxTextBytes>>20)

func (r *run) readText(s *source) (string, error) {
	if s.size > maxTextBytes {
		return "", errTextTooLarge
	}
	text, err := r.Encoding.ReadAll(s.content, int(s.size), maxTextBytes)
	if errors.Is(err, textfile.ErrTooLarge) {
		err = errTextTooLarge
	}
	return text, err
}

func (r *run) submitLines(ctx context.Context, s *source) error {
	text, encoding := r.Encoding.Decode(s.content)
	var counted int64
	for block, err := range textfile.Blocks(text, maxLineBytes) {
		t := &task{
			path: s.path, first: counted == 0, size: s.read - counted,
			weight: max(2*int64(len(block.Text)), r.blockWeight()), // garbage doubles what is held
		}
		counted = s.read
		t.audit = func(t *task) {
			if err != nil {
				t.record(&item{line: block.FirstLine, err: err})
				return
			}
			r.auditLines(ctx, t, block, encoding)
		}
		if err := r.submit(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) auditLines(ctx context.Context, t *task, block textfile.Block, encoding textfile.Encoding) {
	suspect := encoding.Check(block.Text) != nil
	it, format := new(item), r.markupOf(t.path)
	for n, line := range textfile.Lines(block.Text) {
		it.line, it.text, it.err = block.FirstLine+n-1, line, nil
		if suspect {
			if err := encoding.Check(line); err != nil {
				it.err = fmt.Errorf("the line %w", err)
			}
		}
		if it.err == nil {
			r.auditText(ctx, it, format)
		}
		t.record(it)
	}
}
