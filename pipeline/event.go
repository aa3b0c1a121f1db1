package pipeline

import (
	"context"
	"encoding/json"
	"time"
)

// An EventType names a change to an item.
type EventType string

// The changes that an item can undergo.
const (
	EventSubmitted     EventType = "submitted"
	EventPassed        EventType = "passed"  // by the audit
	EventHeld          EventType = "held"    // for a person
	EventBlocked       EventType = "blocked" // by the audit
	EventApproved      EventType = "approved"
	EventRejected      EventType = "rejected"
	EventPublished     EventType = "published"
	EventPublishFailed EventType = "publish_failed"
	EventTakenDown     EventType = "taken_down"
	EventPageRemoved   EventType = "page_removed"
	EventDrafted       EventType = "drafted"
	EventEdited        EventType = "edited"
	EventRescheduled   EventType = "rescheduled"
	EventCancelled     EventType = "cancelled"
	EventWithdrawn     EventType = "withdrawn"
	EventRestored      EventType = "restored"
	EventDeleted       EventType = "deleted"
	EventRetried       EventType = "retried"        // a dead job
	EventReviewOverdue EventType = "review_overdue" // a reminder: a case is past its deadline
	EventEscalated     EventType = "escalated"      // by a person, or it has waited as long again
	EventReported      EventType = "reported"       // by readers; once for each case, not for each report
	EventAppealed      EventType = "appealed"
	EventReopened      EventType = "reopened"  // a rejection, by a lead
	EventFlagged       EventType = "flagged"   // by a re-scan; the item stays live
	EventDismissed     EventType = "dismissed" // that re-scan was undone
)

// An Event records one change to an item.
type Event struct {
	Seq      int64     `json:"seq"` // counts all items' events from 1, in commit order, without gaps
	Item     ID        `json:"item"`
	Revision int       `json:"revision"`
	Type     EventType `json:"type"`
	State    State     `json:"state"`           // after the change
	Actor    string    `json:"actor,omitempty"` // empty for the pipeline itself
	Reason   string    `json:"reason,omitempty"`
	At       time.Time `json:"at"`

	// These are the item's, as it stands when the event is read.
	Scene      string          `json:"scene,omitempty"`
	ExternalID string          `json:"external_id,omitempty"`
	Metadata   json.RawMessage `json:"metadata,omitempty"`
}

const eventColumns = "seq, item_id, revision, type, state, actor, reason, at"

const selectEvents = `SELECT e.seq, e.item_id, e.revision, e.type, e.state, e.actor, e.reason, e.at,
	COALESCE(i.scene, ''), COALESCE(i.external_id, ''), i.metadata
	FROM events e LEFT JOIN items i ON i.id = e.item_id `

func (e *Event) columns() []any {
	return []any{&e.Seq, &e.Item, &e.Revision, &e.Type, &e.State, &e.Actor, &e.Reason, (*instant)(&e.At),
		&e.Scene, &e.ExternalID, jsonColumn{&e.Metadata}}
}

// History returns an item's events, oldest first.
func (p *Pipeline) History(ctx context.Context, id ID) ([]Event, error) {
	if _, err := loadItem(ctx, p.sql, id); err != nil {
		return nil, err
	}
	return queryAll[Event](ctx, p.sql, selectEvents+"WHERE e.item_id = ? ORDER BY e.seq", id)
}

// MaxEvents is the most events that are read at once.
const MaxEvents = 1000

// feedPoll bounds how late a new event is noticed, whichever node wrote it.
const feedPoll = 50 * time.Millisecond

// Events returns up to limit events that follow the one numbered after, oldest
// first. If there are none yet, it waits for one until patience runs out. No
// event ever appears behind one that has been returned.
func (p *Pipeline) Events(ctx context.Context, after int64, limit int, patience time.Duration) ([]Event, error) {
	if after < 0 || limit < 1 || limit > MaxEvents {
		return nil, invalid("after must not be negative, and limit is from 1 to %d", MaxEvents)
	}
	for deadline := time.Now().Add(patience); ; {
		last, err := p.LastEvent(ctx)
		switch left := time.Until(deadline); {
		case err != nil:
			return nil, err
		case after > last: // waiting would skip the events up to after
			return nil, invalid("the feed ends at event %d, before %d; was the database replaced or restored?", last, after)
		case after < last:
			return queryAll[Event](ctx, p.sql, selectEvents+"WHERE e.seq > ? ORDER BY e.seq LIMIT ?", after, limit)
		case left <= 0:
			return []Event{}, nil
		case !rest(ctx, min(left, feedPoll)):
			return nil, ctx.Err()
		}
	}
}

// LastEvent returns the number of the newest event, or 0.
func (p *Pipeline) LastEvent(ctx context.Context) (int64, error) {
	last, err := queryOne[number](ctx, p.sql, "SELECT seq FROM event_counter")
	return int64(last), err
}

// rest reports whether d passed before ctx ended.
func rest(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// appendEvents is the last step of a transaction. The counter's row stays
// locked until the commit, so numbers become visible in order, whichever node
// took them, and a rollback gives them back. An auto-increment does neither.
func (tx *transaction) appendEvents() error {
	if len(tx.events) == 0 {
		return nil
	}
	if err := tx.exec("UPDATE event_counter SET seq = seq + ?", len(tx.events)); err != nil {
		return err
	}
	last, err := queryOne[number](tx.ctx, tx.sql, "SELECT seq FROM event_counter")
	if err != nil {
		return err
	}
	for i := range tx.events {
		e := &tx.events[i]
		e.Seq = int64(last) - int64(len(tx.events)-1-i)
		err := tx.exec("INSERT INTO events ("+eventColumns+") VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			e.Seq, e.Item, e.Revision, e.Type, e.State, e.Actor, e.Reason, micros(e.At))
		if err != nil {
			return err
		}
	}
	return nil
}
