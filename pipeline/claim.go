package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	defaultClaimTime = 10 * time.Minute
	skipTime         = time.Hour
	skipForGood      = math.MaxInt64 // the end of a skip that also bars a decision
	claimCandidates  = 8             // read at once
)

// A Reviewer is a person who takes and decides cases.
type Reviewer struct {
	Name   string
	Senior bool // may decide the cases that others have escalated
}

func (r Reviewer) check() error {
	if r.Name == "" {
		return invalid("the reviewer has no name")
	}
	return checkText("the reviewer's name", r.Name, maxName)
}

// choose returns the one of an item's open cases for r to work on: the one that
// r holds, or else the most urgent that r may decide. If there is only an
// [Obstacle], it comes with the most urgent case.
func (r Reviewer) choose(ctx context.Context, s *statements, open []Case) (Case, error) {
	if len(open) == 0 {
		return Case{}, ObstacleNoCase
	}
	order := func(c Case) int64 {
		if c.ClaimedBy != "" && c.ClaimedBy == r.Name {
			return math.MinInt64
		}
		return c.place.Int64
	}
	open = slices.SortedFunc(slices.Values(open), func(a, b Case) int { return cmp.Compare(order(a), order(b)) })
	var first error
	for _, c := range open {
		err := r.mayDecide(ctx, s, c, open)
		if !isObstacle(err) {
			return c, err
		}
		first = cmp.Or(first, err)
	}
	return open[0], first
}

// Claim keeps an item's case for one reviewer for ten minutes, on all nodes.
// Calling it again renews the claim. It returns an [Obstacle] if r cannot have it.
func (p *Pipeline) Claim(ctx context.Context, id ID, r Reviewer) (claimed Case, err error) {
	err = p.onCase(ctx, id, r, func(tx *transaction, row *itemRow, c Case) (err error) {
		claimed, err = p.claim(tx, row, c, r)
		return err
	})
	return claimed, err
}

// Renew is [Pipeline.Claim] only for a case that r claimed last and has not given
// back. So one that arrives late does not undo a skip or a release.
func (p *Pipeline) Renew(ctx context.Context, id ID, r Reviewer) error {
	return p.onCase(ctx, id, r, func(tx *transaction, row *itemRow, c Case) error {
		last, err := queryOne[blob](tx.ctx, tx.sql, "SELECT claimed_by FROM cases WHERE id = ?", c.ID) // c forgets a claim that has run out
		if err != nil {
			return err
		}
		if string(last.bytes) != r.Name {
			return fmt.Errorf("%w: %s has no claim on item %s", ErrConflict, r.Name, id)
		}
		_, err = p.claim(tx, row, c, r)
		return err
	})
}

func (p *Pipeline) claim(tx *transaction, row *itemRow, c Case, r Reviewer) (Case, error) {
	if err := tx.saveItem(row); err != nil {
		return Case{}, err
	}
	c.ClaimedBy, c.ClaimedUntil = r.Name, tx.now.Add(p.config.ClaimTime)
	return c, p.saveCase(tx, row, c)
}

// onCase changes the case of an item that r would work on.
func (p *Pipeline) onCase(ctx context.Context, id ID, r Reviewer, apply func(*transaction, *itemRow, Case) error) error {
	if err := r.check(); err != nil {
		return err
	}
	return p.onItem(ctx, id, func(tx *transaction, row *itemRow) error {
		open, err := tx.openCases(id)
		if err != nil {
			return err
		}
		if len(open) == 0 {
			return errNoCase(row)
		}
		c, err := r.choose(tx.ctx, tx.sql, open)
		if err != nil {
			return err
		}
		return apply(tx, row, c)
	})
}

// ClaimNext claims the most urgent case that r may decide and has not skipped,
// or returns [ErrNotFound]. A case that r already holds comes first, so a
// repeated call takes no second one.
func (p *Pipeline) ClaimNext(ctx context.Context, r Reviewer, f QueueFilter) (claimed Case, err error) {
	if err := r.check(); err != nil {
		return Case{}, err
	}
	err = p.writer.write(ctx, func(tx *transaction) error {
		held, err := queryCases(tx.ctx, tx.sql, tx.now, " WHERE claimed_until > ? AND claimed_by = ? ORDER BY claimed_until", micros(tx.now), r.Name)
		if err != nil {
			return err
		}
		held = slices.DeleteFunc(held, func(c Case) bool { return f.Scene != "" && c.Scene != f.Scene || f.Escalated && !c.Senior })
		for candidates, from := held, queueStart; ; from = candidates[len(candidates)-1].mark() {
			if claimed, err = p.claimFirst(tx, candidates, r); err != nil || claimed.ID != 0 {
				return err
			}
			if candidates, err = p.offers(tx, r, f, from); err != nil {
				return err
			}
			if len(candidates) == 0 {
				return fmt.Errorf("%w: no case waits for %s", ErrNotFound, r.Name)
			}
		}
	})
	return claimed, err
}

// offers returns the next cases behind a mark that nobody holds, and r has not skipped.
func (p *Pipeline) offers(tx *transaction, r Reviewer, f QueueFilter, from queueMark) ([]Case, error) {
	q, now := f.behind(from, r), micros(tx.now)
	return queryCases(tx.ctx, tx.sql, tx.now, p.using(f.index())+q.text+` AND COALESCE(c.claimed_until, 0) <= ? AND
		COALESCE((SELECT ends_at FROM skips s WHERE s.item_id = c.item_id AND s.revision = c.revision AND s.actor = ?), 0) <= ?`+inQueueOrder,
		append(q.args, now, r.Name, now, claimCandidates)...)
}

// claimFirst passes over the candidates that another node is taking just now.
// It returns a case without an ID if none is left.
func (p *Pipeline) claimFirst(tx *transaction, candidates []Case, r Reviewer) (Case, error) {
	for _, c := range candidates {
		row, err := loadItem(tx.ctx, tx.sql, c.Item)
		if err != nil {
			return Case{}, err
		}
		open, err := tx.openCases(c.Item)
		if err != nil {
			return Case{}, err
		}
		at := slices.IndexFunc(open, func(o Case) bool { return o.ID == c.ID })
		if at < 0 {
			continue
		}
		if err = r.mayDecide(tx.ctx, tx.sql, open[at], open); err == nil {
			c, err = p.claim(tx, &row, open[at], r)
		}
		if !isObstacle(err) && !errors.Is(err, errStale) {
			return c, err
		}
	}
	return Case{}, nil
}

// Release gives an item's case back to the queue, if r holds it.
func (p *Pipeline) Release(ctx context.Context, id ID, r Reviewer) error {
	return ignoringObstacle(p.onCase(ctx, id, r, p.release))
}

func (p *Pipeline) release(tx *transaction, row *itemRow, c Case) error {
	if err := tx.saveItem(row); err != nil {
		return err
	}
	c.ClaimedBy, c.ClaimedUntil = "", time.Time{}
	return p.saveCase(tx, row, c)
}

// Skip gives an item's case back, and keeps [Pipeline.ClaimNext] from offering
// it to r for an hour. Skipping what r cannot decide does nothing.
func (p *Pipeline) Skip(ctx context.Context, id ID, r Reviewer) error {
	return ignoringObstacle(p.onCase(ctx, id, r, func(tx *transaction, row *itemRow, c Case) error { return p.skip(tx, row, c, r) }))
}

func (p *Pipeline) skip(tx *transaction, row *itemRow, c Case, r Reviewer) error {
	if err := p.release(tx, row, c); err != nil {
		return err
	}
	return tx.keepFrom(r.Name, row.id, c.Revision, micros(tx.now.Add(skipTime)))
}

func (tx *transaction) keepFrom(actor string, item ID, revision int, until int64) error {
	return tx.exec("REPLACE INTO skips (item_id, revision, actor, ends_at) VALUES (?, ?, ?, ?)", item, revision, actor, until)
}
