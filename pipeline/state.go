package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// A State is where an item stands, as callers see it.
type State string

// The states of an item.
const (
	Auditing  State = "auditing"
	InReview  State = "in_review"
	Rejected  State = "rejected"
	Approved  State = "approved"  // the end, in a scene without pages
	Scheduled State = "scheduled" // approved; the page is not there yet
	Published State = "published"
	TakenDown State = "taken_down"
)

// An outcome is what has been decided about a revision.
type outcome string

const (
	pending  outcome = "pending"
	held     outcome = "held"
	accepted outcome = "accepted"
	refused  outcome = "refused"
)

// itemRow is the stored truth about an item, from which its State follows.
type itemRow struct {
	id           ID
	version      int64
	scene        string
	hasPage      bool
	takenDown    bool
	revision     int     // the latest
	outcome      outcome // of the latest revision
	liveRevision int     // the approved one, or 0
	pageRevision int     // the one whose page is stored, or 0
	reason       string  // given with the latest decision
	publishAt    time.Time
}

const itemColumns = "id, version, scene, has_page, taken_down, items.revision, outcome, live_revision, page_revision, reason, publish_at"

func (r *itemRow) columns() []any {
	return []any{&r.id, &r.version, &r.scene, &r.hasPage, &r.takenDown, &r.revision, &r.outcome,
		&r.liveRevision, &r.pageRevision, &r.reason, (*instant)(&r.publishAt)}
}

func loadItem(ctx context.Context, s *statements, id ID) (itemRow, error) {
	row, err := queryOne[itemRow](ctx, s, "SELECT "+itemColumns+" FROM items WHERE id = ?", id)
	if err != nil {
		return row, fmt.Errorf("item %s: %w", id, err)
	}
	return row, nil
}

func (r *itemRow) state() State {
	switch {
	case r.takenDown:
		return TakenDown
	case r.liveRevision != 0 && !r.hasPage:
		return Approved
	case r.liveRevision != 0 && r.pageRevision != 0:
		return Published
	case r.liveRevision != 0:
		return Scheduled
	case r.outcome == held:
		return InReview
	case r.outcome == refused:
		return Rejected
	}
	return Auditing
}

// wantedPage is the revision whose page should be public now, or 0.
func (r *itemRow) wantedPage(now time.Time) int {
	if !r.hasPage || r.takenDown || now.Before(r.publishAt) {
		return 0
	}
	return r.liveRevision
}

// transitions lists every change that an existing item may undergo.
var transitions = map[EventType]struct {
	from   []State
	effect func(*itemRow)
}{
	EventPassed:        {[]State{Auditing, TakenDown}, accept},
	EventHeld:          {[]State{Auditing, TakenDown}, func(r *itemRow) { r.outcome = held }},
	EventBlocked:       {[]State{Auditing, TakenDown}, refuse},
	EventApproved:      {[]State{InReview, Scheduled, Published, Approved, TakenDown}, accept},
	EventRejected:      {[]State{InReview, Scheduled, Published, Approved, TakenDown}, refuse},
	EventPublished:     {[]State{Scheduled, Published}, func(r *itemRow) { r.pageRevision = r.liveRevision }},
	EventPublishFailed: {[]State{Scheduled, Published, TakenDown}, func(r *itemRow) { r.outcome, r.liveRevision = held, 0 }},
	EventTakenDown:     {[]State{Auditing, InReview, Scheduled, Published, Approved}, func(r *itemRow) { r.takenDown = true }},
	EventPageRemoved:   {[]State{InReview, Rejected, Scheduled, TakenDown}, func(r *itemRow) { r.pageRevision = 0 }},
}

func accept(r *itemRow) { r.outcome, r.liveRevision = accepted, r.revision }

func refuse(r *itemRow) {
	r.outcome = refused
	if r.liveRevision == r.revision {
		r.liveRevision = 0
		r.takenDown = r.takenDown || r.pageRevision != 0 || !r.hasPage // readers could see it
	}
}

// transition is the only code that updates an item. With the update it records
// the event and, if the page should now differ, the job that sees to that.
func (p *Pipeline) transition(tx *transaction, row *itemRow, kind EventType, actor, reason string) error {
	rule := transitions[kind]
	if !slices.Contains(rule.from, row.state()) {
		return fmt.Errorf("%w: item %s is %s, so it cannot be %s", ErrConflict, row.id, row.state(), kind)
	}
	before := *row
	rule.effect(row)
	if !before.takenDown && (row.takenDown || row.outcome != before.outcome) {
		row.reason = reason
	}
	row.version++
	err := tx.execGuarded(`UPDATE items SET version = ?, state = ?, taken_down = ?, outcome = ?,
		live_revision = ?, page_revision = ?, reason = ?, updated_at = ? WHERE id = ? AND version = ?`,
		row.version, row.state(), row.takenDown, row.outcome,
		row.liveRevision, row.pageRevision, row.reason, micros(tx.now), row.id, before.version)
	if err != nil {
		return err
	}
	tx.record(row, kind, actor, reason)

	changed := row.liveRevision != before.liveRevision || row.takenDown != before.takenDown
	if !row.hasPage || !changed || kind == EventPublishFailed { // the same job would fail again
		return nil
	}
	due := tx.now
	if row.state() == Scheduled && row.publishAt.After(due) {
		due = row.publishAt
	}
	return p.enqueueReconcile(tx, row, due)
}

func (tx *transaction) record(row *itemRow, kind EventType, actor, reason string) {
	tx.events = append(tx.events, Event{
		Item: row.id, Revision: row.revision, Type: kind, State: row.state(), Actor: actor, Reason: reason, At: tx.now,
	})
}
