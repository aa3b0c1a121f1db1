package pipeline

import (
	"errors"
	"fmt"
)

// Errors that callers tell apart with [errors.Is].
var (
	ErrNotFound    = errors.New("not found")
	ErrInvalid     = errors.New("invalid input")
	ErrTooLarge    = errors.New("too large")
	ErrUnsupported = errors.New("unsupported media")
	ErrConflict    = errors.New("conflict")    // with an item's state, or with an idempotency key's first use
	ErrUnavailable = errors.New("unavailable") // a program that the call needs is not installed
	ErrClosed      = errors.New("the pipeline is closed")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrInvalid, fmt.Errorf(format, args...))
}
