package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Approve closes a case in the item's favour. It returns an [Obstacle] if there
// is none that the actor may decide, and [ErrConflict] if the item has been
// edited and d does not say which revision. It needs no claim.
func (p *Pipeline) Approve(ctx context.Context, id ID, d Decision) (Item, error) {
	ruled, err := p.Decide(ctx, id, Ruling{Decision: d, Approve: true})
	return ruled.Item, err
}

// Reject closes a case against the item; if that revision is live, the item is
// taken down. It returns an [Obstacle] if there is none that the actor may decide.
func (p *Pipeline) Reject(ctx context.Context, id ID, d Decision) (Item, error) {
	ruled, err := p.Decide(ctx, id, Ruling{Decision: d})
	return ruled.Item, err
}

// A Ruling is an approval or a rejection.
type Ruling struct {
	Decision
	Approve bool
	Copies  bool // decide the case's [Copies] too
	Stamp   int  // if not zero, an approval is refused unless this is still the [Dossier]'s
}

// Ruled is an item after a [Ruling].
type Ruled struct {
	Item
	Copies int `json:"copies,omitempty"` // that were decided with it
}

// Decide is [Pipeline.Approve] or [Pipeline.Reject], for an item's copies too.
// Should it fail among the copies, the item is decided and the rest stay in the queue.
func (p *Pipeline) Decide(ctx context.Context, id ID, r Ruling) (ruled Ruled, err error) {
	var decided Case
	ruled.Item, err = p.alter(ctx, id, r.anyRevision(), func(tx *transaction, row *itemRow) (err error) {
		if decided, err = tx.caseFor(row, r.Decision); err != nil {
			return err
		}
		if r.Approve && r.Revision == 0 && r.Case == 0 && row.revision > 1 {
			return fmt.Errorf("%w: item %s has been edited, so give the revision that you reviewed", ErrConflict, id)
		}
		if r.Approve && r.Stamp != 0 {
			if err := tx.expectStamp(id, r.Stamp); err != nil {
				return err
			}
		}
		return p.rule(tx, row, decided, r)
	})
	if err == nil && r.Copies {
		ruled.Copies, err = p.ruleOnCopies(ctx, decided, r)
	}
	return ruled, err
}

// caseFor returns the case that d is about, if its actor may decide it.
func (tx *transaction) caseFor(row *itemRow, d Decision) (Case, error) {
	open, err := tx.openCases(row.id)
	if err != nil {
		return Case{}, err
	}
	if len(open) == 0 {
		return Case{}, errNoCase(row)
	}
	for _, c := range slices.Backward(open) {
		if cmp.Or(d.Revision, c.Revision) == c.Revision && cmp.Or(d.Case, c.ID) == c.ID {
			return c, d.reviewer().mayDecide(tx.ctx, tx.sql, c, open)
		}
	}
	newest := open[len(open)-1]
	return Case{}, fmt.Errorf("%w: item %s now waits with revision %d, in case %s", ObstacleNoCase, row.id, newest.Revision, newest.ID)
}

func (p *Pipeline) rule(tx *transaction, row *itemRow, c Case, r Ruling) error {
	s := r.step(EventRejected)
	if s.revision = c.Revision; r.Approve {
		s.kind = EventApproved
	}
	if err := p.transition(tx, row, s); err != nil || !r.Approve || !row.takenDown {
		return err
	}
	return p.restore(tx, row, r.Decision) // its only cases are appeals and reopened rejections
}

// Escalate hands an item's case to the senior reviewers, ahead of their other
// work. It returns an [Obstacle] unless the actor could have decided it.
func (p *Pipeline) Escalate(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.alter(ctx, id, d.anyRevision(), func(tx *transaction, row *itemRow) error {
		c, err := tx.caseFor(row, d)
		if err != nil {
			return err
		}
		s := d.step(EventEscalated)
		s.revision, c.Escalated, c.Senior = c.Revision, true, true
		if err := p.transition(tx, row, s); err != nil {
			return err
		}
		return p.skip(tx, row, c, d.reviewer()) // or a senior would get it straight back
	})
}
