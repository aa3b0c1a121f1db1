package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/moderation/moderation/internal/retryafter"
)

// Errors that callers tell apart with [errors.Is].
var (
	ErrInvalid      = errors.New("invalid input")
	ErrUnauthorized = errors.New("unauthorized")
	ErrNotFound     = errors.New("not found")
	ErrConflict     = errors.New("conflict") // with an item's state, or with an idempotency key's first use
	ErrTooLarge     = errors.New("too large")
	ErrUnsupported  = errors.New("unsupported media")
	ErrRateLimited  = errors.New("rate limited")
	ErrUnavailable  = errors.New("unavailable") // the daemon is busy, failing or out of reach
)

// An Error is the daemon's refusal of a call.
type Error struct {
	Status     int
	Detail     string
	RetryAfter time.Duration // zero if the daemon named none
}

func (e *Error) Error() string {
	if e.Detail == "" {
		return fmt.Sprintf("%d %s", e.Status, http.StatusText(e.Status))
	}
	return fmt.Sprintf("%d %s: %s", e.Status, http.StatusText(e.Status), e.Detail)
}

// Unwrap returns the error of this package that the status stands for, if any.
func (e *Error) Unwrap() error {
	switch e.Status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return ErrInvalid
	case http.StatusUnauthorized, http.StatusForbidden:
		return ErrUnauthorized
	case http.StatusNotFound:
		return ErrNotFound
	case http.StatusConflict:
		return ErrConflict
	case http.StatusRequestEntityTooLarge:
		return ErrTooLarge
	case http.StatusUnsupportedMediaType:
		return ErrUnsupported
	case http.StatusTooManyRequests:
		return ErrRateLimited
	}
	if e.Status >= 500 || e.Status == http.StatusRequestTimeout {
		return ErrUnavailable
	}
	return nil
}

func readError(response *http.Response) *Error {
	var problem struct {
		Detail string
		Errors []struct{ Message, Location string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&problem) // a proxy's page has only its status
	for _, field := range problem.Errors {
		problem.Detail += fmt.Sprintf("; %s (%s)", field.Message, field.Location)
	}
	return &Error{Status: response.StatusCode, Detail: problem.Detail, RetryAfter: retryafter.Parse(response.Header)}
}

// checkUTF8 refuses what encoding/json would quietly replace, so that the
// text that is audited is the text that the caller holds.
func checkUTF8(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%w: %.40q is not UTF-8", ErrInvalid, text)
		}
	}
	return nil
}
