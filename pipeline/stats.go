package pipeline

import (
	"context"
	"strings"
	"time"
)

// maxTally is where counting stops, so that statistics cost the same however
// much has piled up.
const maxTally = 100_000

// A Pile is work that waits.
type Pile struct {
	Count  int64     // up to 100,000
	Oldest time.Time // since when the first has waited; zero if there is none
}

func (p *Pile) columns() []any { return []any{&p.Count, (*instant)(&p.Oldest)} }

// Stats describe the work of all nodes that is not done.
type Stats struct {
	Due     map[Lane]Pile // jobs that could run now, and do not
	Dead    int64         // jobs that were given up, up to 100,000 for each lane
	Reviews Pile
}

// Stats reads only the ends of indexes.
func (p *Pipeline) Stats(ctx context.Context) (Stats, error) {
	stats := Stats{Due: map[Lane]Pile{}}
	for _, lane := range lanes {
		due, err := queryOne[Pile](ctx, p.sql, `SELECT COUNT(*), MIN(due_at) FROM
			(SELECT due_at FROM jobs WHERE lane = ? AND due_at <= ? ORDER BY due_at LIMIT ?) due`, lane, micros(p.now()), maxTally)
		if err != nil {
			return stats, err
		}
		dead, err := queryOne[number](ctx, p.sql, `SELECT COUNT(*) FROM
			(SELECT 1 FROM jobs WHERE lane = ? AND due_at IS NULL LIMIT ?) dead`, lane, maxTally)
		if err != nil {
			return stats, err
		}
		stats.Due[lane] = due
		stats.Dead += int64(dead)
	}
	var err error
	stats.Reviews, err = p.waitingCases(ctx)
	return stats, err
}

func (p *Pipeline) waitingCases(ctx context.Context) (Pile, error) {
	return queryOne[Pile](ctx, p.sql, `SELECT
		(SELECT COUNT(*) FROM (SELECT 1 FROM cases WHERE closed_at = 0 LIMIT ?) waiting),
		(SELECT opened_at FROM cases WHERE closed_at = 0 ORDER BY id LIMIT 1)`, maxTally)
}

// A Timing says how long the pipeline took to reach a verdict or to publish.
type Timing struct {
	Type    EventType
	Scene   string
	Verdict string // the revision's; empty if its audit failed

	// Took counts from the item's previous event or, for a scheduled
	// publication, from when that was due.
	Took time.Duration
}

type timingRow struct {
	Timing
	at, previous, due time.Time
}

func (t *timingRow) columns() []any {
	return []any{&t.Type, &t.Scene, &t.Verdict, (*instant)(&t.at), (*instant)(&t.previous), (*instant)(&t.due)}
}

// Timings returns those of the events numbered from first to last.
func (p *Pipeline) Timings(ctx context.Context, first, last int64) ([]Timing, error) {
	rows, err := queryAll[timingRow](ctx, p.sql, `SELECT e.type, i.scene, COALESCE(JSON_EXTRACT(a.result, '$.verdict'), ''), e.at,
		(SELECT b.at FROM events b WHERE b.item_id = e.item_id AND b.seq < e.seq ORDER BY b.seq DESC LIMIT 1), i.publish_at
		FROM events e JOIN items i ON i.id = e.item_id LEFT JOIN audits a ON a.item_id = e.item_id AND a.revision = e.revision
		WHERE e.seq BETWEEN ? AND ? AND e.type IN (?, ?, ?, ?)`, first, last, EventPassed, EventHeld, EventBlocked, EventPublished)
	timings := make([]Timing, len(rows))
	for i, row := range rows {
		if row.Type == EventPublished && row.due.After(row.previous) {
			row.previous = row.due
		}
		row.Verdict = strings.Trim(row.Verdict, `"`) // MySQL keeps the quotes
		row.Took = max(row.at.Sub(row.previous), 0)
		timings[i] = row.Timing
	}
	return timings, err
}
