package pipeline

import (
	"context"
)

// Takedown ends an item's public life, or prevents it. [Pipeline.OpenPublic]
// refuses its files at once, and a job then deletes them. Repeating it is harmless.
func (p *Pipeline) Takedown(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.alter(ctx, id, d, func(tx *transaction, row *itemRow) error {
		if row.takenDown {
			return tx.insistOnTakedown(row.id)
		}
		return p.transition(tx, row, d.step(EventTakenDown))
	})
}

// Restore lifts a takedown, and approves nothing: an approved revision is live
// again, a rejected one stays rejected, and what waited for a person does so again.
func (p *Pipeline) Restore(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.alter(ctx, id, d, func(tx *transaction, row *itemRow) error {
		return p.restore(tx, row, d)
	})
}

func (p *Pipeline) restore(tx *transaction, row *itemRow, d Decision) error {
	if err := p.transition(tx, row, d.step(EventRestored)); err != nil {
		return err
	}
	if err := p.resumeCheck(tx, row); err != nil {
		return err
	}
	if err := p.resumeReports(tx, row); err != nil || row.outcome != held {
		return err
	}
	c, err := tx.caseOn(row.id, row.revision)
	if err != nil || c.ID != 0 { // an appeal
		return err
	}
	c.Kind, c.Reason = CaseReview, "restored before it was reviewed"
	return p.resumeCase(tx, row, c)
}

// resumeCheck opens again the spot check or re-scan's case that a takedown cut short.
func (p *Pipeline) resumeCheck(tx *transaction, row *itemRow) error {
	last, err := queryAll[pastCase](tx.ctx, tx.sql, selectPastCases+" AND revision = ? AND (kind <> ? OR closed_as = ?) ORDER BY id + 0 DESC LIMIT 1",
		row.id, row.liveRevision, CaseAppeal, EventApproved)
	if err != nil || len(last) == 0 || last[0].closedAs != EventTakenDown {
		return err
	}
	c := last[0]
	if c.Kind != CaseRescan && c.Kind != CaseSpotCheck {
		return nil
	}
	return p.openCase(tx, row, Case{Revision: c.Revision, Kind: c.Kind, Reason: c.Reason, Score: c.Score, Escalated: c.Senior, Senior: c.Senior})
}

// Delete erases the text and findings of all of an item's revisions, its page, its
// reports and appeals, and the uploads that no other item names. Its history stays, with its external
// ID and metadata. Repeating it is harmless.
func (p *Pipeline) Delete(ctx context.Context, id ID, d Decision) error {
	if err := d.check(); err != nil {
		return err
	}
	return p.writer.write(ctx, func(tx *transaction) error {
		row, err := loadItem(tx.ctx, tx.sql, id)
		if err != nil || row.deleted {
			return err
		}
		if err := row.expect(d.Revision); err != nil {
			return err
		}
		return p.erase(tx, &row, d)
	})
}

// erase keeps each revision's list of media, by which a job finds the public copies.
func (p *Pipeline) erase(tx *transaction, row *itemRow, d Decision) error {
	if err := p.transition(tx, row, d.step(EventDeleted)); err != nil {
		return err
	}
	uses, err := queryAll[number](tx.ctx, tx.sql, "SELECT media_id FROM revision_media WHERE item_id = ? ORDER BY media_id", row.id)
	if err != nil {
		return err
	}
	for _, statement := range []string{
		"UPDATE items SET deleted = 1, author = '' WHERE id = ?",
		"UPDATE revisions SET title = '', author = '', body = '' WHERE item_id = ?",
		"DELETE FROM audits WHERE item_id = ?",
		"DELETE FROM reports WHERE item_id = ?",
		"UPDATE cases SET findings = NULL, reason = '' WHERE item_id = ?",
		"DELETE FROM evidence WHERE item_id = ?",
		"DELETE FROM revision_media WHERE item_id = ?",
	} {
		if err := tx.exec(statement, row.id); err != nil {
			return err
		}
	}
	for _, media := range uses {
		if err := tx.exec("UPDATE media SET uses = uses - 1 WHERE id = ?", media); err != nil {
			return err
		}
		if err := tx.dropUpload(ID(media)); err != nil {
			return err
		}
	}
	return nil
}
