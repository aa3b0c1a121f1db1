package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

// A Sweep is one part of a re-scan. Each goes at its own pace, so that reading
// pictures holds up neither a new word nor a blocked hash.
type Sweep string

// The sweeps.
const (
	SweepText     Sweep = "text"     // title, author and body
	SweepHashes   Sweep = "hashes"   // pictures, against the blocked hashes
	SweepPictures Sweep = "pictures" // pictures, by OCR
)

var allSweeps = []Sweep{SweepText, SweepHashes, SweepPictures}

// A SweepState is where a sweep stands.
type SweepState string

// The states of a sweep.
const (
	SweepRunning    SweepState = "running"
	SweepDone       SweepState = "done"
	SweepSuperseded SweepState = "superseded" // that of a later version has taken over
	SweepStopped    SweepState = "stopped"
	SweepUndoing    SweepState = "undoing"
	SweepUndone     SweepState = "undone"
)

// policyLag is longer than any node takes to put a new policy in force.
const policyLag = 3 * time.Second

// A Rescan is a second look at the live items, after a change of policy.
type Rescan struct {
	Policy    int             `json:"policy"` // the number of the version
	StartedAt time.Time       `json:"started_at"`
	Sweeps    []SweepProgress `json:"sweeps"`

	// These count hits by their [HitOutcome].
	InReview   int `json:"in_review"`
	TakenDown  int `json:"taken_down"`
	Capped     int `json:"capped"`
	Unreadable int `json:"unreadable"`
	Undone     int `json:"undone"`
	Kept       int `json:"kept"`
}

// In reports whether any of the sweeps is in one of the states.
func (r Rescan) In(states ...SweepState) bool {
	return slices.ContainsFunc(r.Sweeps, func(s SweepProgress) bool { return slices.Contains(states, s.State) })
}

// SweepProgress is how far a sweep has come.
type SweepProgress struct {
	Sweep   Sweep      `json:"sweep"`
	State   SweepState `json:"state"`
	Scanned int        `json:"scanned"`
	Total   int        `json:"total"`           // an estimate; -1 until it is made
	Error   string     `json:"error,omitempty"` // what holds it up; it keeps trying
}

type sweepRow struct {
	SweepProgress
	policy           int
	version, node    int64
	dueAt, startedAt time.Time
	before, first    ID
	wrapped          bool
}

const sweepColumns = "policy, sweep, state, version, node, due_at, before_id, first_id, wrapped, total, scanned, error, started_at"

const selectSweeps = "SELECT " + sweepColumns + " FROM rescans "

func (s *sweepRow) columns() []any {
	return []any{&s.policy, &s.Sweep, &s.State, &s.version, &s.node, (*instant)(&s.dueAt), &s.before, &s.first, &s.wrapped,
		&s.Total, &s.Scanned, &s.Error, (*instant)(&s.startedAt)}
}

// Rescan has the live items checked against the policy in force, whose number
// is given, by the given sweeps or else by all. It returns once that is durable.
// Repeating it, or calling it late for an older version, is harmless.
//
// New hits go to review or, if they block, are taken down within the [TakedownCap].
func (p *Pipeline) Rescan(ctx context.Context, policy int, sweeps ...Sweep) error {
	if len(sweeps) == 0 {
		sweeps = allSweeps
	}
	if policy < 1 || slices.ContainsFunc(sweeps, func(s Sweep) bool { return !slices.Contains(allSweeps, s) }) {
		return invalid("versions count from 1, and the sweeps are %v", allSweeps)
	}
	return p.writer.write(ctx, func(tx *transaction) error {
		for _, sweep := range sweeps {
			last, err := queryOne[sweepRow](tx.ctx, tx.sql, selectSweeps+"WHERE sweep = ? ORDER BY policy DESC LIMIT 1", sweep)
			if ignoring(err, ErrNotFound) != nil {
				return err
			}
			if last.policy >= policy {
				continue
			}
			// Going on from where the last one stands, and round, reaches the
			// oldest items however often the policy changes.
			var from ID
			if last.State == SweepRunning {
				from, last.State = last.before, SweepSuperseded
				if err := tx.saveSweep(&last); err != nil {
					return err
				}
			}
			err = tx.exec("INSERT INTO rescans ("+sweepColumns+") VALUES (?, ?, ?, 0, -1, ?, ?, ?, 0, -1, 0, '', ?)",
				policy, sweep, SweepRunning, micros(tx.now.Add(policyLag)), from, from, micros(tx.now))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (tx *transaction) saveSweep(s *sweepRow) error {
	s.version++
	return tx.execGuarded(`UPDATE rescans SET version = ?, state = ?, node = ?, due_at = ?, before_id = ?, first_id = ?, wrapped = ?,
		total = ?, scanned = ?, error = ? WHERE policy = ? AND sweep = ? AND version = ?`,
		s.version, s.State, s.node, micros(s.dueAt), s.before, s.first, s.wrapped, s.Total, s.Scanned, s.Error, s.policy, s.Sweep, s.version-1)
}

// StopRescan ends a version's re-scan, and leaves what it has done.
func (p *Pipeline) StopRescan(ctx context.Context, policy int) error {
	return p.alterSweeps(ctx, policy, func(s *sweepRow) {
		if s.State == SweepRunning {
			s.State = SweepStopped
		}
	})
}

// RepeatRescan runs a version's re-scan again from the newest item, under the
// policy now in force. A sweep that is running or being undone is left to that.
func (p *Pipeline) RepeatRescan(ctx context.Context, policy int) error {
	return p.alterSweeps(ctx, policy, func(s *sweepRow) {
		if s.State != SweepRunning && s.State != SweepUndoing {
			s.SweepProgress = SweepProgress{Sweep: s.Sweep, State: SweepRunning, Total: -1}
			s.before, s.first, s.wrapped = 0, 0, false
		}
	})
}

// UndoRescan ends a version's re-scan, and has its takedowns lifted and its
// cases closed. What a person has decided since, or another version's re-scan
// has hit too, stays as it is.
func (p *Pipeline) UndoRescan(ctx context.Context, policy int) error {
	return p.alterSweeps(ctx, policy, func(s *sweepRow) { s.State, s.Error = SweepUndoing, "" })
}

func (p *Pipeline) alterSweeps(ctx context.Context, policy int, alter func(*sweepRow)) error {
	return p.writer.write(ctx, func(tx *transaction) error {
		// Locks the rows, so that a sweep's own next step cannot get between.
		if err := tx.exec("UPDATE rescans SET version = version + 1 WHERE policy = ?", policy); err != nil {
			return err
		}
		sweeps, err := queryAll[sweepRow](tx.ctx, tx.sql, selectSweeps+"WHERE policy = ?", policy)
		if err == nil && len(sweeps) == 0 {
			return errNoRescan(policy)
		}
		for i := 0; err == nil && i < len(sweeps); i++ {
			alter(&sweeps[i])
			err = tx.saveSweep(&sweeps[i])
		}
		return err
	})
}

func errNoRescan(policy int) error {
	return fmt.Errorf("%w: version %d of the policy has no re-scan", ErrNotFound, policy)
}

// RescansAPage is the most that [Pipeline.Rescans] lists at once.
const RescansAPage = 20

// Rescans lists re-scans, newest first, of the versions below before or of any if it is 0.
func (p *Pipeline) Rescans(ctx context.Context, before int) ([]Rescan, error) {
	if before == 0 {
		before = math.MaxInt32
	}
	versions, err := queryAll[number](ctx, p.sql, "SELECT DISTINCT policy FROM rescans WHERE policy < ? ORDER BY policy DESC LIMIT ?", before, RescansAPage)
	all := make([]Rescan, len(versions))
	for i := 0; err == nil && i < len(all); i++ {
		all[i], err = p.RescanOf(ctx, int(versions[i]))
	}
	return all, err
}

type hitCount struct {
	outcome HitOutcome
	hits    int
}

func (c *hitCount) columns() []any { return []any{&c.outcome, &c.hits} }

// RescanOf returns the re-scan of a version of the policy.
func (p *Pipeline) RescanOf(ctx context.Context, policy int) (Rescan, error) {
	sweeps, err := queryAll[sweepRow](ctx, p.sql, selectSweeps+"WHERE policy = ?", policy)
	if err != nil {
		return Rescan{}, err
	}
	if len(sweeps) == 0 {
		return Rescan{}, errNoRescan(policy)
	}
	slices.SortFunc(sweeps, func(a, b sweepRow) int { return slices.Index(allSweeps, a.Sweep) - slices.Index(allSweeps, b.Sweep) })
	r := Rescan{Policy: policy, StartedAt: sweeps[0].startedAt}
	for _, s := range sweeps {
		r.Sweeps = append(r.Sweeps, s.SweepProgress)
	}
	counts, err := queryAll[hitCount](ctx, p.sql, "SELECT outcome, hits FROM rescan_counts WHERE policy = ?", policy)
	fields := map[HitOutcome]*int{
		HitInReview: &r.InReview, HitTakenDown: &r.TakenDown, HitCapped: &r.Capped,
		HitUnreadable: &r.Unreadable, HitUndone: &r.Undone, HitKept: &r.Kept,
	}
	for _, c := range counts {
		*fields[c.outcome] = c.hits
	}
	return r, err
}
