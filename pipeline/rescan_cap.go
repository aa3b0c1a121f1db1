package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/moderation/moderation/audit"
)

const maxTakedownCap = 10_000_000

// The TakedownCap bounds the items that re-scans take down in a day (UTC), on
// all nodes together, so that a careless entry cannot empty the site.
type TakedownCap struct {
	Daily  int `json:"daily"`  // 100 until it is set
	Lifted int `json:"lifted"` // allowed on top of that, today only
	Used   int `json:"used"`   // today
}

// Left is how many more items may be taken down today.
func (c TakedownCap) Left() int { return max(c.Daily+c.Lifted-c.Used, 0) }

type capRow struct {
	TakedownCap
	version, day int64
	releasing    bool
}

func (c *capRow) columns() []any {
	return []any{&c.version, &c.Daily, &c.day, &c.Used, &c.Lifted, &c.releasing}
}

func loadCap(ctx context.Context, s *statements, now time.Time) (capRow, error) {
	c, err := queryOne[capRow](ctx, s, "SELECT version, daily, day, used, lifted, releasing FROM takedown_cap")
	if today := now.Unix() / (24 * 60 * 60); today > c.day {
		c.day, c.Used, c.Lifted, c.releasing = today, 0, 0, false
	}
	return c, err
}

// alterCap applies a change that reports whether it made one.
func (tx *transaction) alterCap(alter func(*capRow) bool) (altered bool, err error) {
	// Nodes take turns at the row, rather than lose races for it.
	if err := tx.exec("UPDATE takedown_cap SET version = version + 1"); err != nil {
		return false, err
	}
	c, err := loadCap(tx.ctx, tx.sql, tx.now)
	if err != nil || !alter(&c) {
		return false, err
	}
	return true, tx.exec("UPDATE takedown_cap SET daily = ?, day = ?, used = ?, lifted = ?, releasing = ?", c.Daily, c.day, c.Used, c.Lifted, c.releasing)
}

func (tx *transaction) spendTakedown() (allowed bool, err error) {
	return tx.alterCap(func(c *capRow) bool {
		c.Used++
		return c.Used <= c.Daily+c.Lifted
	})
}

// TakedownCap returns the cap, and today's use of it.
func (p *Pipeline) TakedownCap(ctx context.Context) (TakedownCap, error) {
	c, err := loadCap(ctx, p.sql, p.now())
	return c.TakedownCap, err
}

// SetTakedownCap sets the cap for every day. With 0, a person sees every hit.
func (p *Pipeline) SetTakedownCap(ctx context.Context, daily int) (TakedownCap, error) {
	if daily < 0 || daily > maxTakedownCap {
		return TakedownCap{}, invalid("the cap is from 0 to %d", maxTakedownCap)
	}
	return p.changeCap(ctx, func(c *capRow) { c.Daily = daily })
}

// LiftTakedownCap allows more takedowns today. They go first to the hits that
// the cap has sent to review, if those still wait there and still block.
func (p *Pipeline) LiftTakedownCap(ctx context.Context, more int) (TakedownCap, error) {
	if more < 1 || more > maxTakedownCap {
		return TakedownCap{}, invalid("the cap is lifted by 1 to %d", maxTakedownCap)
	}
	return p.changeCap(ctx, func(c *capRow) { c.Lifted, c.releasing = max(c.Lifted, c.Used-c.Daily)+more, true })
}

func (p *Pipeline) changeCap(ctx context.Context, alter func(*capRow)) (after TakedownCap, err error) {
	err = p.writer.write(ctx, func(tx *transaction) error {
		_, err := tx.alterCap(func(c *capRow) bool {
			alter(c)
			after = c.TakedownCap
			return true
		})
		return err
	})
	return after, err
}

// releaseCapped carries out a lift.
func (p *Pipeline) releaseCapped(ctx context.Context) error {
	for {
		c, err := loadCap(ctx, p.sql, p.now())
		if err != nil || !c.releasing {
			return err
		}
		hits, err := queryAll[hitRow](ctx, p.sql, selectHits+`h WHERE outcome = ?
			AND NOT EXISTS (SELECT 1 FROM rescans r WHERE r.policy = h.policy AND r.state = ?) ORDER BY policy DESC, item_id DESC LIMIT ?`,
			HitCapped, SweepUndoing, min(c.Left(), choreSize))
		if err != nil {
			return err
		}
		if len(hits) == 0 {
			_, err := p.changeCap(ctx, func(now *capRow) { now.releasing = now.Lifted != c.Lifted })
			return err
		}
		rechecked, err := p.recheck(ctx, hits)
		if err == nil {
			err = writeEach(ctx, p, rechecked, p.releaseHit)
		}
		if err != nil && !errors.Is(err, errStale) || !rest(ctx, sweepStep) {
			return err
		}
	}
}

// A recheckedHit is an earlier hit, with what the policy now in force makes of it.
type recheckedHit struct {
	hitRow
	result audit.Result // without a verdict if the item cannot be checked
}

// recheck replays the first hit, and more for the length of a step.
func (p *Pipeline) recheck(ctx context.Context, hits []hitRow) (all []recheckedHit, err error) {
	for end := time.Now().Add(sweepStep); len(all) < len(hits) && (all == nil || time.Now().Before(end)); {
		h := recheckedHit{hitRow: hits[len(all)]}
		rev, err := loadRevision(ctx, p.sql, h.Item, h.Revision)
		if err != nil {
			return nil, err
		}
		if h.result, err = p.replay(ctx, p.config.Moderator, h.Sweep, h.Item, &rev, nil); err != nil && !isBeyondChecking(err) {
			return nil, err
		}
		all = append(all, h)
	}
	return all, nil
}

func (p *Pipeline) releaseHit(tx *transaction, h recheckedHit) error {
	row, untouched, err := tx.loadHitItem(h.hitRow)
	if err != nil {
		return err
	}
	if !untouched || row.takenDown || h.result.Action != audit.Block {
		return tx.setOutcome(h.hitRow, HitInReview)
	}
	return p.takeDownHit(tx, &row.itemRow, h.hitRow, rescanReason(h.policy, h.result.Findings))
}
