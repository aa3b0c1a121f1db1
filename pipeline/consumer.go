package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"
)

var errCursorTaken = errors.New("the cursor was claimed by another node, or moved")

// A cursorRow is a consumer's place in the feed, with the lease on it.
type cursorRow struct {
	name       string
	version    int64
	seq        int64
	node       int64
	leaseUntil time.Time
	failure    string
}

const selectCursors = "SELECT name, version, seq, node, lease_until, error FROM consumers "

func (c *cursorRow) columns() []any {
	return []any{&c.name, &c.version, &c.seq, &c.node, (*instant)(&c.leaseUntil), &c.failure}
}

func loadCursor(ctx context.Context, s *statements, name string) (cursorRow, error) {
	return queryOne[cursorRow](ctx, s, selectCursors+"WHERE name = ?", name)
}

// check returns errCursorTaken unless c is still the latest claim.
func (c cursorRow) check(ctx context.Context, s *statements) error {
	stored, err := loadCursor(ctx, s, c.name)
	if err == nil && stored.version != c.version {
		return errCursorTaken
	}
	return err
}

// claimCursor takes a lease that is free, or that an earlier process with this
// node's number left behind.
func (p *Pipeline) claimCursor(ctx context.Context, name string) (cursorRow, error) {
	node := p.nodeNumber()
	c, err := loadCursor(ctx, p.sql, name)
	isNew := errors.Is(err, ErrNotFound)
	if err != nil && !isNew {
		return c, err
	}
	if c.node != node && c.leaseUntil.After(p.now()) {
		return c, errCursorTaken
	}
	seen := c.version
	err = p.writer.write(ctx, func(tx *transaction) error {
		until := tx.now.Add(consumerLease)
		if c, err = loadCursor(tx.ctx, tx.sql, name); errors.Is(err, ErrNotFound) {
			c = cursorRow{name: name, version: 1, leaseUntil: until}
			return tx.exec("INSERT INTO consumers (name, version, seq, node, lease_until, error) VALUES (?, 1, 0, ?, ?, '')",
				name, node, micros(until))
		}
		if err != nil {
			return err
		}
		if c.version != seen {
			return errCursorTaken
		}
		c.version, c.leaseUntil = seen+1, until
		return tx.execGuarded("UPDATE consumers SET version = ?, node = ?, lease_until = ? WHERE name = ? AND version = ?",
			c.version, node, micros(until), name, seen)
	})
	return c, err
}

func (p *Pipeline) updateCursor(ctx context.Context, held cursorRow, assignments string, values ...any) error {
	return p.writer.write(ctx, func(tx *transaction) error {
		if err := held.check(tx.ctx, tx.sql); err != nil {
			return err
		}
		return tx.exec("UPDATE consumers SET "+assignments+" WHERE name = ? AND version = ?", append(values, held.name, held.version)...)
	})
}

// Progress is how far a [Consumer] has come.
type Progress struct {
	Name    string `json:"name"`
	After   int64  `json:"after"`           // the last event that it has handled
	Behind  int64  `json:"behind"`          // events that it has not
	Running bool   `json:"running"`         // on some node
	Error   string `json:"error,omitempty"` // of its last attempt
}

// Consumers lists all that have followed the feed and are not forgotten, by name.
func (p *Pipeline) Consumers(ctx context.Context) ([]Progress, error) {
	cursors, err := queryAll[cursorRow](ctx, p.sql, selectCursors+"ORDER BY name")
	if err != nil {
		return nil, err
	}
	last, err := p.LastEvent(ctx)
	all := make([]Progress, len(cursors))
	for i, c := range cursors {
		all[i] = Progress{Name: c.name, After: c.seq, Behind: last - c.seq, Running: c.leaseUntil.After(p.now()), Error: c.failure}
	}
	return all, err
}

// Seek makes a consumer go on after the given event, to repeat some or to skip some.
func (p *Pipeline) Seek(ctx context.Context, consumer string, after int64) error {
	last, err := p.LastEvent(ctx)
	if err != nil {
		return err
	}
	if after < 0 || after > last {
		return invalid("after is from 0 to %d, the newest event", last)
	}
	return p.writer.write(ctx, func(tx *transaction) error {
		if _, err := loadCursor(tx.ctx, tx.sql, consumer); err != nil {
			return fmt.Errorf("consumer %.80q: %w", consumer, err)
		}
		// The lease stays, so that no other node starts while its holder is in mid-batch.
		return tx.exec("UPDATE consumers SET version = version + 1, seq = ?, error = '' WHERE name = ?", after, consumer)
	})
}

// ForgetConsumers removes the cursors whose names have a prefix, and that no
// node has held for the given time. One that returns starts at the first event.
func (p *Pipeline) ForgetConsumers(ctx context.Context, prefix string, idle time.Duration) error {
	return p.writer.write(ctx, func(tx *transaction) error {
		return tx.exec("DELETE FROM consumers WHERE SUBSTR(name, 1, LENGTH(?)) = ? AND lease_until < ?", prefix, prefix, micros(tx.now.Add(-idle)))
	})
}
