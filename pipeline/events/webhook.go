package events

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/sync/errgroup"

	"github.com/moderation/moderation/internal/retryafter"
	"github.com/moderation/moderation/pipeline"
)

const (
	parallelCalls  = 8
	callTimeout    = 15 * time.Second
	maxRetryAfter  = time.Hour
	minSecretBytes = 24 // as the specification says
	maxFailures    = 32 // in one attempt at a batch; with more, the endpoint counts as down
)

var errGone = errors.New("the endpoint answered 410 Gone, and gets nothing more until a seek or a restart")

// A Webhook posts events as https://www.standardwebhooks.com describes.
type Webhook struct {
	url     string
	signers []*standardwebhooks.Webhook
	client  *http.Client

	mu        sync.Mutex
	batch     int64          // the first event of the batch that is being tried
	delivered map[int64]bool // its events that need not be sent again
	failures  int
	notBefore time.Time
	gone      bool            // the endpoint answered 410
	goneUntil <-chan struct{} // the end of the context in which it did
}

// NewWebhook signs with every secret, so that one can be replaced without a
// gap. A secret is whsec_ and at least 24 bytes in base64.
func NewWebhook(address string, secrets ...string) (*Webhook, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("a webhook's address is a URL such as https://example.com/hook")
	}
	// A / ends a password early: USER:PASS/WORD@HOST is read as host and port, and USER:P@SS/WORD@HOST as the host SS.
	if (u.User != nil || strings.Contains(u.Host, ":")) && strings.Contains(u.EscapedPath()+u.RawQuery+u.EscapedFragment(), "@") {
		return nil, errors.New("in a webhook's address, percent-encode any / ? # in the password, and any @ after the host")
	}
	const advice = `make one with: echo "whsec_$(openssl rand -base64 32)"`
	if len(secrets) == 0 {
		return nil, errors.New("a webhook needs a secret; " + advice)
	}
	w := &Webhook{url: address, client: &http.Client{
		Timeout:       callTimeout,
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: parallelCalls, IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for _, secret := range secrets {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
		if err != nil || len(key) < minSecretBytes {
			return nil, fmt.Errorf("a webhook's secret is at least %d bytes in base64; %s", minSecretBytes, advice)
		}
		signer, err := standardwebhooks.NewWebhookRaw(key)
		if err != nil {
			return nil, err
		}
		w.signers = append(w.signers, signer)
	}
	return w, nil
}

// Handle posts each event. Items go in parallel, and an item's next event only
// once the one before is accepted. It is not safe for concurrent use.
//
// After a 410, calls wait and send nothing for as long as the context of that
// call lasts. In [pipeline.Pipeline.Follow], a seek ends it.
func (w *Webhook) Handle(ctx context.Context, events []pipeline.Event) error {
	if err := w.awaitWelcome(ctx); err != nil {
		return err
	}
	if w.delivered == nil || w.batch != events[0].Seq {
		w.batch, w.delivered = events[0].Seq, map[int64]bool{}
	}
	w.failures = 0

	var items []pipeline.ID
	waiting := map[pipeline.ID][]pipeline.Event{}
	for _, e := range events {
		if w.delivered[e.Seq] {
			continue
		}
		if waiting[e.Item] == nil {
			items = append(items, e.Item)
		}
		waiting[e.Item] = append(waiting[e.Item], e)
	}
	var calls errgroup.Group
	calls.SetLimit(parallelCalls)
	for _, item := range items {
		calls.Go(func() error { return w.postInOrder(ctx, waiting[item]) })
	}
	switch err := calls.Wait(); {
	case w.gone:
		w.goneUntil = ctx.Done()
		return errGone
	case err != nil:
		return err
	case len(w.delivered) < len(events):
		return errors.New("the endpoint asked for a pause")
	}
	w.delivered = nil
	return nil
}

func (w *Webhook) awaitWelcome(ctx context.Context) error {
	if w.gone {
		select {
		case <-w.goneUntil:
			w.gone = false
		case <-ctx.Done():
		}
	}
	select {
	case <-time.After(time.Until(w.notBefore)):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (w *Webhook) postInOrder(ctx context.Context, events []pipeline.Event) error {
	for _, e := range events {
		if w.resting() {
			return nil // the call that caused this reports it
		}
		pause, err := w.post(ctx, e)
		w.note(e, pause, err)
		if err != nil {
			return fmt.Errorf("event %d: %w", e.Seq, err)
		}
	}
	return nil
}

func (w *Webhook) resting() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.gone || w.failures >= maxFailures || time.Now().Before(w.notBefore)
}

func (w *Webhook) note(e pipeline.Event, pause time.Duration, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		w.delivered[e.Seq] = true
		return
	}
	w.failures++
	w.gone = w.gone || errors.Is(err, errGone)
	if pause > 0 {
		w.notBefore = time.Now().Add(min(pause, maxRetryAfter))
	}
}

// post also returns the pause that a refusal asks for.
func (w *Webhook) post(ctx context.Context, e pipeline.Event) (time.Duration, error) {
	request, err := w.sign(ctx, e)
	if err != nil {
		return 0, err
	}
	response, err := w.client.Do(request)
	if err != nil {
		return 0, cmp.Or(errors.Unwrap(err), err) // without the URL, which may hold a secret
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // lets the connection be used again
	if response.StatusCode/100 == 2 {
		return 0, nil
	}
	if response.StatusCode == http.StatusGone {
		return 0, errGone
	}
	return retryafter.Parse(response.Header), fmt.Errorf("the endpoint answered %d", response.StatusCode)
}

func (w *Webhook) sign(ctx context.Context, e pipeline.Event) (*http.Request, error) {
	body, err := encode(e)
	if err != nil {
		return nil, err
	}
	id, now := messageID(e), time.Now()
	signatures := make([]string, len(w.signers))
	for i, signer := range w.signers {
		if signatures[i], err = signer.Sign(id, now, body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return request, nil
}
