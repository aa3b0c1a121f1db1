// Package client calls the HTTP API of auditd serve. It links none of the
// daemon: no database, queue or matcher.
//
// A call is repeated, with back-off and after any Retry-After, as long as that
// cannot make a change twice. A refusal is an [*Error].
package client

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A Config describes a [Client]. URL and Token are required.
type Config struct {
	URL   string // such as "http://127.0.0.1:8080"
	Token string

	// RetryFor is how long a call may be tried again: a minute if zero, and
	// not at all if negative. A call's context can end it sooner.
	RetryFor time.Duration

	// HTTPClient sends the requests. Its Timeout, if any, must leave room for
	// uploads and for waits of 30 seconds.
	HTTPClient *http.Client
}

// A Client is safe for concurrent use.
type Client struct{ config Config }

// New checks c. It makes no call.
func New(c Config) (*Client, error) {
	c.URL, c.Token = strings.TrimRight(strings.TrimSpace(c.URL), "/"), strings.TrimSpace(c.Token)
	if u, err := url.Parse(c.URL); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(c.URL, "?#") {
		return nil, errors.New("client: URL must be an address such as http://127.0.0.1:8080")
	}
	if c.Token == "" {
		return nil, errors.New("client: Token is empty")
	}
	c.RetryFor = cmp.Or(c.RetryFor, time.Minute)
	c.HTTPClient = cmp.Or(c.HTTPClient, &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
			MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: 10 * time.Second,
			ResponseHeaderTimeout: 15 * time.Minute, // the daemon may take ten to clean a video
		},
		// A redirect would turn a POST into a GET, whose answer looks like success.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	return &Client{c}, nil
}

// Ready returns nil once the daemon serves.
func (c *Client) Ready(ctx context.Context) error {
	return c.run(ctx, get("/readyz", nil))
}

// AuditText gives the verdict on a plain text, and stores nothing. An empty scene means "article".
func (c *Client) AuditText(ctx context.Context, scene, text string) (Result, error) {
	return c.AuditMarkup(ctx, scene, "", text)
}

// AuditMarkup is AuditText for a text in any format. The findings' spans are in the source.
func (c *Client) AuditMarkup(ctx context.Context, scene string, format Format, source string) (Result, error) {
	if err := checkUTF8(source); err != nil {
		return Result{}, err
	}
	body := struct {
		Text   string `json:"text"`
		Scene  string `json:"scene,omitempty"`
		Format Format `json:"format,omitempty"` // the daemon is quickest without one
	}{source, scene, format}
	return send[Result](ctx, c, request{method: http.MethodPost, path: "/v1/audit/text", repeatable: true}, body)
}
