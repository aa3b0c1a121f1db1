package pipeline

import (
	"context"
	"time"
)

// RunFast makes it seem that the database's clock is ahead, until correct sets it back.
func (p *Pipeline) RunFast(ctx context.Context, by time.Duration) (correct func() error, err error) {
	p.node.stopRenewing()
	c := &p.node.clock
	c.mu.Lock()
	c.reading = c.reading.Add(by)
	c.mu.Unlock()
	return func() error { return p.checkIn(ctx) }, p.renewNumber(ctx)
}

// RunLate does to the clock what a slow answer from the database does.
func (p *Pipeline) RunLate(by time.Duration) {
	p.node.stopRenewing()
	c := &p.node.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readAt = c.readAt.Add(by)
}

// Demote makes MySQL refuse writes on the writer's connection, and on no other.
func (p *Pipeline) Demote(ctx context.Context) error {
	return p.writer.write(ctx, func(tx *transaction) error {
		_, err := p.writer.conn.ExecContext(tx.ctx, "SET SESSION TRANSACTION READ ONLY")
		return err
	})
}
