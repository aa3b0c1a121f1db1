package pipeline

import (
	"errors"
	"fmt"
	"time"
)

// Errors that callers tell apart with [errors.Is].
var (
	ErrNotFound    = errors.New("not found")
	ErrInvalid     = errors.New("invalid input")
	ErrTooLarge    = errors.New("too large")
	ErrUnsupported = errors.New("unsupported media")
	ErrConflict    = errors.New("conflict")     // with an item's state, or with an idempotency key's first use
	ErrUnavailable = errors.New("unavailable")  // a server, a program or room on a disk is missing
	ErrForbidden   = errors.New("forbidden")    // a link is forged or has expired, or a case is not for this reviewer
	ErrRateLimited = errors.New("rate limited") // in a [RetryError]
	ErrBusy        = errors.New("busy")         // likewise: the backlog of jobs is full
	ErrClosed      = errors.New("the pipeline is closed")
)

// A RetryError refuses, for now, a call that has nothing wrong with it.
type RetryError struct {
	After time.Duration // when to try again
	Err   error         // wraps [ErrRateLimited] or [ErrBusy]
}

func (e *RetryError) Error() string { return e.Err.Error() }

func (e *RetryError) Unwrap() error { return e.Err }

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrInvalid, fmt.Errorf(format, args...))
}
