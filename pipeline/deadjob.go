package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// A DeadJob is one that was given up. Its item went to a person.
type DeadJob struct {
	ID       ID        `json:"id"`
	Kind     string    `json:"kind"` // "audit", or "reconcile" for writing or removing a page
	Item     ID        `json:"item"`
	Revision int       `json:"revision"`
	Attempts []Attempt `json:"attempts"`
}

const (
	// isDead names the lanes so that the index of due jobs finds the dead ones.
	isDead = "lane IN ('" + string(LanePages) + "', '" + string(LaneText) + "', '" + string(LanePictures) + "', '" + string(LaneVideo) +
		"') AND due_at IS NULL"
	selectDeadJobs = "SELECT id, kind, item_id, revision FROM jobs WHERE "
)

func (j *DeadJob) columns() []any { return []any{&j.ID, &j.Kind, &j.Item, &j.Revision} }

// An Attempt is one failed try at a job.
type Attempt struct {
	Attempt int       `json:"attempt"`
	Error   string    `json:"error"`
	At      time.Time `json:"at"`
}

func (a *Attempt) columns() []any { return []any{&a.Attempt, &a.Error, (*instant)(&a.At)} }

// A JobPage is part of a list of dead jobs.
type JobPage struct {
	Jobs []DeadJob `json:"jobs"`
	Next ID        `json:"next,omitempty"` // for [Cursor.After]; zero at the end
}

// DeadJobs lists the jobs that were given up, oldest first.
func (p *Pipeline) DeadJobs(ctx context.Context, c Cursor) (JobPage, error) {
	jobs, err := queryAll[DeadJob](ctx, p.sql, selectDeadJobs+isDead+" AND id + 0 > ? ORDER BY id + 0 LIMIT ?", c.After, c.size()+1)
	if err != nil {
		return JobPage{}, err
	}
	jobs, next := cut(jobs, c.size(), func(j DeadJob) ID { return j.ID })
	for i, j := range jobs {
		jobs[i].Attempts, err = queryAll[Attempt](ctx, p.sql, "SELECT attempt, error, at FROM job_failures WHERE job_id = ? ORDER BY attempt", j.ID)
		if err != nil {
			return JobPage{}, err
		}
	}
	return JobPage{jobs, next}, nil
}

// Retry runs a dead job afresh in place of its case, and returns its item. For
// an audit whose case has been closed, it returns [ErrConflict].
func (p *Pipeline) Retry(ctx context.Context, job ID, d Decision) (Item, error) {
	if err := d.check(); err != nil {
		return Item{}, err
	}
	var dead DeadJob
	err := p.writer.write(ctx, func(tx *transaction) (err error) {
		if dead, err = queryOne[DeadJob](tx.ctx, tx.sql, selectDeadJobs+"id = ? AND due_at IS NULL", job); err != nil {
			return fmt.Errorf("dead job %s: %w", job, err)
		}
		if err := p.revive(tx, dead, d.step(EventRetried)); err != nil {
			return err
		}
		return tx.dropDeadJob(job)
	})
	if err != nil {
		return Item{}, err
	}
	return p.itemOrRemains(ctx, dead.Item)
}

func (p *Pipeline) revive(tx *transaction, dead DeadJob, s step) error {
	row, err := loadItem(tx.ctx, tx.sql, dead.Item)
	if err != nil {
		return err
	}
	open, err := tx.openCases(row.id)
	if err != nil {
		return err
	}
	isAudit := jobKind(dead.Kind) == jobAudit
	if at := slices.IndexFunc(open, func(c Case) bool { return c.Job == dead.ID }); at >= 0 {
		s.revision, s.outcome = open[at].Revision, accepted // it was approved, and only its page failed
		if isAudit {
			s.outcome = pending
		}
		if err := p.transition(tx, &row, s); err != nil || !isAudit {
			return err
		}
		return p.auditAgain(tx, &row)
	}
	if isAudit {
		return fmt.Errorf("%w: item %s is %s, and no longer needs job %s", ErrConflict, row.id, row.state(), dead.ID)
	}
	return p.enqueueReconcile(tx, &row, tx.now) // never harmful
}

func (tx *transaction) dropDeadJob(id ID) error {
	if err := tx.exec("DELETE FROM job_failures WHERE job_id = ?", id); err != nil {
		return err
	}
	return tx.exec("DELETE FROM jobs WHERE id = ?", id)
}
