package pipeline

// A sweep works in short steps, and rests twice as long as it has worked. Each
// hit is a change of its own, and the place is saved after it, so a step that
// is cut short is repeated: its hits are then no longer new.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/moderation/moderation/audit"
)

const (
	sweepStep = 200 * time.Millisecond
	// sweepItemTimeout is for one item. A lease outlasts it, and the step before it.
	sweepItemTimeout = 90 * time.Second
	sweepLease       = 2 * time.Minute
	maxSweepRest     = 10 * time.Second
)

// runSweeps does the work of one kind of sweep until there is none for this node.
func (p *Pipeline) runSweeps(ctx context.Context, sweep Sweep) error {
	for {
		s, err := queryOne[sweepRow](ctx, p.sql, selectSweeps+"WHERE state IN (?, ?) AND sweep = ? ORDER BY state DESC, policy DESC LIMIT 1",
			SweepUndoing, SweepRunning, sweep)
		if errors.Is(err, ErrNotFound) || err == nil && s.node != p.nodeNumber() && s.dueAt.After(p.now()) {
			return nil
		}
		if err != nil {
			return err
		}
		p.outwaitBurst(ctx, maxSweepRest)
		began := time.Now()
		if err := p.stepSweep(ctx, s); errors.Is(err, errStale) {
			return nil // another node, or a person, was first
		} else if err != nil {
			rest(ctx, p.config.RetryDelay)
			return err
		}
		if !rest(ctx, min(2*time.Since(began), maxSweepRest)) {
			return nil
		}
	}
}

func (p *Pipeline) stepSweep(ctx context.Context, s sweepRow) error {
	save := func(ctx context.Context, lease time.Duration) error {
		var saved sweepRow
		err := p.writer.write(ctx, func(tx *transaction) error {
			saved = s
			saved.node, saved.dueAt = p.nodeNumber(), tx.now.Add(lease)
			return tx.saveSweep(&saved)
		})
		s = saved
		return err
	}
	if err := save(ctx, sweepLease); err != nil {
		return err
	}
	step := p.scanSome
	if s.State == SweepUndoing {
		step = p.undoSome
	}
	failure := step(ctx, &s)
	if s.Error = ""; failure != nil && ctx.Err() == nil && !errors.Is(failure, errStale) {
		s.Error = clip(failure.Error(), maxReason)
	}
	// The lease now covers only the rest, so that a node that stops soon hands over.
	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	return errors.Join(failure, save(saving, maxSweepRest))
}

// scanSome moves s on by one step.
func (p *Pipeline) scanSome(ctx context.Context, s *sweepRow) error {
	if s.Total < 0 {
		count := query{text: "SELECT COUNT(DISTINCT item_id) FROM revision_media"}
		if s.Sweep == SweepText {
			count = query{"SELECT COUNT(*) FROM items WHERE state IN (?, ?, ?)", []any{Published, Approved, Scheduled}}
		}
		total, err := queryOne[number](ctx, p.sql, count.text, count.args...)
		if err != nil {
			return err
		}
		if s.Total = int(total); total == 0 {
			s.State = SweepDone
		}
	}
	for end := (time.Time{}); s.State == SweepRunning; {
		items, next, err := p.walkLive(ctx, liveWalk{withMedia: s.Sweep != SweepText}, s.before)
		if err != nil {
			return err
		}
		if end.IsZero() { // after the read, or a slow one would leave time for only one of its items
			end = time.Now().Add(sweepStep)
		}
		if s.wrapped {
			items = slices.DeleteFunc(items, func(l liveItem) bool { return l.id < s.first })
		}
		done, err := p.scanItems(ctx, s, items, end)
		if err != nil {
			return err
		}
		if s.Scanned += done; done < len(items) {
			s.before = items[done-1].id
			return nil
		}
		switch s.before = next; {
		case next == 0 && s.first != 0 && !s.wrapped:
			s.wrapped = true
		case next == 0 || s.wrapped && next <= s.first:
			s.State = SweepDone
		}
		if time.Now().After(end) {
			break
		}
	}
	return nil
}

// A newHit is a live revision with findings that no person has seen.
type newHit struct {
	hitRow
	version             int64           // of the item, when its history was read
	findings            []audit.Finding // none if the item could not be checked
	blocks, mayTakeDown bool
}

// scanItems checks the first item, and more until end. It acts on their hits.
func (p *Pipeline) scanItems(ctx context.Context, s *sweepRow, items []liveItem, end time.Time) (done int, err error) {
	var hits []*newHit
	for ; done < len(items) && (done == 0 || time.Now().Before(end)); done++ {
		h, err := p.findNewHit(ctx, s.Sweep, &items[done])
		if err != nil && ctx.Err() == nil && isBeyondChecking(err) {
			p.config.Logger.Warn("the re-scan cannot check an item", "item", items[done].id, "error", err)
			h, err = &newHit{}, nil
		}
		if err != nil {
			return 0, fmt.Errorf("item %s: %w", items[done].id, err)
		}
		if h != nil {
			h.policy, h.Sweep, h.Item, h.Revision = s.policy, s.Sweep, items[done].id, items[done].number
			hits = append(hits, h)
		}
	}
	return done, writeEach(ctx, p, hits, func(tx *transaction, h *newHit) error {
		if _, err := queryOne[number](tx.ctx, tx.sql, "SELECT 1 FROM rescans WHERE policy = ? AND sweep = ? AND version = ?", s.policy, s.Sweep, s.version); err != nil {
			return staleIfGone(err)
		}
		return p.actOnHit(tx, h)
	})
}

func staleIfGone(err error) error {
	if errors.Is(err, ErrNotFound) {
		return errStale
	}
	return err
}

// isBeyondChecking tells an item's own fault from an outage, which a sweep outwaits.
func isBeyondChecking(err error) bool {
	return errors.As(err, new(permanent)) || slices.ContainsFunc(
		[]error{audit.ErrUnreadable, audit.ErrUnknownScene, ErrNotFound, fs.ErrNotExist, errReplayTimeout},
		func(cause error) bool { return errors.Is(err, cause) })
}

// findNewHit returns nil if there is none.
func (p *Pipeline) findNewHit(ctx context.Context, sweep Sweep, l *liveItem) (*newHit, error) {
	rules := p.config.Moderator.Snapshot()
	scene, err := rules.Scene(l.scene)
	if err != nil || scene.Mode == audit.Off || scene.Mode == audit.Shadow {
		return nil, err
	}
	if sweep == SweepText { // most items are clean, and need nothing more read
		if r, err := p.replay(ctx, rules, sweep, l.id, &l.revision, nil); err != nil || r.Verdict == audit.Pass {
			return nil, err
		}
	}
	row, err := loadItem(ctx, p.sql, l.id)
	if err != nil || row.hidden() || row.liveRevision != l.number {
		return nil, err
	}
	stored, err := loadAssessment(ctx, p.sql, l.id, l.number)
	if err != nil {
		return nil, err
	}
	result, err := p.replay(ctx, rules, sweep, l.id, &l.revision, stored.Findings)
	if err != nil || result.Verdict == audit.Pass {
		return nil, err
	}
	known, err := loadRescanned(ctx, p.sql, l.id, l.number)
	if err != nil {
		return nil, err
	}
	approvals, err := queryOne[number](ctx, p.sql,
		"SELECT COUNT(*) FROM events WHERE item_id = ? AND revision >= ? AND (type = ? OR type = ? AND actor <> '')",
		l.id, l.number, EventApproved, EventRestored)
	if err != nil {
		return nil, err
	}
	if approvals > 0 { // otherwise nobody has seen what passed under a threshold, or in shadow mode
		known = append(known, stored.Findings...)
	}

	// No machine overrules a person, nor acts alone in a scene where people see everything.
	h := &newHit{version: row.version, mayTakeDown: approvals == 0 && scene.Mode == audit.Enforce}
	for _, f := range result.Findings {
		if sweep.makes(f) && scene.Flags(f) && slices.Contains(result.FailedParts, f.Part) &&
			!slices.ContainsFunc(known, func(k audit.Finding) bool { return sameHit(f, k) }) {
			h.findings, h.blocks = append(h.findings, f), h.blocks || scene.Verdict(f) == audit.Block
		}
	}
	if len(h.findings) == 0 {
		return nil, nil
	}
	return h, nil
}

// sameHit reports whether two findings object to the same thing, whatever the lists call it.
func sameHit(a, b audit.Finding) bool {
	if a.Part != b.Part {
		return false
	}
	return a.Entry != "" && a.Entry == b.Entry || a.Kind == b.Kind && a.Entry == "" && a.Category == b.Category && a.Text == b.Text ||
		a.Kind == b.Kind && a.End > a.Start && a.Start == b.Start && a.Text == b.Text
}

// makes tells the findings of a sweep from those that it only carries over.
func (s Sweep) makes(f audit.Finding) bool {
	switch s {
	case SweepHashes:
		return f.Kind == audit.KindPicture && f.Interval == nil
	case SweepPictures:
		return inMedia(f) && f.Interval == nil
	}
	return !inMedia(f)
}

func (p *Pipeline) actOnHit(tx *transaction, h *newHit) error {
	if len(h.findings) == 0 {
		return tx.setOutcome(h.hitRow, HitUnreadable)
	}
	row, err := loadItem(tx.ctx, tx.sql, h.Item)
	if err != nil {
		return err
	}
	if row.version != h.version {
		return errStale
	}
	// Even a takedown gets a case, which it closes: that keeps the findings for an appeal.
	reason := rescanReason(h.policy, h.findings)
	if err := p.flag(tx, &row, reason, h.findings); err != nil {
		return err
	}
	if !h.blocks || !h.mayTakeDown {
		return tx.setOutcome(h.hitRow, HitInReview)
	}
	return p.takeDownHit(tx, &row, h.hitRow, reason)
}

// takeDownHit leaves the item in review if the cap allows no more.
func (p *Pipeline) takeDownHit(tx *transaction, row *itemRow, h hitRow, reason string) error {
	allowed, err := tx.spendTakedown()
	if err != nil {
		return err
	}
	if !allowed {
		return tx.setOutcome(h, HitCapped)
	}
	if err := p.transition(tx, row, step{kind: EventTakenDown, revision: h.Revision, reason: reason}); err != nil {
		return err
	}
	return tx.setOutcome(h, HitTakenDown)
}

func rescanReason(policy int, found []audit.Finding) string {
	r := audit.Result{Findings: found}
	for _, f := range found {
		if !slices.Contains(r.FailedParts, f.Part) {
			r.FailedParts = append(r.FailedParts, f.Part)
		}
	}
	return clip(fmt.Sprintf("%s, by version %d of the policy", explain(r), policy), maxReason)
}
