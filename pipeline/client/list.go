package client

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"strconv"
	"time"
)

// An ItemFilter selects items. Its zero value selects all.
type ItemFilter struct {
	State                     State
	Scene, Author, ExternalID string
	Since, Until              time.Time // bound the time of creation
	After                     ID        // go on behind this item
}

// Items yields the items that match, newest first.
func (c *Client) Items(ctx context.Context, f ItemFilter) iter.Seq2[Item, error] {
	query := url.Values{"state": {string(f.State)}, "scene": {f.Scene}, "author": {f.Author}, "external_id": {f.ExternalID}, "after": {string(f.After)}}
	for name, t := range map[string]time.Time{"since": f.Since, "until": f.Until} {
		if !t.IsZero() {
			query.Set(name, t.Format(time.RFC3339Nano))
		}
	}
	return list[Item](ctx, c, "/v1/items", query, "items")
}

// Revision returns one of an item's revisions, which count from 1.
func (c *Client) Revision(ctx context.Context, id ID, number int) (Revision, error) {
	return fetch[Revision](ctx, c, get(id.under("items")+"/revisions/"+strconv.Itoa(number), nil))
}

// list yields the entries under a field of each page, fetching pages as they
// are needed. An error is the last thing it yields.
func list[T any](ctx context.Context, c *Client, path string, filter url.Values, field string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		query := url.Values{}
		maps.Copy(query, filter)
		for {
			entries, next, err := fetchPage[T](ctx, c, get(path, query), field)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if next == "" {
				return
			}
			query.Set("after", next)
		}
	}
}

func fetchPage[T any](ctx context.Context, c *Client, r request, field string) (entries []T, next string, err error) {
	page, err := fetch[map[string]json.RawMessage](ctx, c, r)
	if err != nil {
		return nil, "", err
	}
	if err = json.Unmarshal(page[field], &entries); err == nil && page["next"] != nil {
		err = json.Unmarshal(page["next"], &next)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s %s: the answer is not a page of %s: %w", r.method, r.path, field, err)
	}
	return entries, next, nil
}
