package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// A CaseKind says why a person is needed.
type CaseKind string

// The kinds of case.
const (
	CaseReview    CaseKind = "review"     // the policy asks for a person
	CaseFailure   CaseKind = "failure"    // the item could not be audited or published
	CaseSpotCheck CaseKind = "spot_check" // the item passed, and was drawn for a second look
)

// A Case is one piece of work for a person.
type Case struct {
	ID       ID        `json:"id"`
	Item     ID        `json:"item"`
	Revision int       `json:"revision"`
	Scene    string    `json:"scene"`
	Kind     CaseKind  `json:"kind"`
	Reason   string    `json:"reason"`
	OpenedAt time.Time `json:"opened_at"`
}

func (c *Case) columns() []any {
	return []any{&c.ID, &c.Item, &c.Revision, &c.Scene, &c.Kind, &c.Reason, (*instant)(&c.OpenedAt)}
}

// A CaseFilter selects open cases.
type CaseFilter struct {
	Scene string // all scenes if empty
	After ID     // the last case of the previous page
	Limit int    // 50 if zero
}

// Cases lists what waits for a person, oldest first.
func (p *Pipeline) Cases(ctx context.Context, f CaseFilter) ([]Case, error) {
	const open = "SELECT id, item_id, revision, scene, kind, reason, opened_at FROM cases WHERE closed_at = 0 AND id > ?"
	limit := cmp.Or(max(f.Limit, 0), 50)
	if f.Scene == "" {
		return queryAll[Case](ctx, p.sql, open+" ORDER BY id LIMIT ?", f.After, limit)
	}
	return queryAll[Case](ctx, p.sql, open+" AND scene = ? ORDER BY id LIMIT ?", f.After, f.Scene, limit)
}

// A Decision is what a person says with an approval, a rejection or a takedown.
type Decision struct {
	Actor    string
	Reason   string
	Revision int // if not zero, the decision is refused unless this is the latest revision
}

// Approve closes an item's case in its favour. It returns [ErrConflict] if the
// item waits for nobody.
func (p *Pipeline) Approve(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.decide(ctx, id, EventApproved, d)
}

// Reject closes an item's case against it; if the item is live, it is taken
// down. It returns [ErrConflict] if the item waits for nobody.
func (p *Pipeline) Reject(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.decide(ctx, id, EventRejected, d)
}

// Takedown ends an item's public life, or prevents it. [Pipeline.OpenPublic]
// refuses its files at once, and a job then deletes them. Repeating it is harmless.
func (p *Pipeline) Takedown(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.decide(ctx, id, EventTakenDown, d)
}

func (p *Pipeline) decide(ctx context.Context, id ID, kind EventType, d Decision) (Item, error) {
	if err := cmp.Or(checkText("reason", d.Reason, maxReason), checkText("actor", d.Actor, maxName)); err != nil {
		return Item{}, err
	}
	err := p.writer.write(ctx, func(tx *transaction) error {
		row, err := loadItem(tx.ctx, tx.sql, id)
		if err != nil {
			return err
		}
		if d.Revision != 0 && d.Revision != row.revision {
			return fmt.Errorf("%w: item %s is at revision %d, not %d", ErrConflict, id, row.revision, d.Revision)
		}
		if kind == EventTakenDown && row.takenDown {
			return nil
		}
		open, err := queryAll[number](tx.ctx, tx.sql, "SELECT id FROM cases WHERE item_id = ? AND closed_at + 0 = 0", id) // + 0: search by item, not among all open cases
		if err != nil {
			return err
		}
		if kind != EventTakenDown && len(open) == 0 {
			return fmt.Errorf("%w: item %s is %s and does not wait for review", ErrConflict, id, row.state())
		}
		if err := p.transition(tx, &row, kind, d.Actor, d.Reason); err != nil {
			return err
		}
		for _, c := range open {
			err := tx.exec("UPDATE cases SET closed_at = ?, closed_as = ?, closed_by = ? WHERE id = ?", micros(tx.now), kind, d.Actor, c)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return Item{}, err
	}
	return p.Item(ctx, id)
}

func (p *Pipeline) openCase(tx *transaction, row *itemRow, kind CaseKind, reason string) error {
	return tx.exec("INSERT INTO cases (id, item_id, revision, scene, kind, reason, opened_at) VALUES (?, ?, ?, ?, ?, ?, ?)",
		p.newID(), row.id, row.revision, row.scene, kind, reason, micros(tx.now))
}
