package pipeline

import (
	"cmp"
	"context"
	"fmt"

	"github.com/moderation/moderation/internal/markup"
)

// An Article is the text that readers of a published item see now. That is not
// the item's latest revision while an edit waits for approval.
type Article struct {
	ID                  ID
	URL                 string
	ExternalID          string
	Title, Author, Text string
}

type articleRow struct {
	Content
	id         ID
	externalID string
}

func (a *articleRow) columns() []any { return append(a.Content.columns(), &a.id, &a.externalID) }

// Article returns [ErrNotFound] unless the item is published.
func (p *Pipeline) Article(ctx context.Context, id ID) (Article, error) {
	articles, err := p.Articles(ctx, []ID{id})
	if article, ok := articles[id]; ok {
		return article, nil
	}
	return Article{}, fmt.Errorf("article %s: %w", id, cmp.Or(err, ErrNotFound))
}

// Articles returns those of a few items that are published, in one query.
func (p *Pipeline) Articles(ctx context.Context, ids []ID) (map[ID]Article, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	values := make([]any, len(ids))
	for i, id := range ids {
		values[i] = id
	}
	list, values := inList(values)
	// COALESCE keeps the planner from the index of states.
	rows, err := queryAll[articleRow](ctx, p.sql, "SELECT "+contentColumns+`, items.id, items.external_id
		FROM items JOIN revisions r ON r.item_id = items.id AND r.revision = items.live_revision
		WHERE items.id IN `+list+" AND COALESCE(items.state, '') = ?", append(values, Published)...)
	articles := make(map[ID]Article, len(rows))
	for _, row := range rows {
		// It was rendered once for its page. Should a later limit refuse it, its title still serves.
		doc, _ := row.render(row.id)
		articles[row.id] = Article{
			ID: row.id, URL: p.config.PagesURL + pageName(row.id), ExternalID: row.externalID,
			Title: markup.Line(row.Title), Author: markup.Line(row.Author), Text: doc.Text,
		}
	}
	return articles, err
}

// ChangedArticles returns the items, of scenes with pages, whose newest event
// is numbered from first to last. A consumer that mirrors [Pipeline.Article]
// can pass over the others, as a later event will bring them up.
func (p *Pipeline) ChangedArticles(ctx context.Context, first, last int64) ([]ID, error) {
	rows, err := queryAll[number](ctx, p.sql, `SELECT e.item_id FROM events e LEFT JOIN items i ON i.id = e.item_id
		WHERE e.seq BETWEEN ? AND ? AND (i.id IS NULL OR i.has_page <> 0)
		AND NOT EXISTS (SELECT 1 FROM events later WHERE later.item_id = e.item_id AND later.seq > e.seq)`, first, last)
	ids := make([]ID, len(rows))
	for i, id := range rows {
		ids[i] = ID(id)
	}
	return ids, err
}
