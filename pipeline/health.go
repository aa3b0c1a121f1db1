package pipeline

import (
	"context"
	"errors"
	"time"
)

const healthTimeout = 2 * time.Second

// Health says what is wrong with each thing that a node depends on; nil is well.
type Health struct {
	Database error // without it, nothing works
	Queue    error // without it, items are accepted and wait
	Objects  error // without it, text is accepted and audited, and pages wait
}

// Health asks all three at once, and answers within two seconds.
func (p *Pipeline) Health(ctx context.Context) Health {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	database := probe(ctx, func() error {
		if _, until := p.node.ids.lease(); p.now().After(until.Add(-idReserve)) {
			return errors.New("the node has not been able to write for too long")
		}
		return p.config.DB.PingContext(ctx)
	})
	queue := probe(ctx, func() error { return p.config.Queue.Join(ctx, p.node.site.name) })
	objects := probe(ctx, func() error {
		_, err := p.readMark(ctx, siteKey)
		return err
	})
	return Health{database(), queue(), objects()}
}

// probe starts check, and returns a function that waits for it until ctx ends.
func probe(ctx context.Context, check func() error) (wait func() error) {
	result := make(chan error, 1)
	go func() { result <- check() }()
	return func() error {
		select {
		case err := <-result:
			return err
		case <-ctx.Done():
			if len(result) > 0 {
				return <-result
			}
			return ctx.Err()
		}
	}
}
