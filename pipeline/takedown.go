package pipeline

import (
	"context"
)

// Takedown ends an item's public life, or prevents it. [Pipeline.OpenPublic]
// refuses its files at once, and a job then deletes them. Repeating it is harmless.
func (p *Pipeline) Takedown(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.alter(ctx, id, d, func(tx *transaction, row *itemRow) error {
		if row.takenDown {
			return nil
		}
		return p.transition(tx, row, d.step(EventTakenDown))
	})
}

// Restore lifts a takedown, and approves nothing: an approved revision is live
// again, a held one gets a new case, and a rejected one stays rejected.
func (p *Pipeline) Restore(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.alter(ctx, id, d, func(tx *transaction, row *itemRow) error {
		if err := p.transition(tx, row, d.step(EventRestored)); err != nil || row.outcome != held {
			return err
		}
		return p.openCase(tx, row, Case{Revision: row.revision, Kind: CaseReview, Reason: "restored before it was reviewed"})
	})
}

// Delete erases the text and findings of all of an item's revisions, its page,
// and the uploads that no other item names. Its history stays, with its external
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
