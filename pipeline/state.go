package pipeline

import (
	"context"
	"fmt"
	"time"
)

// A State is where an item stands, as callers see it.
type State string

// The states of an item.
const (
	Draft     State = "draft"
	Auditing  State = "auditing"
	InReview  State = "in_review"
	Rejected  State = "rejected"
	Approved  State = "approved"  // the end, in a scene without pages
	Scheduled State = "scheduled" // approved; the page is not there yet
	Published State = "published"
	TakenDown State = "taken_down"
	Deleted   State = "deleted" // only its history is left
)

// extant lists the states of an item that has not been deleted.
var extant = []State{Draft, Auditing, InReview, Rejected, Approved, Scheduled, Published, TakenDown}

// An outcome is what has been decided about a revision.
type outcome string

const (
	drafted  outcome = "drafted"
	pending  outcome = "pending"
	held     outcome = "held"
	accepted outcome = "accepted"
	refused  outcome = "refused"
	appealed outcome = "appealed" // refused, and waiting for a second opinion
)

// state is that of a revision that is not live.
func (o outcome) state() State {
	switch o {
	case drafted:
		return Draft
	case held, appealed:
		return InReview
	case refused:
		return Rejected
	}
	return Auditing
}

// stalePage is the pageRevision of files that are stored but may never be
// served again, even if the item is live once more before they are removed.
const stalePage = -1

// itemRow is the stored truth about an item, from which its State follows.
type itemRow struct {
	id           ID
	version      int64
	scene        string
	author       string
	hasPage      bool
	takenDown    bool
	deleted      bool
	revision     int     // the latest
	outcome      outcome // of the latest revision
	liveRevision int     // the approved one, or 0
	pageRevision int     // the one whose page is stored, 0 or stalePage
	reason       string  // given with the latest decision
	publishAt    time.Time
	updatedAt    time.Time
}

const itemColumns = `id, version, scene, items.author, has_page, taken_down, deleted, items.revision, outcome,
	live_revision, page_revision, reason, publish_at, updated_at`

func (r *itemRow) columns() []any {
	return []any{&r.id, &r.version, &r.scene, &r.author, &r.hasPage, &r.takenDown, &r.deleted, &r.revision, &r.outcome,
		&r.liveRevision, &r.pageRevision, &r.reason, (*instant)(&r.publishAt), (*instant)(&r.updatedAt)}
}

// loadItem finds deleted items too.
func loadItem(ctx context.Context, s *statements, id ID) (itemRow, error) {
	row, err := queryOne[itemRow](ctx, s, "SELECT "+itemColumns+" FROM items WHERE id = ?", id)
	if err != nil {
		return row, fmt.Errorf("item %s: %w", id, err)
	}
	return row, nil
}

func errDeleted(id ID) error { return fmt.Errorf("item %s: %w: it was deleted", id, ErrNotFound) }

func (r *itemRow) state() State {
	switch {
	case r.deleted:
		return Deleted
	case r.takenDown:
		return TakenDown
	case r.liveRevision == 0:
		return r.outcome.state()
	case !r.hasPage:
		return Approved
	case r.pageRevision > 0:
		return Published
	}
	return Scheduled
}

// hidden reports whether nothing of the item may be shown, whatever the time.
func (r *itemRow) hidden() bool { return r.takenDown || r.liveRevision == 0 }

// wantedPage is the revision whose page should be public now, or 0.
func (r *itemRow) wantedPage(now time.Time) int {
	if !r.hasPage || r.hidden() || r.pageRevision <= 0 && now.Before(r.publishAt) {
		return 0
	}
	return r.liveRevision
}

// awaitsAudit reports whether a verdict on a revision would be acted on.
func (r *itemRow) awaitsAudit(revision int) bool {
	return !r.deleted && r.revision == revision && r.outcome == pending
}

// expect refuses a change that was meant for another revision; 0 means any.
func (r *itemRow) expect(revision int) error {
	if revision != 0 && revision != r.revision {
		return fmt.Errorf("%w: item %s is at revision %d, not %d", ErrConflict, r.id, r.revision, revision)
	}
	return nil
}
