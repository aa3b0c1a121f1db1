package pipeline

import (
	"context"
	"fmt"
)

// Reopen sends an item's latest revision, which a person or the audit has
// rejected, back to the queue. The rejection stands until somebody approves the
// case, which lifts a takedown too. Unlike an appeal it is open to whoever
// rejected it, and leaves the author their appeal. Repeating it is harmless.
func (p *Pipeline) Reopen(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.alter(ctx, id, d, func(tx *transaction, row *itemRow) error {
		if row.outcome == appealed {
			return nil
		}
		if err := row.mayReopen(); err != nil {
			return err
		}
		if err := p.transition(tx, row, d.step(EventReopened)); err != nil {
			return err
		}
		return p.openCase(tx, row, Case{Revision: row.revision, Kind: CaseReopened, Reason: d.Reason})
	})
}

func (r *itemRow) mayReopen() error {
	switch {
	case r.outcome != refused:
		return fmt.Errorf("%w: the latest revision of item %s has not been rejected", ErrConflict, r.id)
	case r.takenDown && r.liveRevision != 0: // approving the edit would lift a takedown that was not about it
		return fmt.Errorf("%w: an earlier revision of item %s is taken down; restore that first", ErrConflict, r.id)
	}
	return nil
}
