package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// An Appeal is an author's objection to a rejection or a takedown.
type Appeal struct {
	Revision int       `json:"revision"`
	Reason   string    `json:"reason"` // the author's words
	At       time.Time `json:"at"`

	// Outcome is empty while it waits. Then it is "approved", "rejected", or the event that made it moot.
	Outcome   EventType `json:"outcome,omitempty"`
	DecidedBy string    `json:"decided_by,omitempty"`
}

func (a *Appeal) columns() []any {
	return []any{&a.Revision, &a.Reason, (*instant)(&a.At), &a.Outcome, &a.DecidedBy}
}

// loadAppeals returns an item's appeals, newest first.
func loadAppeals(ctx context.Context, s *statements, item ID) ([]Appeal, error) {
	return queryAll[Appeal](ctx, s, "SELECT revision, reason, opened_at, closed_as, closed_by FROM cases WHERE item_id = ? AND kind = ? ORDER BY id + 0 DESC", item, CaseAppeal)
}

// Appeal asks for a second opinion on a rejection or a takedown, with the
// author's words as d's reason. The case goes to anyone but those who made the
// decision, and approving it lifts a takedown too. A revision is heard once:
// repeating an appeal that waits is harmless, and after that it is an [ErrConflict].
func (p *Pipeline) Appeal(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.alter(ctx, id, d.anyRevision(), func(tx *transaction, row *itemRow) error {
		revision, err := row.contested(d.Revision)
		if err != nil {
			return err
		}
		earlier, err := loadAppeals(tx.ctx, tx.sql, id)
		if err != nil {
			return err
		}
		for _, a := range earlier {
			switch {
			case a.Revision != revision:
			case a.Outcome == "":
				return nil
			case a.Outcome == EventApproved || a.Outcome == EventRejected:
				return fmt.Errorf("%w: revision %d of item %s has had its appeal, which was %s", ErrConflict, revision, id, a.Outcome)
			}
		}
		if revision == row.revision && row.outcome == appealed {
			return fmt.Errorf("%w: item %s has been reopened; appeal if it is rejected again", ErrConflict, id)
		}
		return p.openAppeal(tx, row, revision, d)
	})
}

// contested returns the revision that an appeal would make live.
func (r *itemRow) contested(wanted int) (int, error) {
	revision := r.revision
	switch {
	case r.takenDown && r.liveRevision != 0:
		revision = r.liveRevision
	case r.outcome == refused, r.outcome == appealed, r.takenDown && r.outcome == held:
	default:
		return 0, fmt.Errorf("%w: item %s is %s, and has no audited revision that was rejected or taken down", ErrConflict, r.id, r.state())
	}
	if wanted != 0 && wanted != revision {
		return 0, fmt.Errorf("%w: revision %d of item %s can be appealed, not %d", ErrConflict, revision, r.id, wanted)
	}
	return revision, nil
}

func (p *Pipeline) openAppeal(tx *transaction, row *itemRow, revision int, d Decision) error {
	rate := tally{kind: "author", name: row.author, limit: p.config.AuthorRate}
	if err := rate.check(tx); err != nil {
		return err
	}
	history, err := queryAll[Event](tx.ctx, tx.sql, selectEvents+"WHERE e.item_id = ? ORDER BY e.seq", row.id)
	if err != nil {
		return err
	}
	for _, e := range tx.events { // of this batch, and not stored yet
		if e.Item == row.id {
			history = append(history, e)
		}
	}
	// The author's words stay out of the event, which outlives a deletion.
	if err := p.transition(tx, row, step{kind: EventAppealed, actor: d.Actor, revision: revision}); err != nil {
		return err
	}
	if err := rate.count(tx); err != nil {
		return err
	}
	for _, judge := range judgesOf(history, revision) {
		if err := tx.keepFrom(judge, row.id, revision, skipForGood); err != nil {
			return err
		}
	}
	return p.openCase(tx, row, Case{Revision: revision, Kind: CaseAppeal, Reason: d.Reason})
}

// judgesOf returns who rejected a revision, and who made a takedown that still stands.
func judgesOf(history []Event, revision int) []string {
	var judges []string
	var remover string
	var before State
	for _, e := range history {
		if e.Type == EventRejected && e.Revision == revision {
			judges = append(judges, e.Actor)
		}
		if e.State != TakenDown {
			remover = ""
		} else if before != TakenDown {
			remover = e.Actor
		}
		before = e.State
	}
	return slices.DeleteFunc(append(judges, remover), func(name string) bool { return name == "" })
}
