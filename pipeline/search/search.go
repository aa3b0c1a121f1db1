// Package search finds published articles, in SQLite FTS5 or in OpenSearch.
//
// The index follows the pipeline's events, and only proposes and ranks. Each
// hit is read from SQL and checked there, so an index that lags never shows
// what has been taken down or edited away.
package search

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/moderation/moderation/pipeline"
)

// Limits of paging.
const (
	MaxLimit = 100    // hits on a page
	MaxDepth = 10_000 // hits on all pages
)

const queryTimeout = 10 * time.Second

// How much more a match counts there than in the text.
const (
	titleWeight  = 5
	authorWeight = 2
)

// An Index is an [FTS5] or an [OpenSearch].
type Index interface {
	// identify creates the index if it is missing, and returns a name that no
	// other index has had, not even an earlier one in the same place.
	identify(ctx context.Context) (string, error)

	// apply stores documents that were read when the newest event was asOf.
	apply(ctx context.Context, documents []document, asOf int64) error

	// rank returns matching items, best first, and newest first among equals.
	rank(ctx context.Context, q query, offset, limit int) ([]pipeline.ID, error)

	Close() error
}

// A document holds an article's terms, or says that it is not published.
type document struct {
	id      pipeline.ID
	removed bool

	Title  string `json:"title"`
	Author string `json:"author"`
	Text   string `json:"text"`
}

// An Engine is safe for concurrent use. It keeps its index current during [Engine.Run].
type Engine struct {
	pipeline *pipeline.Pipeline
	index    Index
	log      *slog.Logger
}

// New returns the engine that finds p's articles through index.
func New(p *pipeline.Pipeline, index Index, log *slog.Logger) *Engine { return &Engine{p, index, log} }

// A Hit is a published article.
type Hit struct {
	ID         pipeline.ID `json:"id"`
	Title      string      `json:"title"`
	URL        string      `json:"url"`
	Author     string      `json:"author"`
	ExternalID string      `json:"external_id,omitempty"`
	Highlights Highlights  `json:"highlights"`
}

// Highlights show where an article matches.
type Highlights struct {
	Title   []Part `json:"title"`
	Snippet []Part `json:"snippet"`
}

// Results are a page of hits, best first.
type Results struct {
	Hits []Hit `json:"hits"`
	Next int   `json:"next,omitempty"` // the offset of the next page; 0 after the last
}

// Find returns articles that have every word of text, and every passage that
// it quotes. The offset is 0 or an earlier [Results.Next].
func (e *Engine) Find(ctx context.Context, text string, offset, limit int) (Results, error) {
	results := Results{Hits: []Hit{}}
	if offset < 0 || offset >= MaxDepth || limit < 1 || limit > MaxLimit {
		return results, fmt.Errorf("%w: offset is from 0 to %d, and limit from 1 to %d", pipeline.ErrInvalid, MaxDepth-1, MaxLimit)
	}
	q, err := parse(text)
	if err != nil || len(q) == 0 {
		return results, err
	}
	for want := limit + 1; offset < MaxDepth; want *= 4 {
		want = min(want, MaxDepth-offset)
		ids, err := e.index.rank(ctx, q, offset, want)
		if err != nil {
			if ctx.Err() != nil {
				return results, ctx.Err()
			}
			e.log.Error("search failed", "error", err)
			return results, fmt.Errorf("%w: the search index does not answer; the server's log has the cause", pipeline.ErrUnavailable)
		}
		for _, id := range ids {
			switch hit, err := e.confirm(ctx, q, id); {
			case errors.Is(err, pipeline.ErrNotFound):
			case err != nil:
				return results, err
			case len(results.Hits) == limit:
				results.Next = offset
				return results, nil
			default:
				results.Hits = append(results.Hits, hit)
			}
			offset++
		}
		if len(ids) < want {
			break
		}
	}
	return results, nil
}

// confirm returns [pipeline.ErrNotFound] unless the item is published and matches now.
func (e *Engine) confirm(ctx context.Context, q query, id pipeline.ID) (Hit, error) {
	a, err := e.pipeline.Article(ctx, id)
	if err != nil {
		return Hit{}, err
	}
	m := newMarker(q)
	inTitle, inText := m.mark(a.Title), m.mark(a.Text)
	if m.mark(a.Author); !m.satisfied() {
		return Hit{}, pipeline.ErrNotFound
	}
	return Hit{ID: id, Title: a.Title, URL: a.URL, Author: a.Author, ExternalID: a.ExternalID, Highlights: Highlights{
		Title: cut(a.Title, inTitle, span{0, len(a.Title)}), Snippet: snippet(a.Text, inText),
	}}, nil
}
