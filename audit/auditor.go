package audit

import (
	"context"
	"io"
	"slices"
)

// An Auditor examines an item of type T. The auditors of single parts ([Text],
// [Image], [Video] and your own) return a [Report] of what they saw; a
// [Moderator] returns a [Result], which adds the policy's verdict.
//
// An auditor that could not examine all of its item returns an error.
type Auditor[T, R any] interface {
	Audit(ctx context.Context, item T) (R, error)
}

// Func makes an Auditor of a function.
type Func[T, R any] func(ctx context.Context, item T) (R, error)

// Audit calls f.
func (f Func[T, R]) Audit(ctx context.Context, item T) (R, error) { return f(ctx, item) }

// Open gives an auditor of your own the bytes of a picture or a video.
func (m Media) Open() (io.ReadSeekCloser, error) {
	file, err := m.open()
	if err != nil {
		return nil, err
	}
	return file, nil
}

// combine runs first, unless it is nil, and then the others, as one auditor.
func combine[T any](first Auditor[T, Report], others []Auditor[T, Report]) Auditor[T, Report] {
	if first == nil {
		return panel[T](slices.Clone(others))
	}
	if len(others) == 0 {
		return first
	}
	return append(panel[T]{first}, others...)
}

// A panel merges the reports of several auditors, and fails if any of them does.
type panel[T any] []Auditor[T, Report]

func (p panel[T]) Audit(ctx context.Context, item T) (Report, error) {
	var all Report
	for _, a := range p {
		r, err := a.Audit(ctx, item)
		if err != nil {
			return Report{}, err
		}
		for _, f := range r.Findings {
			if err := f.validate(); err != nil {
				return Report{}, err
			}
		}
		all.Findings = append(all.Findings, r.Findings...)
		all.Omitted += r.Omitted
		all.Checks = union(all.Checks, r.Checks)
		all.Duration = max(all.Duration, r.Duration)
	}
	return all, nil
}
