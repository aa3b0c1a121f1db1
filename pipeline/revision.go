package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moderation/moderation/internal/markup"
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

const contentColumns = "title, r.author, format, body, media"

func (c *Content) columns() []any {
	return []any{&c.Title, &c.Author, &c.Format, &c.Body, jsonColumn{&c.Media}}
}

// check is given the number of media, which are looked up only afterwards.
func (c *Content) check(media int) error {
	switch err := cmp.Or(checkText("body", c.Body, MaxBodyBytes), checkText("title", c.Title, maxTitle)); {
	case err != nil:
		return err
	case strings.TrimSpace(c.Body) == "" && strings.TrimSpace(c.Title) == "" && media == 0:
		return invalid("there is no body, title or media")
	case !slices.Contains([]Format{Text, Markdown, HTML}, c.Format):
		return invalid("format %.40q is not text, markdown or html", c.Format)
	case media > maxMedia:
		return fmt.Errorf("%w: %d media files; the limit is %d", ErrTooLarge, media, maxMedia)
	}
	return nil
}

func (c *Content) equal(d Content) bool {
	return c.Title == d.Title && c.Author == d.Author && c.Format == d.Format && c.Body == d.Body && slices.EqualFunc(c.Media, d.Media, Media.same)
}

// A Revision is one version of an item, with its audit.
type Revision struct {
	Number int `json:"revision"`
	Assessment
	Content
	CreatedAt time.Time `json:"created_at"`
}

const selectRevision = "SELECT r.revision, result, " + contentColumns + `, created_at FROM revisions r
	LEFT JOIN audits a ON a.item_id = r.item_id AND a.revision = r.revision WHERE r.item_id = ? AND r.revision = ?`

func (r *Revision) columns() []any {
	r.Assessment = noAssessment()
	return slices.Concat([]any{&r.Number, jsonColumn{&r.Assessment}}, r.Content.columns(), []any{(*instant)(&r.CreatedAt)})
}

// Revision returns one of an item's revisions, which count from 1.
func (p *Pipeline) Revision(ctx context.Context, id ID, number int) (Revision, error) {
	r, err := queryOne[Revision](ctx, p.sql, selectRevision, id, number)
	if err != nil {
		return r, fmt.Errorf("revision %d of item %s: %w", number, id, err)
	}
	if r.Author == "" {
		return Revision{}, errDeleted(id)
	}
	return r, nil
}

// revision is what a job needs of one.
type revision struct {
	Content
	scene     string
	hasPage   bool
	toAudit   bool      // it is the latest, and has no outcome
	createdAt time.Time // of the item
}

func (r *revision) columns() []any {
	return append(r.Content.columns(), &r.scene, &r.hasPage, &r.toAudit, (*instant)(&r.createdAt))
}

func loadRevision(ctx context.Context, s *statements, id ID, number int) (revision, error) {
	return queryOne[revision](ctx, s, "SELECT "+contentColumns+`, scene, has_page,
		items.revision = r.revision AND outcome = ? AND deleted = 0, items.created_at
		FROM revisions r JOIN items ON items.id = r.item_id WHERE r.item_id = ? AND r.revision = ?`, pending, id, number)
}

func firstOutcome(draft bool) outcome {
	if draft {
		return drafted
	}
	return pending
}

// addRevision stores c as the row's latest revision and, unless it is a draft, has it audited.
func (p *Pipeline) addRevision(tx *transaction, row *itemRow, c Content) error {
	media, err := json.Marshal(c.Media)
	if err != nil {
		return err
	}
	err = tx.exec("INSERT INTO revisions (item_id, revision, title, author, format, body, media, created_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		row.id, row.revision, c.Title, c.Author, c.Format, c.Body, string(media), micros(tx.now))
	if err != nil {
		return err
	}
	for _, m := range c.Media {
		if err := tx.useUpload(row, m.ID); err != nil {
			return err
		}
	}
	if row.outcome == drafted {
		return nil
	}
	return p.enqueue(tx, jobAudit, c.lane(), row, tx.now)
}

// auditAgain has the row's latest revision audited.
func (p *Pipeline) auditAgain(tx *transaction, row *itemRow) error {
	latest, err := loadRevision(tx.ctx, tx.sql, row.id, row.revision)
	if err != nil {
		return err
	}
	return p.enqueue(tx, jobAudit, latest.lane(), row, tx.now)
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
