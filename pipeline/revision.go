package pipeline

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/moderation/moderation/pipeline/internal/markup"
)

// A Format says how a body is written.
type Format string

// The formats of a body.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// Content is one revision of an item, as it was submitted. It never changes.
type Content struct {
	Title  string  `json:"title"`
	Author string  `json:"author"`
	Format Format  `json:"format"`
	Body   string  `json:"body"`
	Media  []Media `json:"media"`
}

const contentColumns = "title, author, format, body, media"

func (c *Content) columns() []any {
	return []any{&c.Title, &c.Author, &c.Format, &c.Body, jsonColumn{&c.Media}}
}

type revision struct {
	Content
	scene     string
	hasPage   bool
	createdAt time.Time
}

func (r *revision) columns() []any {
	return append(r.Content.columns(), &r.scene, &r.hasPage, (*instant)(&r.createdAt))
}

func (p *Pipeline) loadRevision(ctx context.Context, id ID, number int) (revision, error) {
	return queryOne[revision](ctx, p.sql, "SELECT "+contentColumns+`, scene, has_page, r.created_at
		FROM revisions r JOIN items ON items.id = r.item_id WHERE r.item_id = ? AND r.revision = ?`, id, number)
}

// insertRevision stores c as the row's latest revision.
func (tx *transaction) insertRevision(row *itemRow, c Content) error {
	media, err := json.Marshal(c.Media)
	if err != nil {
		return err
	}
	err = tx.exec("INSERT INTO revisions (item_id, revision, "+contentColumns+", created_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		row.id, row.revision, c.Title, c.Author, c.Format, c.Body, string(media), micros(tx.now))
	if err != nil {
		return err
	}
	for _, m := range c.Media {
		if err := tx.exec("INSERT INTO revision_media (media_id, item_id, revision) VALUES (?, ?, ?)", m.ID, row.id, row.revision); err != nil {
			return err
		}
	}
	return nil
}

// lane is where c is audited.
func (c *Content) lane() Lane {
	switch {
	case slices.ContainsFunc(c.Media, Media.isVideo):
		return LaneVideo
	case len(c.Media) > 0:
		return LanePictures
	}
	return LaneText
}

// render is the one reading of a body, for the audit and for the page. Plain
// text is left as it is, without HTML.
func (c *Content) render(item ID) (doc markup.Document, err error) {
	files := markup.Files{}
	for _, m := range c.Media {
		files[m.source()] = markup.File{URL: m.publicName(item), Video: m.isVideo()}
	}
	switch c.Format {
	case Markdown:
		doc, err = markup.Markdown(c.Body, files)
	case HTML:
		doc, err = markup.HTML(c.Body, files)
	default:
		doc.Text = c.Body
	}
	if err != nil {
		return doc, permanent{err}
	}
	return doc, nil
}
