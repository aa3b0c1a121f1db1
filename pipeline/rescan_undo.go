package pipeline

import (
	"context"
	"fmt"
)

// undoSome undoes some of a sweep's hits, or notes that none is left.
func (p *Pipeline) undoSome(ctx context.Context, s *sweepRow) error {
	for _, outcome := range []HitOutcome{HitTakenDown, HitCapped, HitInReview} {
		hits, err := queryAll[hitRow](ctx, p.sql, selectHits+p.using("rescan_hits_outcome")+
			" WHERE outcome = ? AND policy = ? AND sweep = ? ORDER BY item_id LIMIT ?", outcome, s.policy, s.Sweep, choreSize)
		if err != nil {
			return err
		}
		if len(hits) > 0 {
			return writeEach(ctx, p, hits, p.undoHit)
		}
	}
	s.State = SweepUndone
	return nil
}

func (p *Pipeline) undoHit(tx *transaction, h hitRow) error {
	row, untouched, err := tx.loadHitItem(h)
	if err != nil {
		return err
	}
	others, err := queryOne[number](tx.ctx, tx.sql,
		"SELECT COUNT(*) FROM rescan_hits WHERE item_id = ? AND revision = ? AND policy + 0 <> ? AND at > ? AND COALESCE(outcome, '') IN (?, ?, ?)",
		h.Item, h.Revision, h.policy, row.decidedAt, HitInReview, HitCapped, HitTakenDown)
	if err != nil {
		return err
	}
	if !untouched || others > 0 {
		return tx.setOutcome(h, HitKept)
	}
	reason := fmt.Sprintf("the re-scan for version %d of the policy was undone", h.policy)
	if h.Outcome == HitTakenDown && row.takenDown {
		if err := p.restore(tx, &row.itemRow, Decision{Reason: reason}); err != nil {
			return err
		}
	}
	if err := p.dropRescanCase(tx, &row.itemRow, step{reason: reason}); err != nil {
		return err
	}
	// Nobody has judged these findings, so a later re-scan may make them again.
	err = tx.exec("UPDATE cases SET findings = NULL WHERE item_id = ? AND revision = ? AND (closed_at + 0 = 0 OR closed_at + 0 > ?)", h.Item, h.Revision, row.decidedAt)
	if err != nil {
		return err
	}
	return tx.setOutcome(h, HitUndone)
}

type hitItem struct {
	itemRow
	decidedAt number // when a person last did
}

// loadHitItem also reports whether the revision is still the approved one, and
// no person has decided on the item since the hit. It fails if the hit has changed.
func (tx *transaction) loadHitItem(h hitRow) (item hitItem, untouched bool, err error) {
	if now, err := tx.loadHit(h); err != nil {
		return item, false, err
	} else if now.Outcome != h.Outcome {
		return item, false, errStale
	}
	if item.itemRow, err = loadItem(tx.ctx, tx.sql, h.Item); err != nil {
		return item, false, err
	}
	item.decidedAt, err = queryOne[number](tx.ctx, tx.sql,
		"SELECT COALESCE(MAX(at), 0) FROM events WHERE item_id = ? AND (type IN (?, ?) OR type IN (?, ?) AND actor <> '')",
		h.Item, EventApproved, EventRejected, EventTakenDown, EventRestored)
	return item, item.liveRevision == h.Revision && int64(item.decidedAt) < micros(h.At), err
}
