package pipeline

// SQL cannot fence a late write to a file or a bucket, so publishing and
// takedown are one job: make the outside match SQL, then look at SQL again and,
// if it has moved on, ask for another round. In whatever order such jobs run,
// repeat or die, the last one leaves what SQL says.
//
// Jobs on one item do not wait for each other, so a stalled write holds up no
// takedown. Their writes may then land in any order, and a page counts as
// published only after a round that no other write can have undone.

import (
	"bytes"
	"context"
	"slices"
	"time"
)

func (p *Pipeline) enqueueReconcile(tx *transaction, row *itemRow, due time.Time) error {
	return p.enqueue(tx, jobReconcile, LanePages, row, due)
}

// A pageRow is an item with its approved revision, or with its first if it has none.
type pageRow struct {
	item itemRow
	live revision
	jobs int // that are running on its page, the reader's among them
}

const selectPage = "SELECT " + itemColumns + ", " + contentColumns + `, items.created_at,
	(SELECT COUNT(*) FROM jobs WHERE jobs.item_id = items.id AND jobs.kind = '` + string(jobReconcile) + `' AND jobs.node IS NOT NULL) FROM items
	JOIN revisions r ON r.item_id = id AND r.revision = CASE live_revision WHEN 0 THEN 1 ELSE live_revision END WHERE id = ?`

func (r *pageRow) columns() []any {
	return slices.Concat(r.item.columns(), r.live.Content.columns(), []any{(*instant)(&r.live.createdAt), &r.jobs})
}

func (p *Pipeline) reconcile(ctx context.Context, j job) (conclusion, error) {
	page, err := queryOne[pageRow](ctx, p.sql, selectPage, j.item)
	if err != nil {
		return nil, err
	}
	row, wanted := page.item, page.item.wantedPage(p.now())
	var shown []Media
	if wanted == 0 {
		err = p.config.Objects.Delete(ctx, publicPrefix+pageName(row.id))
	} else {
		shown, err = p.putPage(ctx, &row, &page.live)
	}
	if err == nil && (wanted == 0 || row.revision > 1) {
		err = p.deleteMedia(ctx, row.id, shown)
	}
	if err != nil {
		return nil, err
	}

	return func(tx *transaction, _ bool) error { // a job that is no longer ours has written all the same
		row, err := tx.loadJobItem(j)
		if err == nil && row.state() == Scheduled && tx.now.Before(row.publishAt) {
			// The job came early: its item was put off, or the clock set back.
			err = p.enqueueReconcile(tx, &row, row.publishAt)
		}
		switch {
		case err != nil:
			return err
		case row.wantedPage(tx.now) != wanted:
			return p.enqueueReconcile(tx, &row, tx.now)
		case row.pageRevision == wanted: // a new version, as caches may hold what this has overwritten
			return tx.saveItem(&row)
		case wanted == 0:
			return p.transition(tx, &row, step{kind: EventPageRemoved})
		case page.mayBeUndone(&row):
			return p.publishInALaterRound(tx, &row)
		}
		return p.transition(tx, &row, step{kind: EventPublished, revision: wanted})
	}, nil
}

// mayBeUndone reports whether another job was running when the page was read,
// or the item may have been hidden for a while since.
func (r *pageRow) mayBeUndone(now *itemRow) bool {
	return r.jobs > 1 || now.pageRevision <= 0 && now.version != r.item.version
}

// publishInALaterRound has the last of an item's jobs ask for one more. Each
// saves the row as it ends, so no two can leave that to each other.
func (p *Pipeline) publishInALaterRound(tx *transaction, row *itemRow) error {
	if err := tx.saveItem(row); err != nil {
		return err
	}
	others, err := queryOne[number](tx.ctx, tx.sql,
		"SELECT COUNT(*) FROM jobs WHERE item_id = ? AND kind = ? AND (node IS NOT NULL OR due_at <= ?)", row.id, jobReconcile, micros(tx.now))
	if err != nil || others > 0 {
		return err
	}
	return p.enqueueReconcile(tx, row, tx.now)
}

// putPage publishes a revision, and returns its media.
func (p *Pipeline) putPage(ctx context.Context, row *itemRow, rev *revision) ([]Media, error) {
	page, err := p.renderPage(row, rev) // first, so that a faulty template leaves nothing public
	if err != nil {
		return nil, err
	}
	for _, m := range rev.Media {
		key, err := p.mediaKey(ctx, m.ID)
		if err != nil {
			return nil, err
		}
		if err := p.config.Objects.Copy(ctx, key, publicPrefix+m.publicName(row.id), m.Type); err != nil {
			return nil, err
		}
	}
	return rev.Media, p.config.Objects.Put(ctx, publicPrefix+pageName(row.id), bytes.NewReader(page), pageType)
}

type mediaList []Media

func (l *mediaList) columns() []any { return []any{jsonColumn{l}} }

// deleteMedia removes the public copies of all that an item ever had, but for keep.
func (p *Pipeline) deleteMedia(ctx context.Context, item ID, keep []Media) error {
	lists, err := queryAll[mediaList](ctx, p.sql, "SELECT media FROM revisions WHERE item_id = ?", item)
	if err != nil {
		return err
	}
	for _, m := range slices.Concat(lists...) {
		if slices.ContainsFunc(keep, func(k Media) bool { return k.ID == m.ID }) { // From may differ
			continue
		}
		keep = append(keep, m) // once, however many revisions have it
		if err := p.config.Objects.Delete(ctx, publicPrefix+m.publicName(item)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pipeline) giveUpReconcile(tx *transaction, j job, cause error) error {
	row, err := loadItem(tx.ctx, tx.sql, j.item)
	if err != nil || row.hidden() { // nothing to decide; the job stays listed as dead
		return err
	}
	failed := step{kind: EventPublishFailed, revision: row.liveRevision, reason: clip("the page could not be updated: "+cause.Error(), maxReason)}
	if err := p.transition(tx, &row, failed); err != nil {
		return err
	}
	return p.openCase(tx, &row, Case{Revision: failed.revision, Kind: CaseFailure, Reason: failed.reason, Job: j.Job})
}
