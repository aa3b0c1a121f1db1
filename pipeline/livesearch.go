package pipeline

import (
	"context"
	"strings"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/markup"
)

const liveSearchBudget = 40 * time.Millisecond

// A Match is an item that a [Selection] found.
type Match struct {
	ID        ID          `json:"id"`
	Revision  int         `json:"revision"` // the one that matched
	State     State       `json:"state"`    // now
	Scene     string      `json:"scene"`
	Title     string      `json:"title"`
	Author    string      `json:"author"`
	CreatedAt time.Time   `json:"created_at"`
	Excerpt   Excerpt     `json:"excerpt"`
	Doubt     audit.Doubt `json:"doubt,omitempty"` // why the word may be there by chance
	Media     ID          `json:"media,omitempty"` // its copy of the picture
}

// A MatchPage is what one call of [Pipeline.SearchLive] found.
type MatchPage struct {
	Matches  []Match   `json:"matches"`
	Examined int       `json:"examined"`
	Unread   int       `json:"unread"`           // examined items with a part that could not be read
	Next     ID        `json:"next,omitempty"`   // for [Cursor.After]; zero at the end
	Reached  time.Time `json:"reached,omitzero"` // about when the items at Next were made
}

// SearchLive finds, newest first, the items of any scene that are published,
// approved or scheduled. It reads the items themselves, and only for a moment at
// a time: a page may be short or empty, and the search ends when Next is zero.
func (p *Pipeline) SearchLive(ctx context.Context, s Selection, c Cursor) (MatchPage, error) {
	sel, err := p.compileSelection(ctx, s)
	if err != nil {
		return MatchPage{}, err
	}
	r, err := sel.search(ctx, c.After, c.size(), liveSearchBudget)
	if err != nil {
		return MatchPage{}, err
	}
	page := MatchPage{Matches: make([]Match, len(r.found)), Examined: r.examined, Unread: r.unread, Next: r.next, Reached: madeAt(r.next)}
	for i, found := range r.found {
		if page.Matches[i], err = p.describeSighting(ctx, found); err != nil {
			return MatchPage{}, err
		}
	}
	return page, nil
}

func (p *Pipeline) compileSelection(ctx context.Context, s Selection) (*selector, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	s.Word = strings.TrimSpace(s.Word)
	l, err := p.likenessOf(ctx, s.Picture)
	if err != nil {
		return nil, err
	}
	return p.newSelector(s, l)
}

// madeAt is the inverse of firstID. It gives the zero time for 0.
func madeAt(id ID) time.Time {
	if id == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(id)>>(numberBits+counterBits) + epochMillis).UTC()
}

type matchRow struct {
	Match
	body string
}

func (m *matchRow) columns() []any {
	return []any{&m.State, &m.Scene, (*instant)(&m.CreatedAt), &m.Title, &m.Author, &m.body}
}

func (p *Pipeline) describeSighting(ctx context.Context, s sighting) (Match, error) {
	m, err := queryOne[matchRow](ctx, p.sql, `SELECT state, scene, items.created_at, title, r.author, body
		FROM items JOIN revisions r ON r.item_id = id WHERE id = ? AND r.revision = ?`, s.item, s.revision)
	m.ID, m.Revision, m.Doubt, m.Media = s.item, s.revision, s.spot.Doubt, s.spot.Media
	switch s.spot.Part {
	case "title":
		m.Excerpt = excerptOf(markup.Line(m.Title), s.spot)
	case "author":
		m.Excerpt = excerptOf(markup.Line(m.Author), s.spot)
	default:
		m.Excerpt = excerptOf(m.body, s.spot)
	}
	return m.Match, err
}
