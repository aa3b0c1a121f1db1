package pipeline

// The overview never counts events: a chore adds them to small tables, behind
// the pipeline's back. The sums and the cursor commit together, under a guard on
// the cursor, so each event counts once however many nodes try. A [Consumer],
// which may see an event twice, could not promise that.

import (
	"context"
	"crypto/sha256"
	"strings"
	"time"

	"github.com/moderation/moderation/audit"
)

const (
	rollupBatch   = 500 // events
	rollupYield   = 5 * time.Second
	maxItemCounts = 50 // different entries that one revision adds to
	oneDay        = 24 * time.Hour
)

// An Activity counts what happened in a period.
type Activity struct {
	Start time.Time `json:"start"`

	Submitted int64 `json:"submitted"` // new items, submitted drafts and edits
	Passed    int64 `json:"passed"`    // these three by the audit
	Held      int64 `json:"held"`
	Blocked   int64 `json:"blocked"`
	Approved  int64 `json:"approved"` // these two by people
	Rejected  int64 `json:"rejected"`
	TakenDown int64 `json:"taken_down"`

	// Waits counts the decisions that closed a case; the seconds are from its opening.
	Waits              int64 `json:"waits"`
	WaitedSeconds      int64 `json:"waited_seconds"` // in all
	LongestWaitSeconds int64 `json:"longest_wait_seconds"`

	// Backlog is the last count of open cases in the period, up to 100,000; nil if no node ran.
	Backlog *int64 `json:"backlog,omitempty"`
}

const activityColumns = "starts_at, submitted, passed, held, blocked, approved, rejected, taken_down, waits, waited, longest"

func (a *Activity) columns() []any {
	return []any{(*instant)(&a.Start), &a.Submitted, &a.Passed, &a.Held, &a.Blocked, &a.Approved, &a.Rejected, &a.TakenDown,
		&a.Waits, &a.WaitedSeconds, &a.LongestWaitSeconds}
}

func (a *Activity) add(b Activity) {
	a.Submitted += b.Submitted
	a.Passed += b.Passed
	a.Held += b.Held
	a.Blocked += b.Blocked
	a.Approved += b.Approved
	a.Rejected += b.Rejected
	a.TakenDown += b.TakenDown
	a.Waits += b.Waits
	a.WaitedSeconds += b.WaitedSeconds
	a.LongestWaitSeconds = max(a.LongestWaitSeconds, b.LongestWaitSeconds)
}

// MeanWait is how long the period's decided cases had waited, on average.
func (a Activity) MeanWait() time.Duration {
	return time.Duration(a.WaitedSeconds/max(a.Waits, 1)) * time.Second
}

// An EntryTally counts the revisions in which an entry was found. Of those that
// the audit did not pass, people rejected Upheld and approved Overturned.
type EntryTally struct {
	Kind       audit.Kind `json:"kind"`
	Category   string     `json:"category"`
	Entry      string     `json:"entry"` // of contact details only the type, such as "phone"
	Hits       int64      `json:"hits"`
	Upheld     int64      `json:"upheld"`
	Overturned int64      `json:"overturned"`
}

func (e *EntryTally) columns() []any {
	return []any{&e.Kind, &e.Category, &e.Entry, &e.Hits, &e.Upheld, &e.Overturned}
}

func (e *EntryTally) add(f EntryTally) {
	e.Kind, e.Category, e.Entry = f.Kind, f.Category, f.Entry
	e.Hits, e.Upheld, e.Overturned = e.Hits+f.Hits, e.Upheld+f.Upheld, e.Overturned+f.Overturned
}

// entryOf keeps nothing that an author wrote: the roll-ups outlive the item.
func entryOf(f audit.Finding) EntryTally {
	e := EntryTally{Kind: f.Kind, Category: clip(f.Category, maxName), Entry: clip(f.Entry, maxTitle)}
	if f.Kind == audit.KindContact {
		e.Entry, _, _ = strings.Cut(e.Entry, ":")
	}
	return e
}

type entryDay struct {
	digest [16]byte
	day    time.Time
}

func (e *EntryTally) on(at time.Time) entryDay {
	sum := sha256.Sum256([]byte(string(e.Kind) + "\x00" + e.Category + "\x00" + e.Entry))
	return entryDay{[16]byte(sum[:16]), at.Truncate(oneDay)}
}

// A countedEvent is an event with what the roll-ups need to know about it.
type countedEvent struct {
	kind       EventType
	at         time.Time
	assessment Assessment // only if it has findings
	caseOpened time.Time  // of the case that a decision closed
}

func (e *countedEvent) columns() []any {
	return []any{&e.kind, (*instant)(&e.at), jsonColumn{&e.assessment}, (*instant)(&e.caseOpened)}
}

const selectCountedEvents = `SELECT e.type, e.at,
	CASE WHEN e.type IN (?, ?, ?, ?, ?) THEN (SELECT result FROM audits a
		WHERE a.item_id = e.item_id AND a.revision = e.revision AND INSTR(result, '"findings":[]') = 0) END,
	CASE WHEN e.type IN (?, ?) THEN (SELECT MIN(opened_at) FROM cases c WHERE c.item_id = e.item_id AND c.closed_at + 0 = e.at) END
	FROM events e WHERE e.seq > ? AND e.seq <= ?`

// A rollup is the sums of one batch of events.
type rollup struct {
	hours   map[time.Time]Activity
	entries map[entryDay]EntryTally
}

func (r rollup) count(e countedEvent) {
	var a Activity
	var each EntryTally
	switch e.kind {
	case EventSubmitted, EventEdited:
		a.Submitted = 1
	case EventPassed:
		a.Passed, each.Hits = 1, 1
	case EventHeld:
		a.Held, each.Hits = 1, 1
	case EventBlocked:
		a.Blocked, each.Hits = 1, 1
	case EventApproved:
		a.Approved, each.Overturned = 1, 1
	case EventRejected:
		a.Rejected, each.Upheld = 1, 1
	case EventTakenDown:
		a.TakenDown = 1
	default:
		return
	}
	if !e.caseOpened.IsZero() {
		waited := int64(max(e.at.Sub(e.caseOpened), 0) / time.Second)
		a.Waits, a.WaitedSeconds, a.LongestWaitSeconds = 1, waited, waited
	}
	hour := e.at.Truncate(time.Hour)
	a.add(r.hours[hour])
	r.hours[hour] = a

	if each.Hits == 0 && e.assessment.Verdict == audit.Pass { // the person had nothing to overturn
		return
	}
	seen := map[entryDay]bool{}
	for _, f := range e.assessment.Findings {
		entry := entryOf(f)
		if key := entry.on(e.at); !seen[key] && len(seen) < maxItemCounts {
			entry.Hits, entry.Upheld, entry.Overturned = each.Hits, each.Upheld, each.Overturned
			sum := r.entries[key]
			sum.add(entry)
			r.entries[key], seen[key] = sum, true
		}
	}
}

// rollUp counts the events that are new.
func (p *Pipeline) rollUp(ctx context.Context) error {
	last, err := p.LastEvent(ctx)
	for err == nil {
		var after number
		if after, err = queryOne[number](ctx, p.sql, "SELECT seq FROM rollup_cursor"); err != nil || int64(after) >= last {
			break
		}
		p.outwaitBurst(ctx, rollupYield)
		err = p.rollUpBatch(ctx, int64(after), min(int64(after)+rollupBatch, last))
	}
	return ignoring(err, errStale) // another node is at it
}

// rollUpBatch reads the old sums outside its transaction. They cannot have
// changed unless the cursor has.
func (p *Pipeline) rollUpBatch(ctx context.Context, after, last int64) error {
	events, err := queryAll[countedEvent](ctx, p.sql, selectCountedEvents,
		EventPassed, EventHeld, EventBlocked, EventApproved, EventRejected, EventApproved, EventRejected, after, last)
	if err != nil {
		return err
	}
	r := rollup{map[time.Time]Activity{}, map[entryDay]EntryTally{}}
	for _, e := range events {
		r.count(e)
	}
	for hour, a := range r.hours {
		old, err := queryOne[Activity](ctx, p.sql, "SELECT "+activityColumns+" FROM rollup_hours WHERE starts_at = ?", micros(hour))
		if ignoring(err, ErrNotFound) != nil {
			return err
		}
		old.add(a)
		r.hours[hour] = old
	}
	for key, e := range r.entries {
		old, err := queryOne[EntryTally](ctx, p.sql, `SELECT kind, category, entry, hits, upheld, overturned
			FROM rollup_entries WHERE digest = ? AND starts_at = ?`, key.digest[:], micros(key.day))
		if ignoring(err, ErrNotFound) != nil {
			return err
		}
		old.add(e)
		r.entries[key] = old
	}
	return p.writer.write(ctx, func(tx *transaction) error {
		if err := tx.execGuarded("UPDATE rollup_cursor SET seq = ? WHERE id = 1 AND seq = ?", last, after); err != nil {
			return err
		}
		return r.save(tx)
	})
}

func (r rollup) save(tx *transaction) error {
	for hour, a := range r.hours {
		err := tx.exec("REPLACE INTO rollup_hours ("+activityColumns+") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", micros(hour),
			a.Submitted, a.Passed, a.Held, a.Blocked, a.Approved, a.Rejected, a.TakenDown, a.Waits, a.WaitedSeconds, a.LongestWaitSeconds)
		if err != nil {
			return err
		}
	}
	for key, e := range r.entries {
		err := tx.exec("REPLACE INTO rollup_entries (digest, starts_at, kind, category, entry, hits, upheld, overturned) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			key.digest[:], micros(key.day), e.Kind, e.Category, e.Entry, e.Hits, e.Upheld, e.Overturned)
		if err != nil {
			return err
		}
	}
	return nil
}

// sampleBacklog notes how many cases are open, and drops the tallies of entries that no overview reaches.
func (p *Pipeline) sampleBacklog(ctx context.Context) error {
	waiting, err := p.waitingCases(ctx)
	if err != nil {
		return err
	}
	return p.writer.write(ctx, func(tx *transaction) error {
		if err := tx.exec("DELETE FROM rollup_entries WHERE starts_at < ?", micros(tx.now.Add(-(MaxOverviewDays+1)*oneDay))); err != nil {
			return err
		}
		return tx.exec("REPLACE INTO rollup_backlog (starts_at, waiting) VALUES (?, ?)", micros(tx.now.Truncate(time.Hour)), waiting.Count)
	})
}
