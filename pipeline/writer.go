package pipeline

// Every write goes through one goroutine, which runs all the changes that are
// waiting in one transaction. A durable commit costs the same for one change
// as for a hundred, so throughput grows with load, and a lone change waits for
// nobody.

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/moderation/moderation/internal/diskfull"
)

const (
	maxBatch       = 256
	maxChangeTries = 3
	maxDeadlocks   = 20 // of one batch; they are no change's fault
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
	step   jobStep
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
	settled map[jobStep]job
	fetched map[ID]itemRow // the items of the settled jobs, until they are saved
}

func (tx *transaction) exec(query string, args ...any) error {
	tx.writes++
	if tx.sql.held.insert(query, args) {
		return nil
	}
	_, err := tx.sql.exec(tx.ctx, query, args...)
	return err
}

// execGuarded runs a statement whose WHERE clause names a row's version.
func (tx *transaction) execGuarded(query string, args ...any) error {
	changed, err := tx.sql.exec(tx.ctx, query, args...)
	if err == nil && changed == 0 {
		return errStale
	}
	tx.writes++
	return err
}

type writer struct {
	db        *sql.DB
	dialect   dialect
	node      *node
	log       *slog.Logger
	committed func(*transaction)

	requests chan *request
	quit     chan struct{}
	stopped  chan struct{}

	conn *sql.Conn // nil before the first batch and after a broken one
	sql  *statements

	complained time.Time
}

func startWriter(db *sql.DB, d dialect, n *node, log *slog.Logger, committed func(*transaction)) *writer {
	w := &writer{
		db: db, dialect: d, node: n, log: log, committed: committed,
		requests: make(chan *request), quit: make(chan struct{}), stopped: make(chan struct{}),
	}
	go w.loop()
	return w
}

// write returns once c is durable or has failed. The context limits only the
// wait for a turn, so that a caller always learns what became of its change.
func (w *writer) write(ctx context.Context, c change) error {
	return w.writeStep(ctx, jobStep{}, c)
}

// writeStep is write for a change that begins with the given step.
func (w *writer) writeStep(ctx context.Context, step jobStep, c change) error {
	r := &request{change: c, step: step, done: make(chan error, 1)}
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
	combine := w.dialect.remote
	for deadlocks := 0; len(batch) > 0; {
		tx, err := w.begin(combine)
		if err != nil {
			answer(batch, err)
			return
		}
		culprit, err := w.apply(tx, batch)
		if err == nil {
			answer(batch, w.commit(tx))
			return
		}
		if _, err := w.conn.ExecContext(tx.ctx, "ROLLBACK"); err != nil {
			w.disconnect()
		}
		switch {
		case diskfull.Is(err):
			answer(batch, w.outage(err))
			return
		case isReadOnly(err):
			w.disconnect() // after a failover, only a new connection reaches the new primary
			answer(batch, w.outage(err))
			return
		case isDeadlock(err) && deadlocks < maxDeadlocks:
			deadlocks++
			time.Sleep(rand.N(time.Duration(deadlocks) * time.Millisecond))
		case combine:
			w.log.Debug("running a batch again, statement by statement", "error", err)
			combine = false // which shows whose fault it was
		case culprit == nil:
			answer(batch, err)
			return
		default:
			if culprit.tries++; culprit.tries == maxChangeTries {
				culprit.done <- err
				batch = slices.DeleteFunc(batch, func(r *request) bool { return r == culprit })
			}
		}
	}
}

func answer(batch []*request, err error) {
	for _, r := range batch {
		r.done <- cmp.Or(err, r.err)
	}
}

func (w *writer) begin(combine bool) (*transaction, error) {
	ctx := context.Background()
	if w.conn != nil {
		if _, err := w.conn.ExecContext(ctx, w.dialect.begin); err != nil {
			w.disconnect() // the server may have restarted since the last batch
		}
	}
	if w.conn == nil {
		if err := w.connectAndBegin(ctx); err != nil {
			return nil, w.outage(err)
		}
	}
	if w.sql.held = nil; combine {
		w.sql.held = &heldWrites{conn: w.conn}
	}
	return &transaction{ctx: ctx, sql: w.sql, now: w.node.clock.now()}, nil
}

func (w *writer) connectAndBegin(ctx context.Context) (err error) {
	if w.conn, err = w.db.Conn(ctx); err != nil {
		return err
	}
	w.sql = &statements{on: w.conn}
	for _, statement := range slices.Concat(w.dialect.session, []string{w.dialect.begin}) {
		if _, err := w.conn.ExecContext(ctx, statement); err != nil {
			w.disconnect()
			return err
		}
	}
	return nil
}

// apply tries a batch once. If one change spoiled it, apply says which.
func (w *writer) apply(tx *transaction, batch []*request) (culprit *request, err error) {
	if tx.sql.held != nil {
		number, _ := w.node.ids.lease()
		if err := tx.settleJobs(batch, number); err != nil {
			return nil, err
		}
	}
	for _, r := range batch {
		writes, events := tx.writes, len(tx.events)
		for range maxChangeTries {
			if r.err = r.change(tx); !errors.Is(r.err, errStale) || tx.writes != writes {
				break
			}
			tx.events = tx.events[:events]
		}
		if r.err != nil && (tx.writes != writes || isDeadlock(r.err) || diskfull.Is(r.err)) { // which undo the transaction
			return r, r.err
		}
	}
	// The events come last, because their counter makes other nodes wait.
	if err := tx.sql.held.sendAll(tx.ctx); err != nil {
		return nil, err
	}
	if err := tx.appendEvents(); err != nil {
		return nil, err
	}
	return nil, tx.sql.held.sendAll(tx.ctx)
}

// commit is never tried again: one that reports an error may have succeeded.
func (w *writer) commit(tx *transaction) error {
	if _, err := w.conn.ExecContext(tx.ctx, "COMMIT"); err != nil {
		w.disconnect()
		return w.outage(err)
	}
	w.committed(tx)
	return nil
}

// outage keeps the cause, which may name a server, from the callers.
func (w *writer) outage(cause error) error {
	if time.Since(w.complained) > time.Second {
		w.complained = time.Now()
		w.log.Error("cannot write to the database", "error", cause)
	}
	if diskfull.Is(cause) {
		return fmt.Errorf("%w: the database's disk is full", ErrUnavailable)
	}
	return fmt.Errorf("%w: the database cannot be written to", ErrUnavailable)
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
