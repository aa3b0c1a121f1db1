package pipeline

import (
	"cmp"
	"context"
	"errors"
)

// A Decision says who changes an item, and why.
type Decision struct {
	Actor  string
	Reason string

	// Revision, if not zero, has the change refused unless this is the latest
	// revision or, for an approval or a rejection, that of an open case.
	Revision int

	// The rest concerns only approvals, rejections and escalations.

	Case   ID   // if not zero, the change is refused unless this case is still open
	Senior bool // as of a [Reviewer]
}

func (d Decision) reviewer() Reviewer { return Reviewer{d.Actor, d.Senior} }

func (d Decision) check() error {
	return cmp.Or(checkText("reason", d.Reason, maxReason), checkText("actor", d.Actor, maxName))
}

// anyRevision is for a change whose revision need not be the latest, and that checks it itself.
func (d Decision) anyRevision() Decision {
	d.Revision = 0
	return d
}

func (d Decision) step(kind EventType) step {
	return step{kind: kind, actor: d.Actor, reason: d.Reason}
}

// alter runs a caller's change on an item, and returns the item after it.
func (p *Pipeline) alter(ctx context.Context, id ID, d Decision, apply func(*transaction, *itemRow) error) (Item, error) {
	if err := d.check(); err != nil {
		return Item{}, err
	}
	err := p.onItem(ctx, id, func(tx *transaction, row *itemRow) error {
		if err := row.expect(d.Revision); err != nil {
			return err
		}
		return apply(tx, row)
	})
	if err != nil {
		return Item{}, err
	}
	return p.Item(ctx, id)
}

// onItem runs a change on an item that has not been deleted. It outlasts any
// number of lost races: readers on many nodes may report one item at once.
func (p *Pipeline) onItem(ctx context.Context, id ID, apply func(*transaction, *itemRow) error) error {
	for {
		err := p.writer.write(ctx, func(tx *transaction) error {
			row, err := loadItem(tx.ctx, tx.sql, id)
			if err != nil {
				return err
			}
			if row.deleted {
				return errDeleted(id)
			}
			return apply(tx, &row)
		})
		if !errors.Is(err, errStale) {
			return err
		}
	}
}
