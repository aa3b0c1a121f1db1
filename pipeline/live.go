package pipeline

import (
	"cmp"
	"context"
	"math"
	"time"
)

// walkStride is how many items one step of a walk passes, live or not.
const walkStride = 100

// A liveItem is an approved revision that readers see, or will at its time.
type liveItem struct {
	id     ID
	number int // of the revision
	state  State
	revision
}

func (l *liveItem) columns() []any {
	return append(l.Content.columns(), &l.id, &l.number, &l.state, &l.scene, &l.hasPage, (*instant)(&l.createdAt))
}

// A liveWalk goes through the live items, newest first. The zero value passes them all.
type liveWalk struct {
	author, scene string
	since         time.Time
	withMedia     bool
}

type idRange struct{ count, first, last int64 }

func (r *idRange) columns() []any { return []any{&r.count, &r.first, &r.last} }

// stride returns the next IDs of a walk, live or not, below before (all if 0).
func (p *Pipeline) stride(ctx context.Context, w liveWalk, before ID) (idRange, error) {
	along := query{"SELECT id FROM items WHERE id < ?", []any{cmp.Or(before, math.MaxInt64)}}
	along.and(!w.since.IsZero(), "id >= ?", firstID(w.since.Add(-idLeeway)))
	along.and(w.author != "", "author = ?", w.author)
	return queryOne[idRange](ctx, p.sql, "SELECT COUNT(*), COALESCE(MIN(id), 0), COALESCE(MAX(id), 0) FROM ("+
		along.text+" ORDER BY id DESC LIMIT ?) stride", append(along.args, walkStride)...)
}

// walkLive takes one step, of bounded cost, among the IDs below before (all if
// 0). It may find nothing though there is more: the walk ends when next is 0.
func (p *Pipeline) walkLive(ctx context.Context, w liveWalk, before ID) (items []liveItem, next ID, err error) {
	stride, err := p.stride(ctx, w, before)
	if err != nil || stride.count == 0 {
		return nil, 0, err
	}

	q := query{text: "SELECT " + contentColumns + `, id, live_revision, state, scene, has_page, items.created_at
		FROM items JOIN revisions r ON r.item_id = id AND r.revision = live_revision
		WHERE id BETWEEN ? AND ? AND taken_down = 0`, args: []any{stride.first, stride.last}}
	q.and(w.author != "", "items.author = ?", w.author)
	// COALESCE hides the scene's index, which MariaDB would read from its end at every step.
	q.and(w.scene != "", "COALESCE(scene, '') = ?", w.scene)
	q.and(!w.since.IsZero(), "items.created_at >= ?", micros(w.since))
	q.and(w.withMedia, "LENGTH(media) > ?", len("null"))
	items, err = queryAll[liveItem](ctx, p.sql, q.text+" ORDER BY id DESC", q.args...)
	if stride.count == walkStride {
		next = ID(stride.first)
	}
	return items, next, err
}
