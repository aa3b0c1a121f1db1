package pipeline

import (
	"context"
	"sync"
	"time"
)

// A clock tells the database's time, so that nodes agree on what is due however
// their own clocks are set. It runs late by up to a round trip, and never back.
type clock struct {
	mu      sync.Mutex
	reading time.Time // the database's; zero if it shares our clock
	readAt  time.Time // ours, monotonic
	latest  time.Time
}

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if !c.reading.IsZero() {
		now = c.reading.Add(now.Sub(c.readAt))
	}
	if now = now.UTC().Truncate(time.Microsecond); now.After(c.latest) {
		c.latest = now
	}
	return c.latest
}

func (c *clock) set(ctx context.Context, s *statements, d dialect) error {
	if d.clock == "" {
		return nil
	}
	reading, err := queryOne[number](ctx, s, d.clock)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reading, c.readAt = time.UnixMicro(int64(reading)), time.Now()
	return nil
}

func (p *Pipeline) now() time.Time { return p.node.clock.now() }
