package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/moderation/moderation/audit"
)

// A HitOutcome is what a re-scan did to an item.
type HitOutcome string

// The outcomes of a hit.
const (
	HitInReview   HitOutcome = "in_review"
	HitTakenDown  HitOutcome = "taken_down"
	HitCapped     HitOutcome = "capped"     // sent to review, as the day's takedowns were used up
	HitUnreadable HitOutcome = "unreadable" // it could not be checked, and stays live
	HitUndone     HitOutcome = "undone"
	HitKept       HitOutcome = "kept" // an undo left it as it was
)

// A RescanHit is an item that a re-scan acted on.
type RescanHit struct {
	Item     ID         `json:"item"`
	Revision int        `json:"revision"`
	Sweep    Sweep      `json:"sweep"`
	Outcome  HitOutcome `json:"outcome"`
	At       time.Time  `json:"at"`

	// These are the item's as it stands.
	State   State  `json:"state"`
	Excerpt string `json:"excerpt"`

	// These are of the worst that re-scans have found in it.
	Kind     audit.Kind `json:"kind,omitempty"`
	Category string     `json:"category,omitempty"`
	Entry    string     `json:"entry,omitempty"`
}

type hitRow struct {
	RescanHit
	policy int
}

const selectHits = "SELECT policy, item_id, sweep, revision, outcome, at FROM rescan_hits "

func (h *hitRow) columns() []any {
	return []any{&h.policy, &h.Item, &h.Sweep, &h.Revision, &h.Outcome, (*instant)(&h.At)}
}

// A RescanHitPage is part of a list of hits.
type RescanHitPage struct {
	Hits []RescanHit `json:"hits"`
	Next ID          `json:"next,omitempty"` // for [Cursor.After]; zero at the end
}

// RescanHits lists the hits of a version's re-scan, newest item first: those of one outcome, or all if it is empty.
func (p *Pipeline) RescanHits(ctx context.Context, policy int, outcome HitOutcome, c Cursor) (RescanHitPage, error) {
	q := query{text: selectHits + "WHERE policy = ?", args: []any{policy}}
	if outcome != "" {
		q = query{selectHits + p.using("rescan_hits_outcome") + " WHERE policy = ? AND outcome = ?", []any{policy, outcome}}
	}
	q.and(c.After != 0, "item_id < ?", c.After)
	rows, err := queryAll[hitRow](ctx, p.sql, q.text+" ORDER BY item_id DESC LIMIT ?", append(q.args, c.size()+len(allSweeps))...)
	if err != nil {
		return RescanHitPage{}, err
	}
	page := RescanHitPage{Hits: []RescanHit{}}
	for i, h := range rows {
		if i >= c.size() && h.Item != rows[i-1].Item {
			page.Next = rows[i-1].Item
			break
		}
		item, err := loadItem(ctx, p.sql, h.Item)
		if err != nil {
			return RescanHitPage{}, err
		}
		rev, err := queryOne[Revision](ctx, p.sql, selectRevision, h.Item, h.Revision)
		if err != nil {
			return RescanHitPage{}, err
		}
		found, err := loadRescanned(ctx, p.sql, h.Item, h.Revision)
		if err != nil {
			return RescanHitPage{}, err
		}
		worst := worstFinding(found)
		h.State, h.Excerpt = item.state(), rev.Excerpt(worst.Part, worst.Start)
		h.Kind, h.Category, h.Entry = worst.Kind, worst.Category, worst.Entry
		page.Hits = append(page.Hits, h.RescanHit)
	}
	if n := len(rows); n == c.size()+len(allSweeps) && page.Next == 0 {
		page.Next = rows[n-1].Item
	}
	return page, nil
}

// setOutcome records a hit or changes its outcome, and keeps the counts.
func (tx *transaction) setOutcome(h hitRow, outcome HitOutcome) error {
	earlier, err := tx.loadHit(h)
	if err == nil {
		err = tx.countHits(h.policy, earlier.Outcome, -1)
	}
	if ignoring(err, ErrNotFound) != nil {
		return err
	}
	err = tx.exec("REPLACE INTO rescan_hits (policy, item_id, sweep, revision, outcome, at) VALUES (?, ?, ?, ?, ?, ?)",
		h.policy, h.Item, h.Sweep, h.Revision, outcome, micros(tx.now))
	if err != nil {
		return err
	}
	return tx.countHits(h.policy, outcome, 1)
}

func (tx *transaction) loadHit(h hitRow) (hitRow, error) {
	return queryOne[hitRow](tx.ctx, tx.sql, selectHits+"WHERE policy = ? AND item_id = ? AND sweep = ?", h.policy, h.Item, h.Sweep)
}

func (tx *transaction) countHits(policy int, outcome HitOutcome, more int) error {
	err := tx.execGuarded("UPDATE rescan_counts SET hits = hits + ? WHERE policy = ? AND outcome = ?", more, policy, outcome)
	if errors.Is(err, errStale) {
		return tx.exec("INSERT INTO rescan_counts (policy, outcome, hits) VALUES (?, ?, ?)", policy, outcome, more)
	}
	return err
}
