package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/moderation/moderation/audit"
)

// An auditFailure carries the findings of the parts that could be audited.
type auditFailure struct {
	error
	partial audit.Result
}

func (e auditFailure) Unwrap() error { return e.error }

// audit is the job that gets a revision its verdict.
func (p *Pipeline) audit(ctx context.Context, j job) (conclusion, error) {
	rev, err := loadRevision(ctx, p.sql, j.item, j.revision)
	if err != nil {
		return nil, err
	}
	if !rev.toAudit { // edited, cancelled or deleted since
		return func(*transaction, bool) error { return nil }, nil
	}
	result, err := p.examine(ctx, j.item, &rev)
	if errors.Is(err, audit.ErrUnreadable) || errors.Is(err, audit.ErrUnknownScene) {
		err = permanent{err}
	}
	if err != nil {
		return nil, auditFailure{err, result}
	}
	kind, review, reason := EventHeld, CaseReview, explain(result)
	switch {
	case result.Action == audit.Block:
		kind, review = EventBlocked, ""
	case result.Action == audit.Pass && result.SpotCheck:
		kind, review = EventPassed, CaseSpotCheck
	case result.Action == audit.Pass:
		kind, review = EventPassed, ""
	}
	c := Case{Kind: review, Reason: reason}
	if review != "" {
		c.digest = rev.copyDigest(result)
	}
	return func(tx *transaction, ours bool) error {
		if !ours {
			return nil
		}
		return p.recordAudit(tx, j, result, kind, c)
	}, nil
}

func (p *Pipeline) giveUpAudit(tx *transaction, j job, cause error) error {
	failure, _ := errors.AsType[auditFailure](cause)
	return p.recordAudit(tx, j, failure.partial, EventHeld, Case{Kind: CaseFailure, Reason: clip("the audit failed: "+cause.Error(), maxReason), Job: j.Job})
}

// recordAudit stores a result and acts on it, and opens c if that has a kind.
func (p *Pipeline) recordAudit(tx *transaction, j job, r audit.Result, kind EventType, c Case) error {
	findings, frames := nameEvidence(r.Findings)
	stored, err := json.Marshal(Assessment{
		Verdict: r.Verdict, Findings: findings, Omitted: r.Omitted, FailedParts: r.FailedParts,
		Checks: r.Checks, Mode: r.Mode, Unaudited: r.Unaudited, PolicyVersion: r.PolicyVersion,
	})
	if err != nil {
		return err
	}
	row, err := tx.loadJobItem(j)
	current := row.awaitsAudit(j.revision)
	if err != nil || row.deleted || !current && (j.revision == row.revision || j.revision == row.liveRevision) {
		return err // what has been decided keeps the audit that it was decided on
	}
	if err := tx.exec("REPLACE INTO audits (item_id, revision, result) VALUES (?, ?, ?)", j.item, j.revision, string(stored)); err != nil {
		return err
	}
	if err := tx.saveEvidence(j.item, frames); err != nil {
		return err
	}
	if !current { // a late verdict is only kept, unless the item is being deleted
		return tx.saveItem(&row)
	}
	fresh := row.version == 0 // so it has had no report and no case
	if err := p.transition(tx, &row, step{kind: kind, reason: c.Reason}); err != nil {
		return err
	}
	if c.Kind != "" {
		c.Revision, c.Score = j.revision, topScore(r.Findings)
		open := p.resumeCase
		if fresh {
			open = p.openCase
		}
		if err := open(tx, &row, c); err != nil {
			return err
		}
	}
	if fresh || kind != EventPassed {
		return nil
	}
	return p.resumeReports(tx, &row)
}

// explain says in a line why an item was not simply passed.
func explain(r audit.Result) string {
	switch {
	case r.Action == audit.Pass:
		return ""
	case r.Verdict == audit.Pass:
		return "the scene's mode is manual"
	}
	var categories []string
	for _, f := range r.Findings {
		if !slices.Contains(categories, f.Category) {
			categories = append(categories, f.Category)
		}
	}
	return clip(fmt.Sprintf("%s in %s", strings.Join(categories, ", "), strings.Join(r.FailedParts, ", ")), maxReason)
}

func (p *Pipeline) examine(ctx context.Context, item ID, rev *revision) (audit.Result, error) {
	scene, err := p.config.Moderator.Scene(rev.scene)
	if err != nil {
		return audit.Result{}, err
	}
	post, err := rev.post(item, scene)
	if err != nil {
		return audit.Result{}, err
	}
	for _, m := range rev.Media {
		path, release, err := p.localFile(ctx, m)
		if err != nil {
			return audit.Result{}, fmt.Errorf("media %s: %w", m.ID, err)
		}
		defer release()
		if m.isVideo() {
			post.Videos = append(post.Videos, audit.File(path))
		} else {
			post.Pictures = append(post.Pictures, audit.File(path))
		}
	}
	return p.config.Moderator.Audit(ctx, post)
}

// localFile gives m a path, as ffmpeg needs one. A remote object is copied.
func (p *Pipeline) localFile(ctx context.Context, m Media) (path string, release func(), err error) {
	content, err := p.openUpload(ctx, m.ID)
	if err != nil {
		return "", nil, err
	}
	defer content.Close()
	if file, ok := content.(*os.File); ok {
		return file.Name(), func() {}, nil
	}
	spool, err := os.CreateTemp(p.config.TempDir, "audit-")
	if err != nil {
		return "", nil, err
	}
	release = func() { os.Remove(spool.Name()) }
	_, err = io.Copy(spool, content)
	if err = errors.Join(err, spool.Close()); err != nil {
		release()
	}
	return spool.Name(), release, err
}
