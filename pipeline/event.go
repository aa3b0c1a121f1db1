package pipeline

import (
	"context"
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
}

const eventColumns = "seq, item_id, revision, type, state, actor, reason, at"

func (e *Event) columns() []any {
	return []any{&e.Seq, &e.Item, &e.Revision, &e.Type, &e.State, &e.Actor, &e.Reason, (*instant)(&e.At)}
}

// History returns an item's events, oldest first.
func (p *Pipeline) History(ctx context.Context, id ID) ([]Event, error) {
	if _, err := loadItem(ctx, p.sql, id); err != nil {
		return nil, err
	}
	return queryAll[Event](ctx, p.sql, "SELECT "+eventColumns+" FROM events WHERE item_id = ? ORDER BY seq", id)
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
