package pipeline

import (
	"context"
	"time"
)

const (
	recordSize   = 500
	recordListed = 10
)

// An AuthorRecord says how an author's latest 500 items stand. Deleted ones are not in it.
type AuthorRecord struct {
	Author    string    `json:"author"`
	Items     int       `json:"items"`
	More      bool      `json:"more"` // there are earlier ones
	Live      int       `json:"live"` // published, approved or scheduled
	InReview  int       `json:"in_review"`
	Rejected  int       `json:"rejected"`
	TakenDown int       `json:"taken_down"`
	Since     time.Time `json:"since,omitzero"` // the first item of all

	Strikes []Strike `json:"strikes"` // the latest ten
}

// A Strike is an item that was rejected or taken down.
type Strike struct {
	Item   ID        `json:"item"`
	State  State     `json:"state"`
	Title  string    `json:"title"` // as of a [Headline]
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`

	revision int
}

func (s *Strike) columns() []any {
	return []any{&s.Item, &s.State, &s.Reason, (*instant)(&s.At), &s.revision}
}

// AuthorRecord returns an author's record, which is empty for a stranger.
func (p *Pipeline) AuthorRecord(ctx context.Context, author string) (AuthorRecord, error) {
	if author == "" {
		return AuthorRecord{}, invalid("author is empty")
	}
	theirs := " FROM items" + p.using("items_author") + " WHERE author = ? ORDER BY id"
	items, err := queryAll[Strike](ctx, p.sql, "SELECT id, state, reason, updated_at, revision"+theirs+" DESC LIMIT ?", author, recordSize+1)
	record := AuthorRecord{Author: author, Items: min(len(items), recordSize), More: len(items) > recordSize, Strikes: []Strike{}}
	if err != nil || len(items) == 0 {
		return record, err
	}
	for _, item := range items[:record.Items] {
		record.add(item)
	}
	for i, s := range record.Strikes {
		h, err := queryOne[Headline](ctx, p.sql, "SELECT "+headlineColumns+" FROM revisions r WHERE item_id = ? AND revision = ?", s.Item, s.revision)
		if err != nil {
			return record, err
		}
		record.Strikes[i].Title = h.Title
	}
	first, err := queryAll[number](ctx, p.sql, "SELECT created_at"+theirs+" LIMIT 1", author)
	if len(first) > 0 {
		record.Since = time.UnixMicro(int64(first[0])).UTC()
	}
	return record, err
}

func (r *AuthorRecord) add(item Strike) {
	switch item.State {
	case Published, Approved, Scheduled:
		r.Live++
	case InReview:
		r.InReview++
	case Rejected:
		r.Rejected++
	case TakenDown:
		r.TakenDown++
	}
	if (item.State == Rejected || item.State == TakenDown) && len(r.Strikes) < recordListed {
		r.Strikes = append(r.Strikes, item)
	}
}
