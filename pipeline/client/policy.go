package client

import (
	"context"
	"io"
	"net/url"
	"strings"
)

// OpenPolicy returns the policy in force, as the JSON of a rulebook.Book. Lists
// whose digests are in have come without their entries. The call is made only
// once. Package follow keeps a moderator on the policy with it.
func (c *Client) OpenPolicy(ctx context.Context, have ...string) (io.ReadCloser, error) {
	return c.try(ctx, get("/v1/policy/export", url.Values{"have": {strings.Join(have, ",")}}))
}
