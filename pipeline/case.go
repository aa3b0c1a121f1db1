package pipeline

import (
	"cmp"
	"context"
	"database/sql"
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
	CaseReport    CaseKind = "report"     // readers object to a live item
	CaseAppeal    CaseKind = "appeal"     // the author objects to a rejection or a takedown
	CaseRescan    CaseKind = "rescan"     // a newer policy finds something in a live item
	CaseReopened  CaseKind = "reopened"   // a lead doubts a rejection
)

// A Case is one piece of work for a person, on one revision.
type Case struct {
	ID       ID        `json:"id"`
	Item     ID        `json:"item"`
	Revision int       `json:"revision"`
	Scene    string    `json:"scene"`
	Kind     CaseKind  `json:"kind"`
	Reason   string    `json:"reason"`        // of an appeal, the author's words
	Job      ID        `json:"job,omitempty"` // the dead job behind a failure
	OpenedAt time.Time `json:"opened_at"`
	Deadline time.Time `json:"deadline"`
	Score    float64   `json:"score"`   // of the highest finding
	Reports  int       `json:"reports"` // by readers

	Escalated bool `json:"escalated"` // by a person, or by waiting
	Senior    bool `json:"senior"`    // by a person: only a senior [Reviewer] may decide it

	// These two are set while a claim lasts.
	ClaimedBy    string    `json:"claimed_by,omitempty"`
	ClaimedUntil time.Time `json:"claimed_until,omitzero"`

	weight    float64 // of the reports, at weighedAt
	weighedAt time.Time
	place     sql.NullInt64 // as stored
	digest    []byte        // shared by copies; nil if it can have none
}

const caseColumns = `c.id, c.item_id, c.revision, c.scene, c.kind, c.reason, c.job_id, c.opened_at, c.deadline, c.score, c.reports,
	c.escalated, c.senior, c.claimed_by, c.claimed_until, c.weight, c.weighed_at, c.place, c.digest`

const selectCases = "SELECT " + caseColumns + " FROM cases c"

func (c *Case) columns() []any {
	return []any{&c.ID, &c.Item, &c.Revision, &c.Scene, &c.Kind, &c.Reason, &c.Job, (*instant)(&c.OpenedAt), (*instant)(&c.Deadline), &c.Score, &c.Reports,
		&c.Escalated, &c.Senior, &c.ClaimedBy, (*instant)(&c.ClaimedUntil), &c.weight, (*instant)(&c.weighedAt), &c.place, &c.digest}
}

// lapse forgets a claim that has run out.
func (c *Case) lapse(now time.Time) {
	if !now.Before(c.ClaimedUntil) {
		c.ClaimedBy, c.ClaimedUntil = "", time.Time{}
	}
}

func queryCases(ctx context.Context, s *statements, now time.Time, rest string, args ...any) ([]Case, error) {
	cases, err := queryAll[Case](ctx, s, selectCases+rest, args...)
	for i := range cases {
		cases[i].lapse(now)
	}
	return cases, err
}

// A pastCase is open or closed.
type pastCase struct {
	Case
	closedAs EventType
}

func (c *pastCase) columns() []any { return append(c.Case.columns(), &c.closedAs) }

const selectPastCases = "SELECT " + caseColumns + ", closed_as FROM cases c WHERE item_id = ?"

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

// OpenCases lists what waits for a person, oldest first. [Pipeline.ReviewQueue]
// has the order in which it is handed out.
func (p *Pipeline) OpenCases(ctx context.Context, f CaseFilter) (CasePage, error) {
	index := "cases_open"
	if f.Scene != "" {
		index = "cases_open_scene"
	}
	q := query{text: p.using(index) + " WHERE closed_at = 0"}
	q.and(true, "id > ?", f.After)
	q.and(f.Scene != "", "scene = ?", f.Scene)
	q.and(f.Escalated, "escalated = ?", true)
	cases, err := queryCases(ctx, p.sql, p.now(), q.text+" ORDER BY id LIMIT ?", append(q.args, f.size()+1)...)
	cases, next := cut(cases, f.size(), func(c Case) ID { return c.ID })
	return CasePage{cases, next}, err
}

// ofItem says "+ 0" to search by item, and not among all open cases.
const ofItem = " WHERE item_id = ? AND closed_at + 0 = 0"

func (tx *transaction) openCases(item ID) ([]Case, error) {
	return queryCases(tx.ctx, tx.sql, tx.now, ofItem+" ORDER BY revision", item)
}

// caseOn returns the open case on a revision or, if there is none, one without an ID.
func (tx *transaction) caseOn(item ID, revision int) (Case, error) {
	open, err := tx.openCases(item)
	if at := slices.IndexFunc(open, func(c Case) bool { return c.Revision == revision }); at >= 0 {
		return open[at], nil
	}
	return Case{Revision: revision}, err
}

// openCase adds c to the queue. An item that is taken down needs nobody until
// it is restored, appealed or reopened.
func (p *Pipeline) openCase(tx *transaction, row *itemRow, c Case) error {
	if row.takenDown && c.Kind != CaseAppeal && c.Kind != CaseReopened {
		return nil
	}
	if c.OpenedAt.IsZero() {
		scene, _ := p.config.Moderator.Scene(row.scene) // one that is gone gets the default
		c.OpenedAt, c.Deadline = tx.now, tx.now.Add(cmp.Or(scene.ReviewDeadline, audit.DefaultReviewDeadline))
	}
	place, coolsAt := p.rank(&c, tx.now)
	return tx.exec(`INSERT INTO cases (id, item_id, revision, scene, kind, reason, job_id, opened_at, deadline, alarm_at,
		score, reports, escalated, senior, weight, weighed_at, place, cools_at, digest)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		p.newID(), row.id, c.Revision, row.scene, c.Kind, c.Reason, c.Job, micros(c.OpenedAt), micros(c.Deadline), micros(c.Deadline),
		c.Score, c.Reports, c.Escalated, c.Senior, c.weight, micros(c.weighedAt), place, coolsAt, c.digest)
}

// resumeCase is openCase for a revision whose last case may have been closed
// undecided. Its escalation stands, or closing would be a way around the seniors.
func (p *Pipeline) resumeCase(tx *transaction, row *itemRow, c Case) error {
	earlier, err := queryAll[pastCase](tx.ctx, tx.sql, selectPastCases+" AND revision = ? ORDER BY id + 0 DESC LIMIT 1", row.id, c.Revision)
	if err != nil {
		return err
	}
	for _, last := range earlier {
		if last.closedAs != EventApproved && last.closedAs != EventRejected {
			c.Score, c.Escalated, c.Senior = cmp.Or(c.Score, last.Score), last.Senior, last.Senior
		}
	}
	return p.openCase(tx, row, c)
}

// saveCase opens c if it has no ID, and otherwise stores what has changed of it.
// The caller has saved the item, and so has the case to itself.
func (p *Pipeline) saveCase(tx *transaction, row *itemRow, c Case) error {
	if c.ID == 0 {
		return p.openCase(tx, row, c)
	}
	place, coolsAt := p.rank(&c, tx.now)
	return tx.exec(`UPDATE cases SET kind = ?, reason = ?, score = ?, reports = ?, escalated = ?, senior = ?, claimed_by = ?, claimed_until = ?,
		weight = ?, weighed_at = ?, place = ?, cools_at = ?, digest = ? WHERE id = ?`,
		c.Kind, c.Reason, c.Score, c.Reports, c.Escalated, c.Senior, c.ClaimedBy, optionalMicros(c.ClaimedUntil),
		c.weight, micros(c.weighedAt), place, coolsAt, c.digest, c.ID)
}

func optionalMicros(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: micros(t), Valid: !t.IsZero()}
}

func (tx *transaction) closeCases(row *itemRow, s step, first, last int) error {
	tx.writes++
	closed, err := tx.sql.exec(tx.ctx, `UPDATE cases SET closed_at = ?, closed_as = ?, closed_by = ?,
		alarm_at = NULL, place = NULL, cools_at = NULL, claimed_until = NULL, digest = NULL`+ofItem+" AND revision BETWEEN ? AND ?",
		micros(tx.now), s.kind, s.actor, row.id, first, last)
	if err != nil || closed == 0 {
		return err
	}
	return tx.exec("DELETE FROM skips WHERE item_id = ? AND revision BETWEEN ? AND ?", row.id, first, last)
}

// worstFinding returns the first of the highest score, or the zero value.
func worstFinding(findings []audit.Finding) audit.Finding {
	if len(findings) == 0 {
		return audit.Finding{}
	}
	return slices.MaxFunc(findings, func(a, b audit.Finding) int { return cmp.Compare(a.Score, b.Score) })
}

func topScore(findings []audit.Finding) float64 { return worstFinding(findings).Score }
