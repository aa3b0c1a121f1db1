package api

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-sql-driver/mysql"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/audit/remote"
	"github.com/moderation/moderation/internal/diskfull"
	"github.com/moderation/moderation/pipeline"
)

var statuses = []struct {
	cause  error
	status int
}{
	{pipeline.ErrNotFound, http.StatusNotFound},
	{pipeline.ErrInvalid, http.StatusUnprocessableEntity},
	{audit.ErrUnknownScene, http.StatusUnprocessableEntity},
	{pipeline.ErrTooLarge, http.StatusRequestEntityTooLarge},
	{pipeline.ErrUnsupported, http.StatusUnsupportedMediaType},
	{pipeline.ErrConflict, http.StatusConflict},
	{pipeline.ErrUnavailable, http.StatusServiceUnavailable},
	{pipeline.ErrForbidden, http.StatusForbidden},
	{pipeline.ErrRateLimited, http.StatusTooManyRequests},
	{pipeline.ErrBusy, http.StatusServiceUnavailable},
	{remote.ErrUnavailable, http.StatusServiceUnavailable},
	{pipeline.ErrClosed, http.StatusServiceUnavailable},
	{errStalled, http.StatusRequestTimeout},
}

// withRetryAfter tells the caller when to come back, if the cause knows.
func withRetryAfter(problem huma.StatusError, cause error) error {
	retry, ok := errors.AsType[*pipeline.RetryError](cause)
	if !ok {
		return problem
	}
	return huma.ErrorWithHeaders(problem, http.Header{"Retry-After": {strconv.Itoa(int(math.Ceil(retry.After.Seconds())))}})
}

// Problem gives an error its status. One that is no fault of the caller's is
// logged and not shown, as it may name paths and servers.
func (s *Services) Problem(ctx context.Context, call string, err error) huma.StatusError {
	for _, known := range statuses {
		if errors.Is(err, known.cause) {
			return huma.NewError(known.status, err.Error())
		}
	}
	if ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, io.ErrUnexpectedEOF)) {
		return huma.Error400BadRequest("the caller went away")
	}
	s.Log.Error("call failed", "call", call, "error", err)
	if diskfull.Is(err) {
		return huma.Error503ServiceUnavailable("the server's disk is full")
	}
	if isOutage(err) {
		return huma.Error503ServiceUnavailable("the database or the bucket cannot be reached; the server's log has the cause")
	}
	return huma.Error500InternalServerError("internal error; the server's log has the cause")
}

func isOutage(err error) bool {
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		const tooManyConnections, shuttingDown, connectionKilled = 1040, 1053, 1927
		return refusal.Number == tooManyConnections || refusal.Number == shuttingDown || refusal.Number == connectionKilled
	}
	return errors.As(err, new(*net.OpError)) || errors.As(err, new(*url.Error)) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, mysql.ErrInvalidConn)
}
