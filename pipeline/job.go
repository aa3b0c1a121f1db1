package pipeline

import (
	"database/sql"
	"errors"
	"time"
)

type jobKind string

const (
	jobAudit     jobKind = "audit"
	jobReconcile jobKind = "reconcile"
)

// A job is a row that is written with the change that calls for it, and
// deleted with the change that it brings about.
type job struct {
	Ticket
	kind     jobKind
	item     ID
	revision int
	node     sql.NullInt64
	attempts int
	crashes  int
}

const jobColumns = "id, version, lane, due_at, kind, item_id, revision, node, attempts, crashes"

func (j *job) columns() []any {
	return append(j.Ticket.columns(), &j.kind, &j.item, &j.revision, &j.node, &j.attempts, &j.crashes)
}

var (
	errNotOurs = errors.New("the job is done, not due or held by another")
	errSuspect = errors.New("the job was running at more than one crash")
)

func (p *Pipeline) enqueue(tx *transaction, kind jobKind, lane Lane, row *itemRow, due time.Time) error {
	ticket := Ticket{Job: p.newID(), Lane: lane, Due: due}
	tx.tickets = append(tx.tickets, ticket)
	return tx.exec(`INSERT INTO jobs (id, version, kind, lane, item_id, revision, due_at, attempts, crashes)
		VALUES (?, 0, ?, ?, ?, ?, ?, 0, 0)`, ticket.Job, kind, lane, row.id, row.revision, micros(due))
}

func (tx *transaction) loadJob(t Ticket) (job, error) {
	j, err := queryOne[job](tx.ctx, tx.sql, "SELECT "+jobColumns+" FROM jobs WHERE id = ? AND version = ? AND due_at IS NOT NULL", t.Job, t.Version)
	if errors.Is(err, ErrNotFound) {
		err = errNotOurs
	}
	return j, err
}

// claimJob takes the lease. The attempt is counted before the work begins, so
// that it counts even if it kills the process.
func (tx *transaction) claimJob(t Ticket, node int64, alone bool) (job, error) {
	if j, ok := tx.takeSettled(claiming(t)); ok {
		return j, nil
	}
	j, err := tx.loadJob(t)
	if err != nil {
		return j, err
	}
	if tx.now.Before(j.Due) {
		return j, errNotOurs
	}
	if j.node.Valid {
		if j.crashes++; j.crashes > 1 && !alone {
			return j, errSuspect
		}
		if err := tx.logFailure(j, "the process stopped during the attempt"); err != nil {
			return j, err
		}
	}
	j.lease(node, tx.now)
	err = tx.saveJob(&j)
	return j, err
}

func (j *job) lease(node int64, now time.Time) {
	j.attempts++
	j.node = sql.NullInt64{Int64: node, Valid: true}
	j.Due = now.Add(lease)
}

// releaseJob gives up the lease until due.
func (tx *transaction) releaseJob(j job, due time.Time) error {
	j.node, j.Due = sql.NullInt64{}, due
	err := tx.saveJob(&j)
	tx.tickets = append(tx.tickets, j.Ticket)
	return err
}

func (tx *transaction) saveJob(j *job) error {
	j.Version++
	return tx.execGuarded("UPDATE jobs SET version = ?, due_at = ?, node = ?, attempts = ?, crashes = ? WHERE id = ? AND version = ?",
		j.Version, micros(j.Due), j.node, j.attempts, j.crashes, j.Job, j.Version-1)
}

func (tx *transaction) extendLease(j job) error {
	return tx.exec("UPDATE jobs SET due_at = ? WHERE id = ? AND version = ?", micros(tx.now.Add(lease)), j.Job, j.Version)
}

// finishJob reports whether the job was still ours to finish.
func (tx *transaction) finishJob(j job) (ours bool, err error) {
	if _, ok := tx.takeSettled(finishing(j.Ticket)); ok {
		return true, nil
	}
	err = tx.execGuarded("DELETE FROM jobs WHERE id = ? AND version = ?", j.Job, j.Version)
	if errors.Is(err, errStale) {
		return false, nil
	}
	return err == nil, err
}

// buryJob keeps a job that will not be tried again, with its failures.
func (tx *transaction) buryJob(j job) error {
	return tx.execGuarded("UPDATE jobs SET version = version + 1, due_at = NULL, node = NULL WHERE id = ? AND version = ?", j.Job, j.Version)
}

func (tx *transaction) logFailure(j job, cause string) error {
	return tx.exec("INSERT INTO job_failures (job_id, attempt, error, at) VALUES (?, ?, ?, ?)", j.Job, j.attempts, clip(cause, maxReason), micros(tx.now))
}

// expireLeases ends the leases that a node which is gone has left.
// No lease reaches far ahead, so the index skips what is scheduled.
func (tx *transaction) expireLeases(node int64) error {
	for _, lane := range lanes {
		err := tx.exec("UPDATE jobs SET due_at = ? WHERE lane = ? AND due_at BETWEEN ? AND ? AND node = ?",
			micros(tx.now), lane, micros(tx.now), micros(tx.now.Add(lease)), node)
		if err != nil {
			return err
		}
	}
	return nil
}
