package client

import (
	"context"
	"net/http"
	"time"
)

// The calls in this file, but for Delete, are not repeated when their answer is
// lost: a second one could undo what somebody else did in between. After an
// [ErrUnavailable], get the item to see whether the change was made.

// An Edit replaces an item's title, body, format and media.
type Edit struct {
	Title     string   `json:"title,omitempty"`
	Body      string   `json:"body,omitempty"`
	Format    Format   `json:"format,omitempty"`
	Media     []ID     `json:"media,omitempty"`
	MediaFrom []string `json:"media_from,omitempty"`
	Draft     bool     `json:"draft,omitempty"`
	Revision  int      `json:"revision,omitempty"` // if set, an [ErrConflict] unless it is the latest
}

// A Decision goes with a change of state. Its zero value will do.
type Decision struct {
	Reason   string `json:"reason,omitempty"`
	Revision int    `json:"revision,omitempty"` // if set, an [ErrConflict] unless it is the one at stake
}

// Edit adds a revision. The approved one stays live until this one is approved.
func (c *Client) Edit(ctx context.Context, id ID, e Edit) (Item, error) {
	if err := checkUTF8(e.Title, e.Body); err != nil {
		return Item{}, err
	}
	return send[Item](ctx, c, request{method: http.MethodPut, path: id.under("items")}, e)
}

// SubmitDraft sends a draft to its audit.
func (c *Client) SubmitDraft(ctx context.Context, id ID, d Decision) (Item, error) {
	return send[Item](ctx, c, action(id, "submit"), d)
}

// Reschedule sets when an item is published; the zero time means at once.
func (c *Client) Reschedule(ctx context.Context, id ID, at time.Time, d Decision) (Item, error) {
	return send[Item](ctx, c, action(id, "reschedule"), struct {
		Decision
		PublishAt time.Time `json:"publish_at,omitzero"`
	}{d, at})
}

// Cancel turns what is not yet live back into a draft.
func (c *Client) Cancel(ctx context.Context, id ID, d Decision) (Item, error) {
	return send[Item](ctx, c, action(id, "cancel"), d)
}

// Withdraw is Cancel that also removes what is live. It is the author's act.
func (c *Client) Withdraw(ctx context.Context, id ID, d Decision) (Item, error) {
	return send[Item](ctx, c, action(id, "withdraw"), d)
}

// Approve closes an item's open case in its favour.
func (c *Client) Approve(ctx context.Context, id ID, d Decision) (Item, error) {
	return send[Item](ctx, c, action(id, "approve"), d)
}

// Reject closes an item's open case against it.
func (c *Client) Reject(ctx context.Context, id ID, d Decision) (Item, error) {
	return send[Item](ctx, c, action(id, "reject"), d)
}

// Takedown hides an item until it is restored. It is the moderator's act.
func (c *Client) Takedown(ctx context.Context, id ID, d Decision) (Item, error) {
	return send[Item](ctx, c, action(id, "takedown"), d)
}

// Restore lifts a takedown, and approves nothing.
func (c *Client) Restore(ctx context.Context, id ID, d Decision) (Item, error) {
	return send[Item](ctx, c, action(id, "restore"), d)
}

// Delete erases an item's content and page. Its history stays.
func (c *Client) Delete(ctx context.Context, id ID) error {
	return c.run(ctx, request{method: http.MethodDelete, path: id.under("items"), repeatable: true})
}

func action(id ID, name string) request {
	return request{method: http.MethodPost, path: id.under("items") + "/" + name}
}
