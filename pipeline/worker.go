package pipeline

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

const (
	lease         = 15 * time.Second
	maxAttempts   = 4 // of an audit
	maxCrashes    = 3
	maxBackoff    = 15 * time.Second
	shutdownGrace = 5 * time.Second
	maxSkew       = time.Second // between two nodes' readings of the database's clock

	// recheckDelays is how many [Config.RetryDelay] a write that was given up
	// for lost may take to land: a minute by default.
	recheckDelays = 30
)

// permanent marks an error that another attempt would only repeat.
type permanent struct{ error }

func (e permanent) Unwrap() error { return e.error }

// A handler carries out one kind of job.
type handler struct {
	// run does the work outside SQL, and returns the change that records it.
	// That change is told whether the job was still ours when it ended.
	run func(ctx context.Context, j job) (conclusion, error)
	// giveUp hands the item to a person.
	giveUp func(tx *transaction, j job, cause error) error
	// patient jobs outlast an outage: they are never out of attempts.
	patient bool
}

type conclusion func(tx *transaction, ours bool) error

// worker implements [Jobs].
type worker struct {
	*Pipeline
	handlers map[jobKind]handler
	suspects sync.Mutex
}

// Run audits and publishes until ctx ends. It then gives running jobs five
// seconds, and leaves the rest for the next start. Call it once.
func (p *Pipeline) Run(ctx context.Context) error {
	var chores sync.WaitGroup
	defer chores.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	chores.Go(func() { p.keepHouse(ctx) })
	return p.config.Queue.Work(ctx, &worker{Pipeline: p, handlers: map[jobKind]handler{
		jobAudit:     {run: p.audit, giveUp: p.giveUpAudit},
		jobReconcile: {run: p.reconcile, giveUp: p.giveUpReconcile, patient: true},
	}})
}

func (w *worker) Now() time.Time { return w.now() }

func (w *worker) Due(ctx context.Context, lane Lane, by time.Time, limit int) ([]Ticket, error) {
	return queryAll[Ticket](ctx, w.sql,
		"SELECT id, version, lane, due_at FROM jobs WHERE lane = ? AND due_at <= ? ORDER BY due_at LIMIT ?", lane, micros(by), limit)
}

func (w *worker) Run(ctx context.Context, t Ticket) error {
	if early := t.Due.Sub(w.now()); early < maxSkew {
		time.Sleep(early)
	}
	j, err := w.claim(ctx, t, false)
	if errors.Is(err, errSuspect) {
		// Jobs that were running at repeated crashes take turns, so that the
		// next crash is counted against the one that causes it.
		w.suspects.Lock()
		defer w.suspects.Unlock()
		j, err = w.claim(ctx, t, true)
	}
	if err == nil {
		err = w.attempt(ctx, j)
	}
	if errors.Is(err, errNotOurs) {
		return nil
	}
	return err
}

func (w *worker) claim(ctx context.Context, t Ticket, alone bool) (j job, err error) {
	err = w.writer.writeStep(ctx, claiming(t), func(tx *transaction) (err error) {
		j, err = tx.claimJob(t, w.nodeNumber(), alone)
		return err
	})
	return j, err
}

func (w *worker) attempt(stopping context.Context, j job) error {
	work, cancel := context.WithTimeout(context.WithoutCancel(stopping), w.config.JobTimeout)
	defer cancel()
	defer context.AfterFunc(stopping, func() { time.AfterFunc(shutdownGrace, cancel) })()
	go w.keepLease(work, j)

	conclude, cause := w.handle(work, j)
	if cause == nil {
		cause = w.record(work, finishing(j.Ticket), func(tx *transaction) error {
			ours, err := tx.finishJob(j)
			if err != nil {
				return err
			}
			if err := conclude(tx, ours); err != nil || j.kind != jobReconcile || j.Version == 1 {
				return err
			}
			// An earlier attempt failed, was cut off or lost its node, so its write may yet land.
			return w.enqueue(tx, j.kind, j.Lane, &itemRow{id: j.item, revision: j.revision}, tx.now.Add(recheckDelays*w.config.RetryDelay))
		})
		if cause == nil {
			return nil
		}
	}
	if errors.Is(work.Err(), context.DeadlineExceeded) {
		cause = fmt.Errorf("timed out after %s: %w", w.config.JobTimeout, cause)
	}
	interrupted := errors.Is(work.Err(), context.Canceled)
	if !interrupted {
		w.config.Logger.Warn("job failed", "kind", j.kind, "item", j.item, "attempt", j.attempts, "error", cause)
	}
	return w.record(stopping, jobStep{}, func(tx *transaction) error {
		current, err := tx.loadJob(j.Ticket)
		if err != nil {
			return err
		}
		if interrupted {
			current.attempts-- // a shutdown is not the job's fault
			return tx.releaseJob(current, tx.now)
		}
		return w.fail(tx, current, cause)
	})
}

// record writes how an attempt ended, and outwaits a database that is down until
// ctx ends. Otherwise each restart of it would count as a crash of every job.
func (w *worker) record(ctx context.Context, step jobStep, c change) error {
	for {
		err := w.writer.writeStep(context.WithoutCancel(ctx), step, c)
		if !errors.Is(err, ErrUnavailable) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Second):
		}
	}
}

func (w *worker) handle(ctx context.Context, j job) (c conclusion, err error) {
	if j.crashes >= maxCrashes {
		return nil, permanent{fmt.Errorf("the process stopped %d times during this job", j.crashes)}
	}
	defer func() {
		if value := recover(); value != nil {
			w.config.Logger.Error("job panicked", "item", j.item, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return w.handlers[j.kind].run(ctx, j)
}

func (w *worker) fail(tx *transaction, j job, cause error) error {
	if err := tx.logFailure(j, cause.Error()); err != nil {
		return err
	}
	h := w.handlers[j.kind]
	if !errors.As(cause, new(permanent)) && (h.patient || j.attempts-j.crashes < maxAttempts) {
		backoff := min(w.config.RetryDelay<<min(j.attempts-1, 16), max(maxBackoff, w.config.RetryDelay))
		return tx.releaseJob(j, tx.now.Add(backoff))
	}
	if err := tx.buryJob(j); err != nil {
		return err
	}
	return h.giveUp(tx, j, cause)
}

func (w *worker) keepLease(ctx context.Context, j job) {
	tick := time.NewTicker(lease / 3)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			err := w.writer.write(ctx, func(tx *transaction) error { return tx.extendLease(j) })
			if err != nil && ctx.Err() == nil {
				w.config.Logger.Warn("cannot extend a job's lease", "item", j.item, "error", err)
			}
		}
	}
}
