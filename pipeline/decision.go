package pipeline

import (
	"cmp"
	"context"
)

// A Decision says who changes an item, and why.
type Decision struct {
	Actor  string
	Reason string

	// Revision, if not zero, has the change refused unless this is the latest
	// revision or, for an approval or a rejection, that of an open case.
	Revision int
}

func (d Decision) check() error {
	return cmp.Or(checkText("reason", d.Reason, maxReason), checkText("actor", d.Actor, maxName))
}

func (d Decision) step(kind EventType) step {
	return step{kind: kind, actor: d.Actor, reason: d.Reason}
}

// alter runs a caller's change on an item, and returns the item after it.
func (p *Pipeline) alter(ctx context.Context, id ID, d Decision, apply func(*transaction, *itemRow) error) (Item, error) {
	if err := d.check(); err != nil {
		return Item{}, err
	}
	err := p.writer.write(ctx, func(tx *transaction) error {
		row, err := loadItem(tx.ctx, tx.sql, id)
		if err != nil {
			return err
		}
		if row.deleted {
			return errDeleted(id)
		}
		if err := row.expect(d.Revision); err != nil {
			return err
		}
		return apply(tx, &row)
	})
	if err != nil {
		return Item{}, err
	}
	return p.Item(ctx, id)
}
