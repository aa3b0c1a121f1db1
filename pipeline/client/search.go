package client

import (
	"context"
	"net/http"
	"net/url"
)

// Results are a page of hits, best first.
type Results struct {
	Hits []Hit `json:"hits"`
	Next int   `json:"next"` // the offset of the next page; 0 after the last
}

// A Hit is a published article.
type Hit struct {
	ID         ID         `json:"id"`
	Title      string     `json:"title"`
	URL        string     `json:"url"`
	Author     string     `json:"author"`
	ExternalID string     `json:"external_id"`
	Highlights Highlights `json:"highlights"`
}

// Highlights show where an article matches.
type Highlights struct {
	Title   []Part `json:"title"`
	Snippet []Part `json:"snippet"`
}

// A Part is a run of plain text, not HTML.
type Part struct {
	Text  string `json:"text"`
	Match bool   `json:"match"`
}

// Search finds published articles. A limit of zero means 20.
func (c *Client) Search(ctx context.Context, query string, offset, limit int) (Results, error) {
	return fetch[Results](ctx, c, get("/v1/search", url.Values{"q": {query}, "offset": {optional(offset)}, "limit": {optional(limit)}}))
}

// RebuildIndex starts indexing every published article again.
func (c *Client) RebuildIndex(ctx context.Context) error {
	return c.run(ctx, request{method: http.MethodPost, path: "/v1/search/rebuild", repeatable: true})
}
