package pipeline

import (
	"context"
	"sync"
	"time"
)

// A clock tells the database's time, so that nodes agree on what is due however
// their own clocks are set. It runs late by up to a round trip. Each time that it
// tells is later than the last, unless [clock.set] finds the database's set back.
type clock struct {
	mu      sync.Mutex
	reading time.Time // the database's
	readAt  time.Time // ours, monotonic
	latest  time.Time
}

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.latest = c.latest.Add(time.Microsecond) // after a slow reading, changes must still differ in their times
	if now := c.reading.Add(time.Since(c.readAt)).UTC().Truncate(time.Microsecond); now.After(c.latest) {
		c.latest = now
	}
	return c.latest
}

// set reads the database's clock, and reports whether that has been set back.
func (c *clock) set(ctx context.Context, s *statements, d dialect) (setBack bool, err error) {
	before, reading := c.now(), time.Now().Round(0)
	if d.clock != "" {
		remote, err := queryOne[number](ctx, s, d.clock)
		if err != nil {
			return false, err
		}
		reading = time.UnixMicro(int64(remote))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reading, c.readAt = reading, time.Now()
	if setBack = before.Sub(reading) > maxSkew; setBack {
		c.latest = time.Time{}
	}
	return setBack, nil
}

func (p *Pipeline) now() time.Time { return p.node.clock.now() }

// followClock sets the node's clock and, if time has gone back, the work that waits for it.
func (p *Pipeline) followClock(ctx context.Context) error {
	setBack, err := p.node.clock.set(ctx, p.sql, p.writer.dialect)
	if setBack {
		p.config.Logger.Warn("the database's clock was set back")
		p.node.rewound = false
	}
	if err != nil || p.node.rewound {
		return err
	}
	p.backlog.countedAt.Store(0)
	err = p.writer.write(ctx, p.rewind)
	p.node.rewound = err == nil
	return err
}

// rewind brings back each time that meant "now" or "soon" before the clock was
// set back. A time of publication means what it says, and stays. The leases on
// node numbers stay too, as they keep IDs apart, and so they tell how far the clock had come.
func (p *Pipeline) rewind(tx *transaction) error {
	reached, err := queryOne[number](tx.ctx, tx.sql, "SELECT COALESCE(MAX(expires_at), 0) FROM nodes")
	if err != nil || int64(reached) <= micros(tx.now.Add(nodeLease+maxSkew)) {
		return err
	}
	for _, lane := range lanes {
		err := tx.exec(`UPDATE jobs SET due_at = ? WHERE lane = ? AND due_at BETWEEN ? AND ? AND node IS NULL
			AND due_at <> (SELECT publish_at FROM items WHERE id = jobs.item_id)`,
			micros(tx.now), lane, micros(tx.now), int64(reached)+(recheckDelays*p.config.RetryDelay).Microseconds())
		if err != nil {
			return err
		}
	}
	for _, limit := range []struct {
		table, column, rows string
		longest             time.Duration
	}{
		{"jobs", "due_at", " AND node IS NOT NULL", lease},
		{"rescans", "due_at", "", sweepLease},
		{"bulks", "updated_at", "", 0},
		{"consumers", "lease_until", "", consumerLease},
		{"cases", "claimed_until", "", p.config.ClaimTime},
		{"rates", "ends_at", "", ratePeriod},
	} {
		end := micros(tx.now.Add(limit.longest))
		if err := tx.exec("UPDATE "+limit.table+" SET "+limit.column+" = ? WHERE "+limit.column+" > ?"+limit.rows, end, end); err != nil {
			return err
		}
	}
	return nil
}
