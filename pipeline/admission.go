package pipeline

// Rates are counted in SQL, in the transaction that accepts the content: they
// hold across nodes, cost no commit of their own, and never count what was
// refused, undone or only repeated. The backlog is an estimate.

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	defaultAuthorRate = 60
	ratePeriod        = time.Minute
)

// An admission is a call's turn at the door. It is made before the transaction
// and applied within it, once the call is known to be no repeat.
type admission struct {
	*Pipeline
	actor string
	draft bool // makes no job
	full  bool
}

func (p *Pipeline) admission(ctx context.Context, actor string, draft bool) admission {
	return admission{p, actor, draft, !draft && p.backlogFull(ctx)}
}

// admit counts one submission or edit, or refuses it before it writes anything.
func (a admission) admit(tx *transaction, author string) error {
	if a.full {
		return &RetryError{backlogRetry, fmt.Errorf("%w: the backlog has reached %d jobs", ErrBusy, a.config.MaxBacklog)}
	}
	tallies := [...]tally{{kind: "token", name: a.actor, limit: a.config.ActorRate}, {kind: "author", name: author, limit: a.config.AuthorRate}}
	for i := range tallies {
		if err := tallies[i].check(tx); err != nil {
			return err
		}
	}
	for i := range tallies {
		if err := tallies[i].count(tx); err != nil {
			return err
		}
	}
	if !a.draft {
		a.backlog.added.Add(1)
	}
	return nil
}

// A tally counts what one author or token has sent in a minute, which begins
// with the first that it sends.
type tally struct {
	kind, name string
	limit      int // none unless positive
	used       int
	endsAt     time.Time // zero if there is no row
}

func (t *tally) columns() []any { return []any{&t.used, (*instant)(&t.endsAt)} }

func (t *tally) subject() []byte { return []byte(t.kind + " " + t.name) }

func (t *tally) check(tx *transaction) error {
	if t.limit <= 0 {
		return nil
	}
	stored, err := queryOne[tally](tx.ctx, tx.sql, "SELECT used, ends_at FROM rates WHERE subject = ?", t.subject())
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	if t.endsAt = stored.endsAt; stored.used >= t.limit && tx.now.Before(t.endsAt) {
		return &RetryError{t.endsAt.Sub(tx.now), fmt.Errorf("%w: %s %q may send %d a minute", ErrRateLimited, t.kind, t.name, t.limit)}
	}
	return nil
}

// count fails if another node has since used up the minute or begun a new one,
// and the writer's next try sees that.
func (t *tally) count(tx *transaction) error {
	switch next := micros(tx.now.Add(ratePeriod)); {
	case t.limit <= 0:
		return nil
	case t.endsAt.IsZero():
		return tx.exec("INSERT INTO rates (subject, used, ends_at) VALUES (?, 1, ?)", t.subject(), next)
	case !tx.now.Before(t.endsAt):
		return tx.execGuarded("UPDATE rates SET used = 1, ends_at = ? WHERE subject = ? AND ends_at = ?", next, t.subject(), micros(t.endsAt))
	}
	return tx.execGuarded("UPDATE rates SET used = used + 1 WHERE subject = ? AND used < ?", t.subject(), t.limit)
}

type endedTally struct {
	subject []byte
	endsAt  int64
}

func (t *endedTally) columns() []any { return []any{&t.subject, &t.endsAt} }

// dropTallies forgets the minutes that ended before a time, a few rows at a
// time so that no submission waits behind it.
func (p *Pipeline) dropTallies(ctx context.Context, before time.Time) error {
	for after := []byte{0}; ; {
		ended, err := queryAll[endedTally](ctx, p.sql,
			"SELECT subject, ends_at FROM rates WHERE subject > ? AND ends_at < ? ORDER BY subject LIMIT ?", after, micros(before), choreSize)
		if err != nil {
			return err
		}
		err = writeEach(ctx, p, ended, func(tx *transaction, t endedTally) error {
			return tx.exec("DELETE FROM rates WHERE subject = ? AND ends_at = ?", t.subject, t.endsAt)
		})
		if err != nil || len(ended) < choreSize {
			return err
		}
		after = ended[len(ended)-1].subject
	}
}
