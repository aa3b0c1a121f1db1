package pipeline

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/moderation/moderation/pipeline/schema"
)

const (
	nodeLease   = 30 * time.Second
	nodeRenewal = 2 * time.Second
)

// A node is this process's place among those that share the database.
type node struct {
	clock  clock
	ids    idSource
	holder string // marks its row in nodes
	site   siteRow

	rewound      bool // since it started, and since the clock was last set back
	stopRenewing func()
}

// join migrates the database, starts the writer, checks that the storage is the
// site's, and leases a node number.
func (p *Pipeline) join(ctx context.Context) error {
	db := p.config.DB
	if err := tables.Migrate(ctx, db); err != nil {
		return err
	}
	d := dialects[schema.DialectOf(db)]
	p.node.clock.readAt = time.Now()
	if _, err := p.node.clock.set(ctx, p.sql, d); err != nil {
		return fmt.Errorf("database: %w", err)
	}
	p.writer = startWriter(db, d, &p.node, p.config.Logger, p.committed)
	p.node.holder = rand.Text()
	err := p.checkStorage(ctx)
	if err == nil {
		err = p.checkIn(ctx)
	}
	if err != nil {
		p.writer.stop()
		p.sql.close()
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		p.keepNumber(ctx)
	}()
	p.node.stopRenewing = func() {
		cancel()
		<-stopped
	}
	return nil
}

func (p *Pipeline) committed(tx *transaction) {
	p.config.Queue.Notify(tx.now, tx.tickets)
	p.watchers.notify(tx.events)
}

// leave gives the node's number back, and stops the writer.
func (p *Pipeline) leave() {
	p.node.stopRenewing()
	end := p.node.ids.revoke()
	err := p.writer.write(context.Background(), func(tx *transaction) error {
		return tx.exec("UPDATE nodes SET expires_at = ? WHERE holder = ?", micros(end), p.node.holder)
	})
	if err != nil {
		p.config.Logger.Warn("cannot give the node's number back; its lease will run out", "error", err)
	}
	p.writer.stop()
}

func (p *Pipeline) keepNumber(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(nodeRenewal):
		}
		if err := p.checkIn(ctx); err != nil && ctx.Err() == nil {
			p.config.Logger.Error("cannot renew the node's number", "error", err)
		}
	}
}

type nodeRow struct {
	number       int64
	name, holder string
	expires      time.Time
}

func (r *nodeRow) columns() []any {
	return []any{&r.number, &r.name, &r.holder, (*instant)(&r.expires)}
}

func (p *Pipeline) checkIn(ctx context.Context) error {
	return errors.Join(p.followClock(ctx), p.renewNumber(ctx))
}

// renewNumber extends the node's lease, or takes a new one if it has none.
func (p *Pipeline) renewNumber(ctx context.Context) error {
	number := p.nodeNumber()
	var from, until time.Time
	err := p.writer.write(ctx, func(tx *transaction) error {
		from, until = time.Time{}, p.node.ids.extended(tx.now)
		err := tx.execGuarded("UPDATE nodes SET expires_at = ? WHERE number = ? AND holder = ?", micros(until), number, p.node.holder)
		if errors.Is(err, errStale) {
			from = tx.now
			number, err = p.takeNumber(tx, until)
		}
		return err
	})
	if err == nil {
		p.node.ids.grant(number, from, until)
	}
	return err
}

// takeNumber leases the lowest free number. It also frees the jobs and cursors
// that an earlier process of this name held, so that a restart resumes at once.
func (p *Pipeline) takeNumber(tx *transaction, until time.Time) (int64, error) {
	if err := tx.exec("UPDATE site SET id = id"); err != nil { // nodes that start together take turns
		return 0, err
	}
	rows, err := queryAll[nodeRow](tx.ctx, tx.sql, "SELECT number, name, holder, expires_at FROM nodes ORDER BY number")
	if err != nil {
		return 0, err
	}
	name := p.config.NodeName
	for _, r := range rows {
		if r.name == name && name != "" {
			if err := tx.expireLeases(r.number); err != nil {
				return 0, err
			}
			if err := tx.exec("UPDATE consumers SET lease_until = ? WHERE node = ? AND lease_until > ?", micros(tx.now), r.number, micros(tx.now)); err != nil {
				return 0, err
			}
		}
	}
	if i := slices.IndexFunc(rows, func(r nodeRow) bool { return !r.expires.After(tx.now) }); i >= 0 {
		return rows[i].number, tx.execGuarded("UPDATE nodes SET name = ?, holder = ?, expires_at = ? WHERE number = ? AND expires_at = ?",
			name, p.node.holder, micros(until), rows[i].number, micros(rows[i].expires))
	}
	if len(rows) == 1<<numberBits {
		return 0, fmt.Errorf("all %d node numbers are leased", len(rows))
	}
	return int64(len(rows)), tx.exec("INSERT INTO nodes (number, name, holder, expires_at) VALUES (?, ?, ?, ?)",
		len(rows), name, p.node.holder, micros(until))
}

func (p *Pipeline) nodeNumber() int64 {
	number, _ := p.node.ids.lease()
	return number
}
