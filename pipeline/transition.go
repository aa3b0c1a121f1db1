package pipeline

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// A step is one change to an item.
type step struct {
	kind          EventType
	actor, reason string
	revision      int       // the one it concerns; the latest if 0
	outcome       outcome   // of an edit or a retry
	publishAt     time.Time // of a rescheduling
}

// A rule says when a step may be taken, and what it does.
type rule struct {
	from   []State
	effect func(*itemRow, step)
	// closes gives the revisions whose open cases the step ends, from the row after it.
	closes func(*itemRow, step) (first, last int)
}

// transitions lists every change that an existing item may undergo. Verdicts
// and decisions concern a revision, so they can come in any state.
var transitions = map[EventType]rule{
	EventEdited:        {extant, edit, casesNotLive},
	EventSubmitted:     {extant, func(r *itemRow, _ step) { r.outcome = pending }, nil},
	EventPassed:        {extant, accept, casesUpTo},
	EventHeld:          {extant, func(r *itemRow, _ step) { r.outcome = held }, nil},
	EventBlocked:       {extant, refuse, nil},
	EventApproved:      {extant, accept, casesUpTo},
	EventRejected:      {extant, refuse, casesOf},
	EventRetried:       {extant, retry, casesOf},
	EventReviewOverdue: {extant, nil, nil},
	EventEscalated:     {extant, nil, nil},
	EventReported:      {[]State{Published, Approved, Scheduled}, nil, nil},
	EventFlagged:       {[]State{Published, Approved, Scheduled}, nil, nil},
	EventDismissed:     {extant, nil, nil},
	EventAppealed:      {[]State{Rejected, TakenDown, Published, Approved, Scheduled}, contest, nil},
	EventReopened:      {[]State{Rejected, TakenDown, Published, Approved, Scheduled}, contest, nil},
	EventRescheduled:   {[]State{Draft, Auditing, InReview, Rejected, Scheduled}, func(r *itemRow, s step) { r.publishAt = s.publishAt }, nil},
	EventCancelled:     {[]State{Draft, Auditing, InReview, Scheduled, Published, Approved}, cancelWaiting, casesNotLive},
	EventWithdrawn:     {[]State{Draft, Auditing, InReview, Scheduled, Published, Approved}, withdraw, casesNotLive},
	EventPublished:     {[]State{Scheduled, Published}, func(r *itemRow, _ step) { r.pageRevision = r.liveRevision }, nil},
	EventPublishFailed: {[]State{Scheduled, Published}, failToPublish, nil},
	EventPageRemoved:   {[]State{Draft, Auditing, InReview, Rejected, Scheduled, TakenDown, Deleted}, func(r *itemRow, _ step) { r.pageRevision = 0 }, nil},
	EventTakenDown:     {[]State{Draft, Auditing, InReview, Scheduled, Published, Approved}, hide, allCases},
	EventRestored:      {[]State{TakenDown}, func(r *itemRow, _ step) { r.takenDown = false }, casesOfLive},
	EventDeleted:       {extant, func(r *itemRow, _ step) { r.deleted, r.liveRevision = true, 0 }, allCases},
}

func edit(r *itemRow, s step) { r.revision, r.outcome = s.revision, s.outcome }

func accept(r *itemRow, s step) {
	r.liveRevision = max(r.liveRevision, s.revision)
	r.settle(s.revision, accepted)
}

func refuse(r *itemRow, s step) {
	r.settle(s.revision, refused)
	if r.liveRevision == s.revision {
		r.liveRevision = 0
		if r.pageRevision > 0 || !r.hasPage { // readers could see it
			hide(r, s)
		}
	}
}

func retry(r *itemRow, s step) {
	if s.outcome == accepted {
		accept(r, s)
		return
	}
	r.settle(s.revision, s.outcome)
}

func contest(r *itemRow, s step) {
	if r.outcome == refused {
		r.settle(s.revision, appealed)
	}
}

// dropAppeal lets the rejection stand, so that an appeal is no way to a fresh audit.
func (r *itemRow) dropAppeal() {
	if r.outcome == appealed {
		r.outcome = refused
	}
}

func hide(r *itemRow, _ step) {
	r.takenDown = true
	r.dropAppeal()
}

func cancelWaiting(r *itemRow, s step) {
	r.dropAppeal()
	if r.state() == Scheduled {
		withdraw(r, s)
	} else if r.outcome == pending || r.outcome == held {
		r.outcome = drafted
	}
}

func withdraw(r *itemRow, _ step) {
	r.dropAppeal()
	r.liveRevision = 0
	if r.outcome != refused {
		r.outcome = drafted
	}
}

// failToPublish falls back on the earlier revision that readers still see, if any.
func failToPublish(r *itemRow, s step) {
	r.settle(s.revision, held)
	r.liveRevision = 0
	if r.pageRevision > 0 && r.pageRevision < s.revision {
		r.liveRevision = r.pageRevision
	}
}

func (r *itemRow) settle(revision int, o outcome) {
	if revision == r.revision {
		r.outcome = o
	}
}

func allCases(*itemRow, step) (first, last int) { return 1, math.MaxInt32 }

// casesNotLive spares a case on what is live: an edit is no escape from it.
func casesNotLive(r *itemRow, _ step) (first, last int) { return r.liveRevision + 1, math.MaxInt32 }

// casesOfLive ends the appeal that a restored item no longer needs.
func casesOfLive(r *itemRow, _ step) (first, last int) { return 1, r.liveRevision }

func casesUpTo(_ *itemRow, s step) (first, last int) {
	if s.kind == EventPassed { // it had none, which saves most items a statement
		return 1, s.revision - 1
	}
	return 1, s.revision
}

func casesOf(r *itemRow, s step) (first, last int) {
	if r.takenDown {
		return allCases(r, s)
	}
	return s.revision, s.revision
}

// transition is the only code that changes an item's row. With the update it
// records the event, closes the cases that are now moot and, if the page should
// now differ, adds the job that sees to that.
func (p *Pipeline) transition(tx *transaction, row *itemRow, s step) error {
	rule, before := transitions[s.kind], *row
	if !slices.Contains(rule.from, row.state()) {
		return fmt.Errorf("%w: item %s is %s, so it cannot be %s", ErrConflict, row.id, row.state(), s.kind)
	}
	s.revision = cmp.Or(s.revision, row.revision)
	if rule.effect != nil {
		rule.effect(row, s)
		row.updatedAt = tx.now
	}
	if row.hidden() && row.pageRevision > 0 {
		row.pageRevision = stalePage
	}
	decided := row.outcome != before.outcome && row.outcome != appealed &&
		(before.outcome != appealed || row.outcome != refused || s.kind == EventRejected)
	if row.takenDown != before.takenDown || !row.takenDown && decided || row.deleted {
		row.reason = s.reason
	}
	if err := tx.saveItem(row); err != nil {
		return err
	}
	tx.record(row, s)
	if rule.closes != nil {
		if first, last := rule.closes(row, s); first <= last {
			if err := tx.closeCases(row, s, first, last); err != nil {
				return err
			}
		}
	}

	moved := row.liveRevision != 0 && !row.publishAt.Equal(before.publishAt)
	if !row.hasPage || row.liveRevision == before.liveRevision && row.takenDown == before.takenDown && !moved {
		return nil
	}
	due := tx.now
	if row.state() == Scheduled && row.publishAt.After(due) {
		due = row.publishAt
	}
	return p.enqueueReconcile(tx, row, due)
}

// saveItem fails if another node has changed the row since it was read. Every
// change to an item, its cases or its audits goes through it, and so they take turns.
func (tx *transaction) saveItem(row *itemRow) error {
	const save = ` SET version = ?, state = ?, taken_down = ?, revision = ?, outcome = ?, live_revision = ?,
		page_revision = ?, reason = ?, publish_at = ?, updated_at = ? WHERE version = ? AND id`
	row.version++
	values := []any{row.version, row.state(), row.takenDown, row.revision, row.outcome, row.liveRevision,
		row.pageRevision, row.reason, micros(row.publishAt), micros(row.updatedAt), row.version - 1}
	if _, ok := tx.fetched[row.id]; ok { // most jobs of a batch leave their items alike
		delete(tx.fetched, row.id)
		tx.writes++
		tx.sql.held.update("items", save, values, row.id)
		return nil
	}
	return tx.execGuarded("UPDATE items"+save+" = ?", append(values, row.id)...)
}

func (tx *transaction) record(row *itemRow, s step) {
	tx.events = append(tx.events, Event{
		Item: row.id, Revision: s.revision, Type: s.kind, State: row.state(), Actor: s.actor, Reason: s.reason, At: tx.now,
	})
}
