package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// An alarm is an open case whose next warning is due.
type alarm struct {
	Case
	at int64
}

func (a *alarm) columns() []any { return append(a.Case.columns(), &a.at) }

// tendCases does what the passing of time calls for in the queue.
func (p *Pipeline) tendCases(ctx context.Context) error {
	return errors.Join(p.raiseAlarms(ctx), p.coolCases(ctx))
}

// raiseAlarms reminds of the cases that are past their deadline, and escalates
// those that have waited as long again. Waiting never decides a case, nor
// keeps it from any reviewer: a backlog needs more hands, not fewer.
func (p *Pipeline) raiseAlarms(ctx context.Context) error {
	for {
		due, err := queryAll[alarm](ctx, p.sql,
			"SELECT "+caseColumns+", alarm_at FROM cases c WHERE alarm_at <= ? ORDER BY alarm_at LIMIT ?", micros(p.now()), choreSize)
		if err != nil {
			return err
		}
		if err := writeEach(ctx, p, due, p.raiseAlarm); err != nil || len(due) < choreSize {
			return err
		}
	}
}

func (p *Pipeline) raiseAlarm(tx *transaction, a alarm) error {
	row, err := loadItem(tx.ctx, tx.sql, a.Item)
	if err != nil {
		return err
	}
	_, err = queryOne[number](tx.ctx, tx.sql, "SELECT id FROM cases WHERE id = ? AND alarm_at = ?", a.ID, a.at)
	if errors.Is(err, ErrNotFound) { // closed, or another node was first
		return nil
	}
	if err != nil {
		return err
	}
	s := step{kind: EventEscalated, revision: a.Revision, reason: fmt.Sprintf("case %s was due at %s", a.ID, a.Deadline.Format(time.RFC3339))}
	if a.at == micros(a.Deadline) {
		s.kind = EventReviewOverdue
	}
	if err := p.transition(tx, &row, s); err != nil {
		return err
	}
	if s.kind == EventEscalated {
		return tx.exec("UPDATE cases SET escalated = 1, alarm_at = NULL WHERE id = ?", a.ID)
	}
	// From the reminder, not the deadline, so that it leaves time to act even if it came late.
	return tx.exec("UPDATE cases SET alarm_at = ? WHERE id = ?", max(a.at+1, micros(tx.now.Add(a.Deadline.Sub(a.OpenedAt)))), a.ID)
}
