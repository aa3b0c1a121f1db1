package pipeline

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/moderation/moderation/audit"
)

// A Past is an item's last audited revision, for a backtest.
type Past struct {
	Item      ID
	Revision  int
	CreatedAt time.Time
	Decision  EventType // a person's on this revision: [EventApproved], [EventRejected] or none
	HasMedia  bool

	content revision
	audit   []byte // decoded by whoever replays it, as reading is the bottleneck
}

// lastDecision is a person's on the revision r. Only an item with a case can have one.
// "+ 0" keeps a planner from walking all events backwards.
const lastDecision = `COALESCE(CASE WHEN EXISTS (SELECT 1 FROM cases c WHERE c.item_id = r.item_id) THEN (
	SELECT type FROM events e WHERE e.item_id = r.item_id AND e.revision = r.revision AND type IN ('approved', 'rejected')
	ORDER BY seq + 0 DESC LIMIT 1) END, '')`

const selectPast = "SELECT " + contentColumns + ", id, r.revision, scene, has_page, items.created_at, result, " + lastDecision + `
	FROM items JOIN revisions r ON r.item_id = id
		AND r.revision = CASE WHEN outcome IN ('drafted', 'pending') THEN live_revision ELSE items.revision END
	LEFT JOIN audits a ON a.item_id = id AND a.revision = r.revision
	WHERE id BETWEEN ? AND ? AND deleted = 0 AND items.created_at >= ? ORDER BY id DESC`

func (p *Past) columns() []any {
	return append(p.content.Content.columns(), &p.Item, &p.Revision, &p.content.scene, &p.content.hasPage, (*instant)(&p.CreatedAt), &p.audit, &p.Decision)
}

// Moderator returns the one that audits the items.
func (p *Pipeline) Moderator() *audit.Moderator { return p.config.Moderator }

// CountPast estimates how many items [Pipeline.Past] gives, and counts no further than limit.
func (p *Pipeline) CountPast(ctx context.Context, since time.Time, limit int) (int, error) {
	n, err := queryOne[number](ctx, p.sql, "SELECT COUNT(*) FROM (SELECT 1 FROM items WHERE id >= ? LIMIT ?) recent", firstID(since), limit)
	return int(n), err
}

// Past gives the items made since a time, newest first, a few at once. It holds nothing open between them.
func (p *Pipeline) Past(ctx context.Context, since time.Time) iter.Seq2[[]Past, error] {
	return func(yield func([]Past, error) bool) {
		for before := ID(0); ; {
			stride, err := p.stride(ctx, liveWalk{since: since}, before)
			if err == nil && stride.count == 0 {
				return
			}
			var items []Past
			if err == nil {
				items, err = queryAll[Past](ctx, p.sql, selectPast, stride.first, stride.last, micros(since))
			}
			for i := range items {
				items[i].HasMedia = len(items[i].content.Media) > 0
			}
			if !yield(items, err) || err != nil {
				return
			}
			before = ID(stride.first)
		}
	}
}

// Replayable returns the item for [audit.Moderator.Replay], without its media.
func (p *Past) Replayable() (audit.Replay, error) {
	var earlier struct{ Findings []audit.Finding }
	if err := (jsonColumn{&earlier}).Scan(p.audit); err != nil {
		return audit.Replay{}, err
	}
	// Rendering costs as much as all the rest, and next to no page has other text than its body.
	withPage := slices.ContainsFunc(earlier.Findings, func(f audit.Finding) bool { return f.Part == "page" })
	return p.content.replayable(p.Item, earlier.Findings, withPage)
}
