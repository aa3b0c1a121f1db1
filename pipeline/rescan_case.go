package pipeline

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/moderation/moderation/audit"
)

// flag sends the live revision, which stays live, to a person for what a
// re-scan has found in it. A case that is already open on it takes the findings.
func (p *Pipeline) flag(tx *transaction, row *itemRow, reason string, found []audit.Finding) error {
	if err := p.transition(tx, row, step{kind: EventFlagged, reason: reason, revision: row.liveRevision}); err != nil {
		return err
	}
	c, err := tx.caseOn(row.id, row.liveRevision)
	if err != nil {
		return err
	}
	earlier, err := c.rescanned(tx.ctx, tx.sql)
	if err != nil {
		return err
	}
	found = slices.Concat(earlier, found)
	findings, err := json.Marshal(found)
	if err != nil {
		return err
	}
	c.Kind, c.Reason, c.Score, c.digest = CaseRescan, reason, max(c.Score, topScore(found)), nil
	if c.Reports == 0 {
		rev, err := loadRevision(tx.ctx, tx.sql, row.id, c.Revision)
		if err != nil {
			return err
		}
		c.digest = rev.copyDigest(audit.Result{Findings: found})
	}
	if err := p.saveCase(tx, row, c); err != nil {
		return err
	}
	return tx.exec("UPDATE cases SET findings = ?"+ofItem+" AND revision = ?", string(findings), row.id, c.Revision)
}

// dropRescanCase undoes flag, and decides nothing. A case that readers have
// reported stays open for them. s gives the actor and the reason.
func (p *Pipeline) dropRescanCase(tx *transaction, row *itemRow, s step) error {
	c, err := tx.caseOn(row.id, row.liveRevision)
	if err != nil || c.Kind != CaseRescan {
		return err
	}
	s.kind, s.revision = EventDismissed, c.Revision
	if err := p.transition(tx, row, s); err != nil {
		return err
	}
	if err := tx.exec("UPDATE cases SET findings = NULL WHERE id = ?", c.ID); err != nil {
		return err
	}
	if c.Reports == 0 {
		return tx.closeCases(row, s, c.Revision, c.Revision)
	}
	c.Kind, c.Reason, c.Score = CaseReport, reportedReason, 0
	return p.saveCase(tx, row, c)
}

type rescanFindings []audit.Finding

func (f *rescanFindings) columns() []any { return []any{jsonColumn{f}} }

// loadRescanned returns what re-scans have found in a revision, in open and closed cases.
func loadRescanned(ctx context.Context, s *statements, item ID, revision int) ([]audit.Finding, error) {
	found, err := queryAll[rescanFindings](ctx, s, "SELECT findings FROM cases WHERE item_id = ? AND revision = ? AND findings IS NOT NULL", item, revision)
	return slices.Concat(found...), err
}

// rescanned returns what re-scans have added to c.
func (c *Case) rescanned(ctx context.Context, s *statements) ([]audit.Finding, error) {
	if c.Kind != CaseRescan {
		return nil, nil
	}
	return queryOne[rescanFindings](ctx, s, "SELECT findings FROM cases WHERE id = ?", c.ID)
}
