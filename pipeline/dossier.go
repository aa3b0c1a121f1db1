package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/moderation/moderation/audit"
)

const (
	reportsShown = 50
	glanceTime   = 2 * time.Second // for comparing pictures, while a reviewer waits
)

// A Dossier is all that a reviewer needs to know of an item.
type Dossier struct {
	Item Item `json:"item"`

	// Case is the open case for this reviewer to work on, if the item has any.
	// Obstacle is empty if they may decide it.
	Case     *Case    `json:"case,omitempty"`
	Obstacle Obstacle `json:"obstacle,omitempty"`

	// Stamp changes when a report or a re-scan's hit joins an open case of the
	// item. Give it with an approval, so that it closes none unseen.
	Stamp int `json:"stamp"`

	Reopenable bool `json:"reopenable"` // see [Pipeline.Reopen]

	// Revision is the case's. Among its findings are those of re-scans, and what
	// the policy now in force finds in its text or blocks of its pictures.
	// Without a case it is the latest.
	Revision Revision `json:"revision"`

	// Approved is the approved revision, if that is an earlier one.
	Approved *Revision `json:"approved,omitempty"`

	History []Event      `json:"history"` // oldest first
	Reports []Report     `json:"reports"` // the latest 50, newest first
	Appeal  *Appeal      `json:"appeal,omitempty"`
	Copies  Copies       `json:"copies"`
	Record  AuthorRecord `json:"record"`
}

// Dossier gathers all about an item, with or without a case. It claims nothing.
func (p *Pipeline) Dossier(ctx context.Context, id ID, r Reviewer) (d Dossier, err error) {
	// The case is read first: if the item then changes, a decision on it is refused.
	open, err := queryCases(ctx, p.sql, p.now(), ofItem, id)
	if err != nil {
		return d, err
	}
	if d.Stamp, err = stampOf(ctx, p.sql, open); err != nil {
		return d, err
	}
	c, err := r.choose(ctx, p.sql, open)
	if err != nil && !errors.As(err, &d.Obstacle) {
		return d, err
	}
	if c.ID != 0 {
		d.Case = &c
	}
	if d.Item, err = p.Item(ctx, id); err != nil {
		return d, err
	}
	row, err := loadItem(ctx, p.sql, id)
	if err != nil {
		return d, err
	}
	d.Reopenable = row.mayReopen() == nil
	if d.Revision, d.Approved, err = p.underReview(ctx, &row, c); err != nil {
		return d, err
	}
	if d.History, err = p.History(ctx, id); err != nil {
		return d, err
	}
	if d.Reports, err = queryAll[Report](ctx, p.sql, selectReports+" ORDER BY at DESC LIMIT ?", id, reportsShown); err != nil {
		return d, err
	}
	appeals, err := loadAppeals(ctx, p.sql, id)
	if err != nil {
		return d, err
	}
	if at := slices.IndexFunc(appeals, func(a Appeal) bool { return a.Revision == d.Revision.Number }); at >= 0 {
		d.Appeal = &appeals[at]
	}
	if d.Copies, err = p.copies(ctx, c, r); err != nil {
		return d, err
	}
	d.Record, err = p.AuthorRecord(ctx, d.Revision.Author)
	return d, err
}

// stampOf counts what has joined an item's open cases. Reports stop counting
// where a dossier stops showing them, or a flood would let nobody approve.
func stampOf(ctx context.Context, s *statements, open []Case) (int, error) {
	stamp := 1
	for _, c := range open {
		hits, err := c.rescanned(ctx, s)
		if err != nil {
			return 0, err
		}
		stamp += len(hits) + min(c.Reports, reportsShown)
	}
	return stamp, nil
}

func (tx *transaction) expectStamp(item ID, seen int) error {
	open, err := tx.openCases(item)
	if err != nil {
		return err
	}
	stamp, err := stampOf(tx.ctx, tx.sql, open)
	if err == nil && stamp != seen {
		err = fmt.Errorf("item %s: %w", item, ObstacleStale)
	}
	return err
}

func (p *Pipeline) underReview(ctx context.Context, row *itemRow, c Case) (shown Revision, approved *Revision, err error) {
	id := row.id
	if c.ID == 0 {
		c.Revision = row.revision
	}
	if shown, err = p.Revision(ctx, id, c.Revision); err != nil {
		return shown, nil, err
	}
	// Of closed cases too: an appeal is about what the re-scan found.
	later, err := loadRescanned(ctx, p.sql, id, c.Revision)
	if err != nil {
		return shown, nil, err
	}
	if c.ID != 0 && shown.PolicyVersion != "" && shown.PolicyVersion != p.config.Moderator.PolicyVersion() {
		present, err := p.presentFindings(ctx, id, c.Revision)
		if err != nil {
			return shown, nil, err
		}
		later = append(later, present...)
	}
	for _, found := range later {
		if !slices.ContainsFunc(shown.Findings, func(f audit.Finding) bool {
			return f.Kind == found.Kind && f.Entry == found.Entry && f.Part == found.Part && f.Start == found.Start && f.Score == found.Score
		}) {
			shown.Findings = append(shown.Findings, found)
		}
	}
	if row.liveRevision == 0 || row.liveRevision >= c.Revision {
		return shown, nil, nil
	}
	live, err := p.Revision(ctx, id, row.liveRevision)
	return shown, &live, err
}

// presentFindings checks a revision by the policy now in force. Re-scans pass over
// what is not live, so nothing else tells its reviewer of a new entry or a blocked picture.
func (p *Pipeline) presentFindings(ctx context.Context, id ID, number int) ([]audit.Finding, error) {
	rev, err := loadRevision(ctx, p.sql, id, number)
	if err != nil {
		return nil, err
	}
	glancing, cancel := context.WithTimeout(ctx, glanceTime)
	defer cancel()
	result, err := p.replay(glancing, p.config.Moderator, SweepHashes, id, &rev, nil)
	if err != nil {
		result, err = p.replay(ctx, p.config.Moderator, SweepText, id, &rev, nil)
	}
	if err != nil && ctx.Err() == nil { // as when its scene is gone; it must still be decided
		p.config.Logger.Warn("a case cannot be checked by the present policy", "item", id, "error", err)
		return nil, nil
	}
	return result.Findings, err
}
