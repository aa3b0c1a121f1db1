package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

type request struct {
	method, path   string
	query          url.Values // empty values are left out
	idempotencyKey string
	body           *io.SectionReader
	contentType    string

	// repeatable means that arriving twice does no harm. Any other request is
	// sent again only when it is certain not to have been acted on.
	repeatable bool
}

func get(path string, query url.Values) request {
	return request{method: http.MethodGet, path: path, query: query, repeatable: true}
}

// send is fetch with a JSON body.
func send[Out, In any](ctx context.Context, c *Client, r request, in In) (out Out, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return fetch[Out](ctx, c, r.withJSON(body))
}

func (r request) withJSON(body []byte) request {
	r.body, r.contentType = io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body))), "application/json"
	return r
}

// fetch makes a call whose answer is JSON.
func fetch[Out any](ctx context.Context, c *Client, r request) (Out, error) {
	return call(ctx, c, r, func(body io.ReadCloser) (out Out, err error) {
		defer body.Close()
		answer, err := io.ReadAll(body)
		if err != nil {
			return out, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		return out, json.Unmarshal(answer, &out)
	})
}

// open makes a call whose answer the caller reads and closes.
func (c *Client) open(ctx context.Context, r request) (io.ReadCloser, error) {
	return call(ctx, c, r, func(body io.ReadCloser) (io.ReadCloser, error) { return body, nil })
}

// run makes a call whose answer does not matter.
func (c *Client) run(ctx context.Context, r request) error {
	body, err := c.open(ctx, r)
	if err != nil {
		return err
	}
	return body.Close()
}

// call tries r until read has taken an answer. When the time is up, it returns
// the last failure.
func call[Out any](ctx context.Context, c *Client, r request, read func(io.ReadCloser) (Out, error)) (out Out, err error) {
	deadline := time.Now().Add(c.config.RetryFor)
	if end, ok := ctx.Deadline(); ok && end.Before(deadline) {
		deadline = end
	}
	delays := backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 5 * time.Second}
	for {
		var body io.ReadCloser
		if body, err = c.try(ctx, r); err == nil {
			if out, err = read(body); err == nil {
				return out, nil
			}
		}
		delay := delays.NextBackOff()
		if refusal, ok := errors.AsType[*Error](err); ok {
			delay += refusal.RetryAfter
		}
		if !r.mayRepeatAfter(err) || delay > time.Until(deadline) {
			return out, fmt.Errorf("%s %s: %w", r.method, r.path, err)
		}
		if err := sleep(ctx, delay); err != nil {
			return out, err
		}
	}
}

func (r request) mayRepeatAfter(err error) bool {
	refusal, answered := errors.AsType[*Error](err)
	connection, broke := errors.AsType[*net.OpError](err)
	turnedAway := errors.Is(err, ErrRateLimited) || answered && refusal.Status == http.StatusServiceUnavailable && refusal.RetryAfter > 0
	neverSent := broke && connection.Op == "dial"
	return turnedAway || neverSent || r.repeatable && errors.Is(err, ErrUnavailable)
}

func (c *Client) try(ctx context.Context, r request) (io.ReadCloser, error) {
	out, err := http.NewRequestWithContext(ctx, r.method, c.config.URL+r.path, nil)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(r.query, func(_ string, values []string) bool { return values[0] == "" })
	out.URL.RawQuery = r.query.Encode()
	out.Header.Set("Authorization", "Bearer "+c.config.Token)
	if r.idempotencyKey != "" {
		out.Header.Set("Idempotency-Key", r.idempotencyKey)
	}
	if r.body != nil && r.body.Size() > 0 { // a reader for each try, as the transport may still be using the last
		out.Body, out.ContentLength = io.NopCloser(io.NewSectionReader(r.body, 0, r.body.Size())), r.body.Size()
		out.Header.Set("Content-Type", r.contentType)
	}
	response, err := c.config.HTTPClient.Do(out)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, errors.Unwrap(err)) // call names the URL
	case response.StatusCode >= 300:
		defer response.Body.Close()
		return nil, readError(response)
	}
	return response.Body, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// optional writes n for a query, in which zero is left out.
func optional(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
