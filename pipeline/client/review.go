package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"time"
)

// Report passes on a reader's objection to a live item. A reader counts once
// for a revision. It returns [ErrConflict] if the item is not live.
func (c *Client) Report(ctx context.Context, id ID, reader, reason string) error {
	if err := checkUTF8(reader, reason); err != nil {
		return err
	}
	body, err := json.Marshal(struct {
		Reader string `json:"reader"`
		Reason string `json:"reason"`
	}{reader, reason})
	if err != nil {
		return err
	}
	return c.run(ctx, repeatableAction(id, "report").withJSON(body))
}

// Appeal passes on an author's objection, in d's reason, to a rejection or a
// takedown. It returns [ErrConflict] if the revision has had its appeal.
func (c *Client) Appeal(ctx context.Context, id ID, d Decision) (Item, error) {
	return send[Item](ctx, c, repeatableAction(id, "appeal"), d)
}

// Reopen sends an item's latest revision, which was rejected, back to the queue.
func (c *Client) Reopen(ctx context.Context, id ID, d Decision) (Item, error) {
	return send[Item](ctx, c, action(id, "reopen"), d)
}

// A Case is one piece of work for a person.
type Case struct {
	ID        ID        `json:"id"`
	Item      ID        `json:"item"`
	Revision  int       `json:"revision"`
	Scene     string    `json:"scene"`
	Kind      string    `json:"kind"` // "review", "failure", "spot_check", "report", "appeal", "rescan" or "reopened"
	Reason    string    `json:"reason"`
	Job       ID        `json:"job"` // the dead job behind a failure
	OpenedAt  time.Time `json:"opened_at"`
	Deadline  time.Time `json:"deadline"`
	Escalated bool      `json:"escalated"` // by a person, or by waiting
	Senior    bool      `json:"senior"`    // by a person: it takes the permission review.escalated
	Score     float64   `json:"score"`     // of the highest finding
	Reports   int       `json:"reports"`

	// These two are set while a claim lasts.
	ClaimedBy    string    `json:"claimed_by"`
	ClaimedUntil time.Time `json:"claimed_until"`
}

// A CaseFilter selects open cases. Its zero value selects all.
type CaseFilter struct {
	Scene     string
	Escalated bool // only those that are
	After     ID   // go on behind this case
}

// Cases yields what waits for a person, oldest first.
func (c *Client) Cases(ctx context.Context, f CaseFilter) iter.Seq2[Case, error] {
	query := url.Values{"scene": {f.Scene}, "after": {string(f.After)}}
	if f.Escalated {
		query.Set("escalated", "true")
	}
	return list[Case](ctx, c, "/v1/cases", query, "cases")
}

// ClaimNext claims the most urgent case of a scene, or of any if that is empty,
// for ten minutes. It reports false if none waits for this token.
func (c *Client) ClaimNext(ctx context.Context, scene string) (Case, bool, error) {
	next, err := fetch[struct{ Case Case }](ctx, c,
		request{method: http.MethodPost, path: "/v1/queue/claim", query: url.Values{"scene": {scene}}, repeatable: true})
	return next.Case, next.Case.ID != "", err
}

// Claim claims an item's case, or renews the claim. It returns [ErrConflict] if somebody else has it.
func (c *Client) Claim(ctx context.Context, id ID) (Case, error) {
	return fetch[Case](ctx, c, repeatableAction(id, "claim"))
}

// Release gives an item's case back.
func (c *Client) Release(ctx context.Context, id ID) error {
	return c.run(ctx, repeatableAction(id, "release"))
}

// Skip gives an item's case back, and keeps [Client.ClaimNext] from offering it for an hour.
func (c *Client) Skip(ctx context.Context, id ID) error {
	return c.run(ctx, repeatableAction(id, "skip"))
}

// Escalate hands an item's case to the senior reviewers.
func (c *Client) Escalate(ctx context.Context, id ID, d Decision) (Item, error) {
	return send[Item](ctx, c, action(id, "escalate"), d)
}

func repeatableAction(id ID, name string) request {
	r := action(id, name)
	r.repeatable = true
	return r
}
