package client_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moderation/moderation/pipeline/client"
)

// behind returns a client whose first few calls meet a fault on their way to d.
func (d *daemon) behind(t *testing.T, faults int32, fault http.HandlerFunc, retryFor time.Duration) (*client.Client, *atomic.Int32) {
	calls := new(atomic.Int32)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) <= faults {
			fault(w, r)
		} else {
			d.Config.Handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return must(client.New(client.Config{URL: proxy.URL, Token: token, RetryFor: retryFor})), calls
}

func (d *daemon) loseAnswer(_ http.ResponseWriter, r *http.Request) {
	d.Config.Handler.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func refuse(status int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
	}
}

func TestALostAnswerMakesNoChangeTwice(t *testing.T) {
	d, direct := start(t)
	c, calls := d.behind(t, 2, d.loseAnswer, 0)
	item := must(c.Submit(t.Context(), hello))
	if all := collect(direct.Items(t.Context(), client.ItemFilter{})); len(all) != 1 || calls.Load() != 3 {
		t.Errorf("%d items after %d calls", len(all), calls.Load())
	}

	c, calls = d.behind(t, 1, d.loseAnswer, 0)
	if _, err := c.Takedown(t.Context(), item.ID, client.Decision{}); !errors.Is(err, client.ErrUnavailable) || calls.Load() != 1 {
		t.Errorf("a decision: %v after %d calls", err, calls.Load())
	}
}

func TestAnUploadIsSentWholeAgain(t *testing.T) {
	d, direct := start(t)
	c, _ := d.behind(t, 1, d.loseAnswer, 0)
	file := picture()
	if got, want := must(c.Upload(t.Context(), file, file.Size())), must(direct.Upload(t.Context(), file, file.Size())); got.SHA256 != want.SHA256 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRetryAfter(t *testing.T) {
	d, _ := start(t)
	c, _ := d.behind(t, 1, refuse(http.StatusTooManyRequests, "1"), 0)
	began := time.Now()
	if _, err := c.Submit(t.Context(), hello); err != nil || time.Since(began) < time.Second {
		t.Errorf("%v after %v", err, time.Since(began))
	}

	c, calls := d.behind(t, 1, refuse(http.StatusTooManyRequests, "3600"), 0)
	_, err := c.Submit(t.Context(), hello)
	if refusal, ok := errors.AsType[*client.Error](err); !ok || !errors.Is(err, client.ErrRateLimited) || refusal.RetryAfter != time.Hour || calls.Load() != 1 {
		t.Errorf("a wait beyond RetryFor: %v after %d calls", err, calls.Load())
	}
}

func TestFollowOutlastsAnOutage(t *testing.T) {
	d, direct := start(t)
	must(direct.Wait(t.Context(), must(direct.Submit(t.Context(), hello)).ID))
	c, _ := d.behind(t, 3, refuse(http.StatusBadGateway, ""), -1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	seen := int64(1)
	for event, err := range c.Follow(ctx, seen) {
		if seen == 6 && errors.Is(err, context.Canceled) {
			return
		}
		if seen++; err != nil || event.Seq != seen {
			t.Fatalf("event %d: %+v, %v", seen, event, err)
		}
		switch seen {
		case 3:
			must(direct.Submit(ctx, hello))
		case 6:
			cancel()
		}
	}
	t.Error("the feed ended without an error")
}
