package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// An Event records one change to an item.
type Event struct {
	Seq        int64           `json:"seq"` // counts all items' events from 1, in commit order
	Item       ID              `json:"item"`
	Revision   int             `json:"revision"`
	Type       string          `json:"type"`  // such as "submitted" or "published"
	State      State           `json:"state"` // after the change
	Actor      string          `json:"actor"`
	Reason     string          `json:"reason"`
	At         time.Time       `json:"at"`
	Scene      string          `json:"scene"`
	ExternalID string          `json:"external_id"`
	Metadata   json.RawMessage `json:"metadata"`
}

type eventList struct {
	Events []Event `json:"events"`
}

// History returns an item's events, oldest first.
func (c *Client) History(ctx context.Context, id ID) ([]Event, error) {
	history, err := fetch[eventList](ctx, c, get(id.under("items")+"/history", nil))
	return history.Events, err
}

// Events returns up to limit events after a Seq (100 if limit is zero), without waiting for any.
func (c *Client) Events(ctx context.Context, after int64, limit int) ([]Event, error) {
	return c.events(ctx, after, url.Values{"limit": {optional(limit)}})
}

func (c *Client) events(ctx context.Context, after int64, query url.Values) ([]Event, error) {
	query.Set("after", strconv.FormatInt(after, 10))
	page, err := fetch[eventList](ctx, c, get("/v1/events", query))
	return page.Events, err
}

// Follow yields every event after a Seq, once and in order, and waits for more.
// It outlasts outages, and ends by yielding an error: that of ctx, or one that
// waiting would not mend. Store the last Seq that you handled, to resume from.
func (c *Client) Follow(ctx context.Context, after int64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for seen := after; ; {
			events, err := c.events(ctx, seen, url.Values{"limit": {"1000"}, "wait": {longPoll}})
			if refusal, ok := errors.AsType[*Error](err); ok && refusal.RetryAfter > 0 {
				err = sleep(ctx, refusal.RetryAfter)
			} else if errors.Is(err, ErrUnavailable) || errors.Is(err, ErrRateLimited) || err == nil && len(events) == 0 {
				err = sleep(ctx, pollPause)
			}
			if err != nil {
				yield(Event{}, err)
				return
			}
			for _, e := range events {
				if !yield(e, nil) {
					return
				}
				seen = e.Seq
			}
		}
	}
}

// Consumers tells how far the daemon's webhooks, Kafka and search index have come.
func (c *Client) Consumers(ctx context.Context) ([]Progress, error) {
	answer, err := fetch[struct{ Consumers []Progress }](ctx, c, get("/v1/consumers", nil))
	return answer.Consumers, err
}

// SeekConsumer makes a consumer repeat or skip events, and go on after a Seq.
func (c *Client) SeekConsumer(ctx context.Context, name string, after int64) error {
	r := request{method: http.MethodPost, path: ID(name).under("consumers") + "/seek"}
	return c.run(ctx, r.withJSON(fmt.Appendf(nil, `{"after":%d}`, after)))
}

// Progress is where a consumer stands in the event feed.
type Progress struct {
	Name    string `json:"name"`
	After   int64  `json:"after"`           // the last event that it has handled
	Behind  int64  `json:"behind"`          // events that it has not
	Running bool   `json:"running"`         // on some node
	Error   string `json:"error,omitempty"` // of its last attempt
}
