package events

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moderation/moderation/pipeline"
)

type countingEndpoint struct{ status, calls int }

func (e *countingEndpoint) RoundTrip(*http.Request) (*http.Response, error) {
	e.calls++
	return &http.Response{StatusCode: e.status, Body: http.NoBody}, nil
}

func TestAnEndpointThatIsGoneGetsNothingUntilItIsFollowedAnew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hook, err := NewWebhook("https://example.com", "whsec_b2xkIG9sZCBvbGQgb2xkIG9sZCBvbGQgb2xk")
		if err != nil {
			t.Fatal(err)
		}
		endpoint, batch := &countingEndpoint{status: http.StatusGone}, []pipeline.Event{{Seq: 1}, {Seq: 2}}
		hook.client.Transport = endpoint
		lease, cancel := context.WithTimeout(t.Context(), 24*time.Hour)
		defer cancel()
		for _, want := range []error{errGone, context.DeadlineExceeded} {
			if err := hook.Handle(lease, batch); !errors.Is(err, want) || endpoint.calls != 1 {
				t.Fatalf("%v after %d calls, want %v after one", err, endpoint.calls, want)
			}
		}
		*endpoint = countingEndpoint{status: http.StatusOK}
		if err := hook.Handle(t.Context(), batch); err != nil || endpoint.calls != len(batch) {
			t.Errorf("%v after %d calls, want each event once", err, endpoint.calls)
		}
	})
}
