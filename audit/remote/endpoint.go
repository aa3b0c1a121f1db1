package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/sony/gobreaker/v2"

	"github.com/moderation/moderation/internal/retryafter"
)

const (
	maxTries        = 4
	maxWaiting      = 30 * time.Second // over the tries of one call
	maxPause        = 5 * time.Minute  // however long Retry-After is
	breakerFailures = 5                // calls in a row
	breakerRest     = 10 * time.Second
	maxAnswerBytes  = 1 << 20
)

// An endpoint makes the calls of all audits, so that they back off together.
type endpoint struct {
	Config
	client      *http.Client
	breaker     *gobreaker.CircuitBreaker[[]result]
	pausedUntil atomic.Pointer[time.Time] // by Retry-After
}

func newEndpoint(c Config) *endpoint {
	e := &endpoint{Config: c, client: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute},
		Timeout:   c.Timeout,
		// Content goes to the configured address and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	e.pausedUntil.Store(new(time.Time))
	e.breaker = gobreaker.NewCircuitBreaker[[]result](gobreaker.Settings{
		Timeout:     breakerRest,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= breakerFailures },
		IsExcluded: func(err error) bool { // one author's content must not close the endpoint to all
			refused, ok := errors.AsType[*refusal](err)
			return ok && refused.blamesInput() || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
		},
	})
	return e
}

// moderate returns a valid result for each input.
func moderate[Input string | imageInput](ctx context.Context, e *endpoint, input []Input) ([]result, error) {
	body, err := json.Marshal(struct {
		Model string  `json:"model"`
		Input []Input `json:"input"`
	}{e.Model, input})
	if err != nil {
		return nil, err
	}
	results, err := e.breaker.Execute(func() ([]result, error) {
		return backoff.Retry(ctx, func() ([]result, error) { return e.try(ctx, body, len(input)) },
			backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(maxWaiting))
	})
	switch {
	case err == nil:
		return results, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, gobreaker.ErrOpenState) || errors.Is(err, gobreaker.ErrTooManyRequests):
		return nil, fmt.Errorf("%w: it failed %d times in a row, and is tried again every %v", ErrUnavailable, breakerFailures, breakerRest)
	}
	return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// try makes one request, and marks the failures that another would not mend.
func (e *endpoint) try(ctx context.Context, body []byte, inputs int) ([]result, error) {
	if err := e.sitOutPause(ctx); err != nil {
		return nil, backoff.Permanent(err)
	}
	response, answer, err := e.post(ctx, body)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the URL, whose query may hold a key
	}
	switch {
	case ctx.Err() != nil:
		return nil, backoff.Permanent(ctx.Err())
	case errors.Is(err, context.DeadlineExceeded):
		return nil, backoff.Permanent(fmt.Errorf("no answer within %v", e.Timeout))
	case err != nil:
		return nil, err
	case response.status == http.StatusOK:
		results, err := parseResults(answer, inputs)
		return results, backoff.Permanent(err)
	}
	refused := e.parseRefusal(response.status, answer)
	if !refused.passing() {
		return nil, backoff.Permanent(refused)
	}
	if response.pause > 0 {
		e.pausedUntil.Store(new(time.Now().Add(min(response.pause, maxPause))))
	}
	return nil, refused
}

func (e *endpoint) sitOutPause(ctx context.Context) error {
	pause := time.Until(*e.pausedUntil.Load())
	if pause <= 0 {
		return nil
	}
	if pause > maxWaiting {
		return fmt.Errorf("it asked not to be called for another %v", pause.Round(time.Second))
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

type responseHead struct {
	status int
	pause  time.Duration
}

func (e *endpoint) post(ctx context.Context, body []byte) (responseHead, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(body))
	if err != nil {
		return responseHead{}, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+e.APIKey)
	}
	response, err := e.client.Do(request)
	if err != nil {
		return responseHead{}, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	return responseHead{response.StatusCode, retryafter.Parse(response.Header)}, answer, err
}

func parseResults(answer []byte, inputs int) ([]result, error) {
	var parsed struct {
		Results []result `json:"results"`
	}
	if json.Unmarshal(answer, &parsed) != nil {
		return nil, errors.New("the answer is not a moderation result in JSON; check the url")
	}
	if len(parsed.Results) != inputs {
		return nil, fmt.Errorf("the answer has %d results for %d inputs", len(parsed.Results), inputs)
	}
	for _, r := range parsed.Results {
		if err := r.validate(); err != nil {
			return nil, err
		}
	}
	return parsed.Results, nil
}
