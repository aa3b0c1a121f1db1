package pipeline

// Every write goes through one goroutine, which runs all the changes that are
// waiting in one transaction. A durable commit costs the same for one change
// as for a hundred, so throughput grows with load, and a lone change waits for
// nobody.

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"time"
)

const (
	maxBatch       = 256
	maxChangeTries = 3
)

// errStale means that another node changed a row after it was read.
var errStale = errors.New("the row was changed by another node")

// A change is applied whole or not at all. It may be called more than once, so
// it has no effect outside its transaction but to set its results. An error
// returned before its first write is final; after one, the change is undone
// and tried again, which settles lost races and deadlocks.
type change func(tx *transaction) error

type request struct {
	change change
	tries  int
	err    error
	done   chan error
}

// A transaction is shared by a batch of changes.
type transaction struct {
	ctx     context.Context // never cancelled: no caller may abort the others
	sql     *statements
	now     time.Time
	writes  int
	events  []Event
	tickets []Ticket
}

func (tx *transaction) exec(query string, args ...any) error {
	tx.writes++
	_, err := tx.sql.exec(tx.ctx, query, args...)
	return err
}

// execGuarded runs a statement whose WHERE clause names a row's version.
func (tx *transaction) execGuarded(query string, args ...any) error {
	tx.writes++
	changed, err := tx.sql.exec(tx.ctx, query, args...)
	if err == nil && changed == 0 {
		return errStale
	}
	return err
}

type writer struct {
	db        *sql.DB
	dialect   dialect
	committed func(*transaction)

	requests chan *request
	quit     chan struct{}
	stopped  chan struct{}

	conn *sql.Conn // nil before the first batch and after a failed one
	sql  *statements
}

func startWriter(db *sql.DB, d dialect, committed func(*transaction)) *writer {
	w := &writer{
		db: db, dialect: d, committed: committed,
		requests: make(chan *request), quit: make(chan struct{}), stopped: make(chan struct{}),
	}
	go w.loop()
	return w
}

// write returns once c is durable or has failed. The context limits only the
// wait for a turn, so that a caller always learns what became of its change.
func (w *writer) write(ctx context.Context, c change) error {
	r := &request{change: c, done: make(chan error, 1)}
	select {
	case w.requests <- r:
		return <-r.done
	case <-w.quit:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *writer) stop() {
	close(w.quit)
	<-w.stopped
}

func (w *writer) loop() {
	defer close(w.stopped)
	defer w.disconnect()
	for {
		select {
		case first := <-w.requests:
			w.serve(w.gather(first))
		case <-w.quit:
			return
		}
	}
}

func (w *writer) gather(first *request) []*request {
	batch := []*request{first}
	for len(batch) < maxBatch {
		select {
		case r := <-w.requests:
			batch = append(batch, r)
		default:
			return batch
		}
	}
	return batch
}

func (w *writer) serve(batch []*request) {
	for len(batch) > 0 {
		culprit, err := w.commit(batch)
		if err != nil {
			w.disconnect()
		}
		if culprit == nil {
			for _, r := range batch {
				if err != nil {
					r.err = err
				}
				r.done <- r.err
			}
			return
		}
		if culprit.tries++; culprit.tries == maxChangeTries {
			culprit.done <- err
			batch = slices.DeleteFunc(batch, func(r *request) bool { return r == culprit })
		}
	}
}

// commit tries a batch once. If one change spoiled it, commit says which.
func (w *writer) commit(batch []*request) (culprit *request, err error) {
	ctx := context.Background()
	if w.conn == nil {
		if w.conn, err = w.db.Conn(ctx); err != nil {
			return nil, err
		}
		w.sql = &statements{on: w.conn}
	}
	if _, err := w.conn.ExecContext(ctx, w.dialect.begin); err != nil {
		return nil, err
	}
	tx := &transaction{ctx: ctx, sql: w.sql, now: time.Now().UTC().Truncate(time.Microsecond)}
	for _, r := range batch {
		before := tx.writes
		if r.err = r.change(tx); r.err != nil && tx.writes != before {
			return r, r.err
		}
	}
	if err := tx.appendEvents(); err != nil {
		return nil, err
	}
	if _, err := w.conn.ExecContext(ctx, "COMMIT"); err != nil {
		return nil, err
	}
	w.committed(tx)
	return nil, nil
}

// disconnect discards the connection, which rolls back whatever it had begun.
func (w *writer) disconnect() {
	if w.conn == nil {
		return
	}
	w.sql.close()
	_ = w.conn.Raw(func(any) error { return driver.ErrBadConn }) // keeps it out of the pool
	w.conn = nil
}
