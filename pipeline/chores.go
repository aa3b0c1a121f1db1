package pipeline

// Every node that runs jobs does these chores too. Each change looks at its
// rows again inside the transaction, so nodes that meet only repeat a query.

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/moderation/moderation/audit"
)

const (
	choreSize     = 100 // rows at a time
	cleanEvery    = 10 * time.Minute
	keepUploads   = 7 * 24 * time.Hour // that no item has named
	keepDeadJobs  = 30 * 24 * time.Hour
	keepRateTally = time.Minute // after its end, for clocks that differ
)

// keepHouse does the work that the passing of time calls for, until ctx ends.
func (p *Pipeline) keepHouse(ctx context.Context) {
	var chores sync.WaitGroup
	repeat := func(name string, period time.Duration, chore func(context.Context) error) {
		chores.Go(func() {
			for {
				if err := chore(ctx); err != nil && ctx.Err() == nil {
					p.config.Logger.Warn("a chore failed, and will be repeated", "chore", name, "error", err)
				}
				select {
				case <-ctx.Done():
					return
				case <-time.After(period):
				}
			}
		})
	}
	repeat("tending cases", time.Second, p.tendCases)
	repeat("removing files", time.Second, p.removeFiles)
	repeat("bulk takedowns", time.Second/2, p.advanceBulks)
	repeat("rolling up", time.Second, p.rollUp)
	repeat("counting open cases", time.Minute, p.sampleBacklog)
	for _, sweep := range allSweeps {
		repeat("re-scanning "+string(sweep), time.Second, func(ctx context.Context) error { return p.runSweeps(ctx, sweep) })
	}
	repeat("lifting the takedown cap", time.Second, p.releaseCapped)
	repeat("cleaning", cleanEvery, func(ctx context.Context) error { return p.Clean(ctx, p.now()) })
	chores.Wait()
}

// Clean deletes what is too old at the given time: items past their scene's
// retention, uploads that no item has named in 7 days, and jobs that have been
// dead for 30. [Pipeline.Run] calls it at start and every ten minutes.
func (p *Pipeline) Clean(ctx context.Context, now time.Time) error {
	var errs []error
	for _, scene := range p.config.Moderator.Scenes() {
		if scene.Retention > 0 {
			errs = append(errs, p.expireItems(ctx, scene, now.Add(-scene.Retention)))
		}
	}
	return errors.Join(append(errs,
		p.sweep(ctx, "SELECT id FROM media WHERE uses = 0 AND created_at < ?", now.Add(-keepUploads), (*transaction).dropUpload),
		p.sweep(ctx, "SELECT id FROM jobs WHERE "+isDead+" AND (SELECT MAX(at) FROM job_failures WHERE job_id = jobs.id) < ?",
			now.Add(-keepDeadJobs), (*transaction).dropDeadJob),
		p.dropTallies(ctx, now.Add(-keepRateTally)),
	)...)
}

// sweep applies drop to each ID that a query with one parameter selects.
func (p *Pipeline) sweep(ctx context.Context, selection string, before time.Time, drop func(*transaction, ID) error) error {
	for after := number(0); ; {
		ids, err := queryAll[number](ctx, p.sql, selection+" AND id > ? ORDER BY id LIMIT ?", micros(before), after, choreSize)
		if err != nil {
			return err
		}
		err = writeEach(ctx, p, ids, func(tx *transaction, id number) error { return drop(tx, ID(id)) })
		if err != nil || len(ids) < choreSize {
			return err
		}
		after = ids[len(ids)-1]
	}
}

// writeEach makes one change for each value, all at once so that they share a commit.
func writeEach[T any](ctx context.Context, p *Pipeline, values []T, apply func(*transaction, T) error) error {
	var changes errgroup.Group
	for _, value := range values {
		changes.Go(func() error {
			return p.writer.write(ctx, func(tx *transaction) error { return apply(tx, value) })
		})
	}
	return changes.Wait()
}

type age struct {
	item                 ID
	createdAt, updatedAt time.Time
}

func (a *age) columns() []any {
	return []any{&a.item, (*instant)(&a.createdAt), (*instant)(&a.updatedAt)}
}

// expireItems deletes the items of a scene that have not changed since a time.
// IDs sort by time, so it reads no further than the first that was made later.
func (p *Pipeline) expireItems(ctx context.Context, scene audit.Scene, since time.Time) error {
	for after := ID(0); ; {
		ages, err := queryAll[age](ctx, p.sql,
			"SELECT id, created_at, updated_at FROM items WHERE scene = ? AND deleted = 0 AND id > ? ORDER BY id LIMIT ?", scene.Name, after, choreSize)
		if err != nil {
			return err
		}
		var old []ID
		for _, a := range ages {
			if after = a.item; a.updatedAt.Before(since) {
				old = append(old, a.item)
			}
		}
		err = writeEach(ctx, p, old, func(tx *transaction, id ID) error { return p.expire(tx, id, since) })
		if err != nil || len(ages) < choreSize || ages[len(ages)-1].createdAt.After(since) {
			return err
		}
	}
}

// expire spares an item that still waits for an audit, a person or its time.
func (p *Pipeline) expire(tx *transaction, id ID, since time.Time) error {
	row, err := loadItem(tx.ctx, tx.sql, id)
	if err != nil || row.deleted || !row.updatedAt.Before(since) || row.outcome == pending || row.state() == Scheduled {
		return err
	}
	if open, err := tx.openCases(id); err != nil || len(open) > 0 {
		return err
	}
	return p.erase(tx, &row, Decision{Reason: "past the scene's retention"})
}
