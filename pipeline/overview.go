package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"
	"time"
)

// MaxOverviewDays is the longest time that an [Overview] covers.
const MaxOverviewDays = 90

const (
	overviewEntries = 20
	// Summing every entry over all days would take too long. Only those that lead
	// on some day are candidates; their sums are exact.
	leadersOfADay   = 50
	entryCandidates = 2 * overviewEntries
)

// An Overview says how the work has gone, and how it stands.
type Overview struct {
	Periods []Activity `json:"periods"` // oldest first; the last is not over
	Total   Activity   `json:"total"`

	// Entries are those that hit most since EntriesSince, a midnight in UTC.
	Entries      []EntryTally `json:"entries"`
	EntriesSince time.Time    `json:"entries_since"`

	Waiting      int64     `json:"waiting"` // open cases, up to 100,000
	WaitingSince time.Time `json:"waiting_since,omitzero"`
	DueJobs      int64     `json:"due_jobs"`
	DeadJobs     int64     `json:"dead_jobs"`
	Uncounted    int64     `json:"uncounted_events"` // those that the periods and entries lack as yet
}

// Overview covers the last days, by the clock of zone: one day in hours, up to
// a week in quarters of a day, and more in days. It reads only roll-ups, which
// [Pipeline.Run] keeps about a second behind.
func (p *Pipeline) Overview(ctx context.Context, days int, zone *time.Location) (Overview, error) {
	if days < 1 || days > MaxOverviewDays {
		return Overview{}, invalid("days is from 1 to %d", MaxOverviewDays)
	}
	stats, err := p.Stats(ctx)
	if err != nil {
		return Overview{}, err
	}
	o := Overview{
		Periods: emptyPeriods(p.now().In(zone), days), Waiting: stats.Reviews.Count, WaitingSince: stats.Reviews.Oldest, DeadJobs: stats.Dead,
	}
	for _, due := range stats.Due {
		o.DueJobs += due.Count
	}
	behind, err := queryOne[number](ctx, p.sql, "SELECT e.seq - r.seq FROM event_counter e, rollup_cursor r")
	if err != nil {
		return Overview{}, err
	}
	o.Uncounted = int64(behind)
	if err := p.fillPeriods(ctx, &o); err != nil {
		return Overview{}, err
	}
	o.EntriesSince = o.Total.Start.UTC().Truncate(oneDay)
	o.Entries, err = p.leadingEntries(ctx, o.EntriesSince)
	return o, err
}

func emptyPeriods(now time.Time, days int) []Activity {
	hours := 24
	switch {
	case days == 1:
		hours = 1
	case days <= 7:
		hours = 6
	}
	periods := make([]Activity, days*24/hours)
	for i := range periods {
		hour := now.Hour()/hours*hours - (len(periods)-1-i)*hours
		periods[i].Start = time.Date(now.Year(), now.Month(), now.Day(), hour, 0, 0, 0, now.Location())
	}
	return periods
}

type backlogSample struct {
	hour    time.Time
	waiting int64
}

func (b *backlogSample) columns() []any { return []any{(*instant)(&b.hour), &b.waiting} }

func (p *Pipeline) fillPeriods(ctx context.Context, o *Overview) error {
	o.Total.Start = o.Periods[0].Start
	// An hour of UTC belongs to the period in which it starts.
	periodOf := func(hour time.Time) *Activity {
		return &o.Periods[sort.Search(len(o.Periods), func(i int) bool { return o.Periods[i].Start.After(hour) })-1]
	}
	hours, err := queryAll[Activity](ctx, p.sql, "SELECT "+activityColumns+" FROM rollup_hours WHERE starts_at >= ?", micros(o.Total.Start))
	if err != nil {
		return err
	}
	for _, hour := range hours {
		periodOf(hour.Start).add(hour)
		o.Total.add(hour)
	}
	samples, err := queryAll[backlogSample](ctx, p.sql,
		"SELECT starts_at, waiting FROM rollup_backlog WHERE starts_at >= ? ORDER BY starts_at", micros(o.Total.Start))
	for _, s := range samples {
		periodOf(s.hour).Backlog = new(s.waiting)
	}
	o.Periods[len(o.Periods)-1].Backlog = new(o.Waiting)
	return err
}

type entryLead struct {
	digest string
	hits   int64
}

func (l *entryLead) columns() []any { return []any{&l.digest, &l.hits} }

func (p *Pipeline) leadingEntries(ctx context.Context, since time.Time) ([]EntryTally, error) {
	hits := map[string]int64{}
	for day, now := since, p.now(); !day.After(now); day = day.Add(oneDay) {
		leaders, err := queryAll[entryLead](ctx, p.sql,
			"SELECT digest, hits FROM rollup_entries WHERE starts_at = ? AND hits > 0 ORDER BY hits DESC LIMIT ?", micros(day), leadersOfADay)
		if err != nil {
			return nil, err
		}
		for _, l := range leaders {
			hits[l.digest] += l.hits
		}
	}
	candidates := slices.SortedFunc(maps.Keys(hits), func(a, b string) int { return cmp.Or(cmp.Compare(hits[b], hits[a]), cmp.Compare(a, b)) })
	entries := make([]EntryTally, min(len(candidates), entryCandidates))
	for i := range entries {
		var err error
		entries[i], err = queryOne[EntryTally](ctx, p.sql, `SELECT MIN(kind), MIN(category), MIN(entry), SUM(hits), SUM(upheld), SUM(overturned)
			FROM rollup_entries WHERE digest = ? AND starts_at >= ?`, []byte(candidates[i]), micros(since))
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(entries, func(a, b EntryTally) int { return cmp.Or(cmp.Compare(b.Hits, a.Hits), cmp.Compare(a.Entry, b.Entry)) })
	return entries[:min(len(entries), overviewEntries)], nil
}
