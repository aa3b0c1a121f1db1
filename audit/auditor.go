package audit

import "context"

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
