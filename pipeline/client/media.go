package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Media is a picture or a video as the daemon keeps it, without its metadata.
type Media struct {
	ID     ID     `json:"id"`
	Type   string `json:"type"` // such as "image/png"
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	From   string `json:"from"` // the key or URL, if it was copied from the media bucket
}

// A Link reaches a private file without a token.
type Link struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Upload streams a file, such as an [*os.File] or a [*bytes.Reader], for a
// [Submission] to name. A copy left by a retry is cleaned up as unused.
func (c *Client) Upload(ctx context.Context, file io.ReaderAt, size int64) (Media, error) {
	return fetch[Media](ctx, c, request{
		method: http.MethodPost, path: "/v1/media", repeatable: true,
		body: io.NewSectionReader(file, 0, size), contentType: "application/octet-stream",
	})
}

// OpenMedia streams an upload, published or not. The caller closes it.
func (c *Client) OpenMedia(ctx context.Context, id ID) (io.ReadCloser, error) {
	return c.open(ctx, get(id.under("media"), nil))
}

// OpenEvidence streams a frame of an item's video, as a JPEG. The caller closes it.
func (c *Client) OpenEvidence(ctx context.Context, item ID, evidence string) (io.ReadCloser, error) {
	return c.open(ctx, get(item.under("items")+"/evidence/"+url.PathEscape(evidence), nil))
}

// Link makes a link to an upload that lasts for ttl, or five minutes if that is zero.
func (c *Client) Link(ctx context.Context, id ID, ttl time.Duration) (Link, error) {
	r := request{method: http.MethodPost, path: id.under("media") + "/link", repeatable: true}
	if ttl != 0 {
		r.query = url.Values{"ttl": {ttl.String()}}
	}
	return fetch[Link](ctx, c, r)
}
