package pipeline

// Each step of a bulk takedown commits its items together with its place in the
// list, under a guard on the version. So any node can go on after any step, and
// none is taken twice.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	bulkSearchBudget = 200 * time.Millisecond
	bulkSearchStep   = 500 // items found
	bulkChangeStep   = 50  // items changed, while all other changes wait
)

// advanceBulks takes a step of each bulk takedown in turn, until none has work.
func (p *Pipeline) advanceBulks(ctx context.Context) error {
	selectors := map[ID]*selector{}
	for {
		// One that another node is advancing is left to it.
		busy, err := queryAll[bulkRow](ctx, p.sql, selectBulks+"WHERE state IN (?, ?, ?) AND (node IN (?, ?) OR updated_at < ?)",
			BulkSearching, BulkTakingDown, BulkUndoing, byAPerson, p.nodeNumber(), micros(p.now().Add(-lease)))
		if err != nil || len(busy) == 0 {
			return err
		}
		var errs []error
		for _, b := range busy {
			if b.State == BulkSearching {
				err = p.searchForBulk(ctx, b, selectors)
			} else {
				err = p.writer.write(ctx, func(tx *transaction) error { return p.changeForBulk(tx, b.ID) })
			}
			if ignoring(err, errStale) != nil {
				errs = append(errs, fmt.Errorf("bulk takedown %s: %w", b.ID, err))
			}
		}
		if len(errs) == len(busy) {
			return errors.Join(errs...)
		}
	}
}

func (p *Pipeline) searchForBulk(ctx context.Context, before bulkRow, selectors map[ID]*selector) (err error) {
	if selectors[before.ID] == nil {
		if selectors[before.ID], err = p.newSelector(before.Selection, before.Likeness); err != nil {
			return err
		}
	}
	r, err := selectors[before.ID].search(ctx, before.place, min(bulkSearchStep, MaxBulkItems-before.Counts.Matched), bulkSearchBudget)
	if err != nil {
		return err
	}
	after := before
	after.place, after.node, after.Reached = r.next, p.nodeNumber(), madeAt(r.next)
	after.Counts.Examined += r.examined
	after.Counts.Unread += r.unread
	for _, s := range r.found {
		if after.Counts.Matched++; s.firstFate() == FateSelected {
			after.Counts.Selected++
		}
	}
	if r.next == 0 || after.Counts.Matched == MaxBulkItems {
		after.State, after.Truncated, after.Reached = BulkReady, r.next != 0, time.Time{}
		delete(selectors, before.ID)
	}
	return p.writer.write(ctx, func(tx *transaction) error {
		if err := tx.saveBulk(new(after)); err != nil {
			return err
		}
		for _, s := range r.found {
			spot, err := json.Marshal(s.spot)
			if err != nil {
				return err
			}
			err = tx.exec("INSERT INTO bulk_items (bulk_id, item_id, revision, fate, acted_at, spot) VALUES (?, ?, ?, ?, 0, ?)",
				after.ID, s.item, s.revision, s.firstFate(), string(spot))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// firstFate leaves it to a person to select what may match by chance.
func (s sighting) firstFate() Fate {
	if s.spot.Doubt != "" {
		return FateSpared
	}
	return FateSelected
}

// changeForBulk takes down or restores the next items of the list.
func (p *Pipeline) changeForBulk(tx *transaction, id ID) error {
	b, err := loadBulk(tx.ctx, tx.sql, id)
	if err != nil || b.State != BulkTakingDown && b.State != BulkUndoing {
		return err
	}
	from, act, end := FateSelected, p.takeDownLine, BulkDone
	if b.State == BulkUndoing {
		from, act, end = FateTakenDown, p.restoreLine, BulkUndone
	}
	lines, next, err := loadBulkLines(tx.ctx, tx.sql, id, b.place, bulkChangeStep)
	if err != nil {
		return err
	}
	for _, line := range lines {
		if line.fate != from {
			continue
		}
		row, err := loadItem(tx.ctx, tx.sql, line.item)
		if err != nil {
			return err
		}
		fate, err := act(tx, &b, &row, line)
		if err != nil {
			return err
		}
		if err := tx.setFate(id, line.item, fate, tx.now); err != nil {
			return err
		}
	}
	if b.place, b.node = next, p.nodeNumber(); next == 0 {
		b.State = end
	}
	return tx.saveBulk(&b)
}

func (p *Pipeline) takeDownLine(tx *transaction, b *bulkRow, row *itemRow, line bulkLine) (Fate, error) {
	byAuthorAlone := b.Selection.Word == "" && b.Selection.Picture == 0 // which no edit changes
	switch {
	case row.takenDown && !row.deleted:
		b.Counts.Skipped++
		return FateAlreadyDown, tx.keepFromRescans(row.id)
	case row.liveRevision == 0 || row.liveRevision != line.revision && !byAuthorAlone:
		b.Counts.Skipped++
		return FateChanged, nil
	}
	b.Counts.TakenDown++
	return FateTakenDown, p.transition(tx, row, Decision{Actor: b.ConfirmedBy, Reason: b.Reason}.step(EventTakenDown))
}

func (p *Pipeline) restoreLine(tx *transaction, b *bulkRow, row *itemRow, line bulkLine) (Fate, error) {
	touched, err := tx.touchedSince(line)
	if err != nil {
		return "", err
	}
	if touched || row.state() != TakenDown {
		b.Counts.Kept++
		return FateKept, nil
	}
	b.Counts.Restored++
	return FateRestored, p.restore(tx, row, Decision{Actor: b.UndoneBy, Reason: b.UndoReason})
}

// touchedSince reports whether anybody has acted on an item since the line took it down.
func (tx *transaction) touchedSince(line bulkLine) (bool, error) {
	if slices.ContainsFunc(tx.events, func(e Event) bool { return e.Item == line.item && e.Type != EventPageRemoved }) {
		return true, nil // in this very transaction, whose events are not in the table yet
	}
	// These events are the pipeline's own doing.
	last, err := queryOne[Event](tx.ctx, tx.sql, selectEvents+"WHERE e.item_id = ? AND e.type NOT IN (?, ?, ?, ?) ORDER BY e.seq DESC LIMIT 1",
		line.item, EventPageRemoved, EventPassed, EventHeld, EventBlocked)
	if err != nil || last.Type != EventTakenDown || !last.At.Equal(line.actedAt) {
		return true, err
	}
	// Another bulk takedown that found it down already has left no event.
	others, err := queryOne[number](tx.ctx, tx.sql, `SELECT COUNT(*) FROM bulk_items JOIN bulks ON id = bulk_id
		WHERE item_id = ? AND fate = ? AND acted_at >= ? AND COALESCE(state, '') IN (?, ?)`,
		line.item, FateAlreadyDown, micros(line.actedAt), BulkTakingDown, BulkDone)
	return others > 0, err
}

// insistOnTakedown is for a takedown of what is down already, which leaves no
// event. The undoing of a bulk takedown or a re-scan then no longer knows the item as its own.
func (tx *transaction) insistOnTakedown(item ID) error {
	if err := tx.keepFromRescans(item); err != nil {
		return err
	}
	return tx.exec("UPDATE bulk_items SET acted_at = 0 WHERE item_id = ? AND fate = ?", item, FateTakenDown)
}

func (tx *transaction) keepFromRescans(item ID) error {
	hits, err := queryAll[hitRow](tx.ctx, tx.sql, selectHits+"WHERE item_id = ? AND COALESCE(outcome, '') = ?", item, HitTakenDown)
	if err != nil {
		return err
	}
	for _, h := range hits {
		if err := tx.setOutcome(h, HitKept); err != nil {
			return err
		}
	}
	return nil
}
