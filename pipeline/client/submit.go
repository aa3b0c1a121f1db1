package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"
)

const (
	longPoll  = "30s"                  // below the idle limit of common proxies
	pollPause = 200 * time.Millisecond // a daemon that is stopping answers a long poll at once
)

// A Submission is a new item. It needs an author, and a title, a body or media.
type Submission struct {
	Author     string          `json:"author"`
	Title      string          `json:"title,omitempty"`
	Body       string          `json:"body,omitempty"`
	Format     Format          `json:"format,omitempty"`     // Text if empty
	Media      []ID            `json:"media,omitempty"`      // from [Client.Upload]
	MediaFrom  []string        `json:"media_from,omitempty"` // keys or URLs in the daemon's media bucket
	Scene      string          `json:"scene,omitempty"`      // "article" if empty
	PublishAt  time.Time       `json:"publish_at,omitzero"`  // at once if zero
	Draft      bool            `json:"draft,omitempty"`
	ExternalID string          `json:"external_id,omitempty"` // returned with the item and its events
	Metadata   json.RawMessage `json:"metadata,omitempty"`    // likewise

	// IdempotencyKey is random if empty, which covers the client's own retries.
	// Set it, say to your row's ID, if your program may submit the item again.
	IdempotencyKey string `json:"-"`
}

// Submit returns once the item is durable. Its audit follows; see [Client.Wait].
func (c *Client) Submit(ctx context.Context, s Submission) (Item, error) {
	if err := checkUTF8(s.Author, s.Title, s.Body, s.ExternalID); err != nil {
		return Item{}, err
	}
	if strings.ContainsFunc(s.IdempotencyKey, unicode.IsControl) || strings.TrimSpace(s.IdempotencyKey) != s.IdempotencyKey {
		return Item{}, fmt.Errorf("%w: the idempotency key %.40q cannot be sent in a header", ErrInvalid, s.IdempotencyKey)
	}
	key := cmp.Or(s.IdempotencyKey, rand.Text())
	return send[Item](ctx, c, request{method: http.MethodPost, path: "/v1/items", idempotencyKey: key, repeatable: true}, s)
}

// Item returns an item as it stands.
func (c *Client) Item(ctx context.Context, id ID) (Item, error) {
	return fetch[Item](ctx, c, get(id.under("items"), nil))
}

// Wait returns the item once its latest revision has been audited and, if a
// page is due, the page is served. It does not wait for a person or for a
// later publish_at.
func (c *Client) Wait(ctx context.Context, id ID) (Item, error) {
	for {
		item, err := fetch[Item](ctx, c, get(id.under("items"), url.Values{"wait": {longPoll}}))
		if err != nil || !item.busy() {
			return item, err
		}
		if err := sleep(ctx, pollPause); err != nil {
			return item, err
		}
	}
}

func (i Item) busy() bool {
	return i.State == Auditing || i.Edit != nil && i.Edit.State == Auditing || i.State == Scheduled && !i.PublishAt.After(time.Now())
}
