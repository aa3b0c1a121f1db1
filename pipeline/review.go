package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/moderation/moderation/audit"
)

// A CaseKind says why a person is needed.
type CaseKind string

// The kinds of case.
const (
	CaseReview    CaseKind = "review"     // the policy asks for a person
	CaseFailure   CaseKind = "failure"    // the item could not be audited or published
	CaseSpotCheck CaseKind = "spot_check" // the item passed, and was drawn for a second look
)

// A Case is one piece of work for a person, on one revision.
type Case struct {
	ID        ID        `json:"id"`
	Item      ID        `json:"item"`
	Revision  int       `json:"revision"`
	Scene     string    `json:"scene"`
	Kind      CaseKind  `json:"kind"`
	Reason    string    `json:"reason"`
	Job       ID        `json:"job,omitempty"` // the dead job behind a failure
	OpenedAt  time.Time `json:"opened_at"`
	Deadline  time.Time `json:"deadline"`
	Escalated bool      `json:"escalated"`
}

const caseColumns = "id, item_id, revision, scene, kind, reason, job_id, opened_at, deadline, escalated"

func (c *Case) columns() []any {
	return []any{&c.ID, &c.Item, &c.Revision, &c.Scene, &c.Kind, &c.Reason, &c.Job, (*instant)(&c.OpenedAt), (*instant)(&c.Deadline), &c.Escalated}
}

// A CaseFilter selects open cases.
type CaseFilter struct {
	Scene     string // all scenes if empty
	Escalated bool   // only those that are
	Cursor
}

// A CasePage is part of a list of cases.
type CasePage struct {
	Cases []Case `json:"cases"`
	Next  ID     `json:"next,omitempty"` // for [Cursor.After]; zero at the end
}

// OpenCases lists what waits for a person, oldest first.
func (p *Pipeline) OpenCases(ctx context.Context, f CaseFilter) (CasePage, error) {
	q := query{text: "SELECT " + caseColumns + " FROM cases WHERE closed_at = 0"}
	q.and(true, "id > ?", f.After)
	q.and(f.Scene != "", "scene = ?", f.Scene)
	q.and(f.Escalated, "escalated = ?", true)
	cases, err := queryAll[Case](ctx, p.sql, q.text+" ORDER BY id LIMIT ?", append(q.args, f.size()+1)...)
	cases, next := cut(cases, f.size(), func(c Case) ID { return c.ID })
	return CasePage{cases, next}, err
}

// Approve closes a case in the item's favour. It returns [ErrConflict] if there
// is none, or if the item has been edited and d does not say which revision.
func (p *Pipeline) Approve(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.decide(ctx, id, EventApproved, d)
}

// Reject closes a case against the item; if that revision is live, the item is
// taken down. It returns [ErrConflict] if there is no such case.
func (p *Pipeline) Reject(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.decide(ctx, id, EventRejected, d)
}

func (p *Pipeline) decide(ctx context.Context, id ID, kind EventType, d Decision) (Item, error) {
	return p.alter(ctx, id, Decision{Actor: d.Actor, Reason: d.Reason}, func(tx *transaction, row *itemRow) error {
		open, err := tx.openCases(id)
		if err != nil {
			return err
		}
		if len(open) == 0 {
			return fmt.Errorf("%w: item %s is %s and does not wait for review", ErrConflict, id, row.state())
		}
		s, newest := d.step(kind), open[len(open)-1].Revision
		s.revision = cmp.Or(d.Revision, newest)
		switch {
		case d.Revision == 0 && row.revision > 1 && kind == EventApproved:
			return fmt.Errorf("%w: item %s has been edited, so give the revision that you reviewed", ErrConflict, id)
		case !slices.ContainsFunc(open, func(c Case) bool { return c.Revision == s.revision }):
			return fmt.Errorf("%w: revision %d of item %s waits for review, not %d", ErrConflict, newest, id, d.Revision)
		}
		return p.transition(tx, row, s)
	})
}

// ofItem says "+ 0" to search by item, and not among all open cases.
const ofItem = " WHERE item_id = ? AND closed_at + 0 = 0"

func (tx *transaction) openCases(item ID) ([]Case, error) {
	return queryAll[Case](tx.ctx, tx.sql, "SELECT "+caseColumns+" FROM cases"+ofItem+" ORDER BY revision", item)
}

// openCase takes from c its revision, kind, reason and job. An item that is
// taken down needs nobody until it is restored.
func (p *Pipeline) openCase(tx *transaction, row *itemRow, c Case) error {
	if row.takenDown {
		return nil
	}
	scene, _ := p.config.Moderator.Scene(row.scene) // one that is gone gets the default
	deadline := micros(tx.now.Add(cmp.Or(scene.ReviewDeadline, audit.DefaultReviewDeadline)))
	return tx.exec("INSERT INTO cases ("+caseColumns+", alarm_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
		p.newID(), row.id, c.Revision, row.scene, c.Kind, c.Reason, c.Job, micros(tx.now), deadline, deadline)
}

func (tx *transaction) closeCases(row *itemRow, s step, first, last int) error {
	return tx.exec("UPDATE cases SET closed_at = ?, closed_as = ?, closed_by = ?, alarm_at = NULL"+ofItem+" AND revision BETWEEN ? AND ?",
		micros(tx.now), s.kind, s.actor, row.id, first, last)
}
