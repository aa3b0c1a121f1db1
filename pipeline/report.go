package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	defaultReportRate     = 10
	defaultReportHalfLife = 6 * time.Hour

	// reportsToOverrule is how many new readers it takes to reopen a revision
	// that a person has kept in spite of reports.
	reportsToOverrule = 3

	reportedReason = "reported by readers"
)

// A Report is a reader's objection to a live item.
type Report struct {
	Reader   string    `json:"reader"` // the site's name for them
	Reason   string    `json:"reason,omitempty"`
	Revision int       `json:"revision"` // that was live
	At       time.Time `json:"at"`
}

const selectReports = "SELECT reader, reason, revision, at FROM reports WHERE item_id = ?"

func (r *Report) columns() []any { return []any{&r.Reader, &r.Reason, &r.Revision, (*instant)(&r.At)} }

// Report passes on a reader's objection, with d's reason. It opens a case on the
// live revision, or moves that case forward; the item stays live. A reader
// counts once for a revision, so a retry is safe. It returns [ErrConflict] if
// readers cannot see the item, and a [RetryError] past the reader's rate.
func (p *Pipeline) Report(ctx context.Context, id ID, reader string, d Decision) error {
	if err := cmp.Or(d.check(), checkText("reader", reader, maxName)); err != nil {
		return err
	}
	if strings.TrimSpace(reader) == "" {
		return invalid("reader is empty")
	}
	return p.onItem(ctx, id, func(tx *transaction, row *itemRow) error {
		if state := row.state(); state != Published && state != Approved {
			return fmt.Errorf("%w: item %s is %s, and only a live one can be reported", ErrConflict, id, state)
		}
		earlier, err := queryAll[number](tx.ctx, tx.sql, "SELECT id FROM reports WHERE item_id = ? AND revision = ? AND reader = ?", id, row.liveRevision, reader)
		if err != nil || len(earlier) > 0 {
			return err
		}
		rate := tally{kind: "reader", name: reader, limit: p.config.ReportRate}
		if err := rate.check(tx); err != nil {
			return err
		}
		if err := tx.saveItem(row); err != nil {
			return err
		}
		if err := rate.count(tx); err != nil {
			return err
		}
		err = tx.exec("INSERT INTO reports (id, item_id, revision, reader, reason, at) VALUES (?, ?, ?, ?, ?, ?)",
			p.newID(), id, row.liveRevision, reader, d.Reason, micros(tx.now))
		if err != nil {
			return err
		}
		return p.countReport(tx, row, d.Actor)
	})
}

// countReport lets the report that was just stored bear on the live revision's case.
func (p *Pipeline) countReport(tx *transaction, row *itemRow, actor string) error {
	c, err := tx.caseOn(row.id, row.liveRevision)
	if err != nil {
		return err
	}
	reports := []Report{{At: tx.now}}
	if c.ID == 0 {
		kept, err := queryOne[number](tx.ctx, tx.sql,
			"SELECT COALESCE(MAX(closed_at), 0) FROM cases WHERE item_id = ? AND revision = ? AND reports > 0 AND closed_as = ?", row.id, c.Revision, EventApproved)
		if err != nil {
			return err
		}
		if kept > 0 {
			reports, err = queryAll[Report](tx.ctx, tx.sql, selectReports+" AND at > ? ORDER BY at DESC LIMIT ?", row.id, kept, reportsToOverrule)
			if err != nil || len(reports) < reportsToOverrule {
				return err
			}
		}
	}
	weight := 0.0
	for _, r := range reports {
		weight += p.faded(r.At, tx.now)
	}
	return p.addReports(tx, row, c, len(reports), weight, actor)
}

// addReports adds to c, which need not be open yet, reports of a present weight.
func (p *Pipeline) addReports(tx *transaction, row *itemRow, c Case, count int, weight float64, actor string) error {
	if c.Reports == 0 {
		if err := p.transition(tx, row, step{kind: EventReported, actor: actor, revision: c.Revision}); err != nil {
			return err
		}
	}
	if c.ID == 0 || c.Kind == CaseSpotCheck {
		c.Kind, c.Reason = CaseReport, reportedReason
	}
	p.weigh(&c, tx.now)
	c.Reports, c.weight = c.Reports+count, c.weight+weight
	c.digest = nil // the reports are about this item, wherever else its text stands
	return p.saveCase(tx, row, c)
}

// resumeReports is for an item that has become live without a person's approval.
// Reports that nobody has answered follow it, so an edit is no escape from them.
func (p *Pipeline) resumeReports(tx *transaction, row *itemRow) error {
	if row.hidden() {
		return nil
	}
	last, err := queryOne[pastCase](tx.ctx, tx.sql, selectPastCases+" AND (reports > 0 OR closed_as = ?) ORDER BY id + 0 DESC LIMIT 1", row.id, EventApproved)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil || last.closedAs == "" || last.closedAs == EventApproved || last.closedAs == EventRejected {
		return err
	}
	c, err := tx.caseOn(row.id, row.liveRevision)
	if err != nil {
		return err
	}
	c.OpenedAt, c.Deadline = cmp.Or(c.OpenedAt, last.OpenedAt), cmp.Or(c.Deadline, last.Deadline)
	c.Escalated, c.Senior = last.Senior, last.Senior
	p.weigh(&last.Case, tx.now)
	return p.addReports(tx, row, c, last.Reports, last.weight, "")
}
