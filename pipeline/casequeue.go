package pipeline

// A case's place in the queue is its deadline, brought forward by its score and
// its reports. It is a stored number, so an index gives the order however long
// the queue is. Only reports make it change with time, and a chore follows that.

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	// Shares of the time allowed for a review, by which a case moves forward.
	scoreLead  = 0.5  // for a score of 1
	reportLead = 0.25 // for each fresh report

	// seniorLead makes the places of senior cases negative: ahead of the rest, in a range of their own.
	seniorLead = 1 << 62

	coolingSteps = 8    // in a half-life
	coldWeight   = 0.01 // below which reports are no longer weighed

	maxQueueCount = 10_000
)

// rank weighs c's reports anew. It returns c's place, and when to do this again.
func (p *Pipeline) rank(c *Case, now time.Time) (place int64, coolsAt sql.NullInt64) {
	p.weigh(c, now)
	if c.weight >= coldWeight {
		coolsAt = optionalMicros(now.Add(p.config.ReportHalfLife / coolingSteps))
	}
	deadline, allowed := float64(micros(c.Deadline)), float64(c.Deadline.Sub(c.OpenedAt).Microseconds())
	place = int64(max(0, deadline-allowed*(c.Score*scoreLead+c.weight*reportLead)))
	if c.Senior {
		place -= seniorLead
	}
	return place, coolsAt
}

func (p *Pipeline) weigh(c *Case, now time.Time) {
	if now.After(c.weighedAt) {
		c.weight, c.weighedAt = c.weight*p.faded(c.weighedAt, now), now
	}
}

// faded is what a report weighs now.
func (p *Pipeline) faded(made, now time.Time) float64 {
	return math.Exp2(-now.Sub(made).Seconds() / p.config.ReportHalfLife.Seconds())
}

// coolCases moves reported cases back as their reports fade.
func (p *Pipeline) coolCases(ctx context.Context) error {
	for now := p.now(); ; {
		due, err := queryCases(ctx, p.sql, now, " WHERE cools_at <= ? ORDER BY cools_at LIMIT ?", micros(now), choreSize)
		if err != nil {
			return err
		}
		if err := writeEach(ctx, p, due, p.coolCase); err != nil || len(due) < choreSize {
			return err
		}
	}
}

func (p *Pipeline) coolCase(tx *transaction, due Case) error {
	row, err := loadItem(tx.ctx, tx.sql, due.Item)
	if err != nil {
		return err
	}
	still, err := queryCases(tx.ctx, tx.sql, tx.now, " WHERE id = ? AND cools_at <= ?", due.ID, micros(tx.now))
	if err != nil || len(still) == 0 {
		return err
	}
	if err := tx.saveItem(&row); err != nil {
		return err
	}
	return p.saveCase(tx, &row, still[0])
}

// A QueueFilter selects a part of the queue.
type QueueFilter struct {
	Scene     string // all scenes if empty
	Escalated bool   // only the cases that need a senior reviewer
}

// A QueueEntry is a case with enough of its revision for a line in a list.
type QueueEntry struct {
	Case
	Headline
}

func (e *QueueEntry) columns() []any { return append(e.Case.columns(), e.Headline.columns()...) }

// A Headline names a revision.
type Headline struct {
	Title  string `json:"title"` // or, without one, the start of the body
	Author string `json:"author"`
}

const (
	headlineColumns = "CASE r.title WHEN '' THEN SUBSTR(r.body, 1, 200) ELSE r.title END, r.author"
	maxHeadline     = 200 // bytes
)

func (h *Headline) columns() []any { return []any{(*headlineText)(&h.Title), &h.Author} }

// headlineText scans text that the database may have cut within a character.
type headlineText string

func (t *headlineText) Scan(column any) error {
	var text sql.NullString
	err := text.Scan(column)
	*t = headlineText(clip(text.String, maxHeadline))
	return err
}

// A QueuePage is part of the queue.
type QueuePage struct {
	Entries []QueueEntry `json:"cases"`
	Next    string       `json:"next,omitempty"` // where to go on; empty at the end
}

// A queueMark lies between two cases in the queue.
type queueMark struct {
	place int64
	id    ID
}

const queueMarkForm = "%d_%d"

func (c *Case) mark() queueMark { return queueMark{c.place.Int64, c.ID} }

var queueStart = queueMark{place: math.MinInt64}

// behind selects the cases after a mark that are within r's rank.
func (f QueueFilter) behind(m queueMark, r Reviewer) query {
	if !r.Senior && m.place < 0 {
		m = queueMark{}
	}
	q := query{" WHERE c.place >= ? AND (c.place > ? OR c.id > ?)", []any{m.place, m.place, m.id}}
	q.and(f.Escalated, "c.place < ?", 0)
	q.and(f.Scene != "", "c.scene = ?", f.Scene)
	return q
}

func (f QueueFilter) index() string {
	if f.Scene != "" {
		return "cases_queue_scene"
	}
	return "cases_queue"
}

const inQueueOrder = " ORDER BY c.place, c.id LIMIT ?"

// ReviewQueue lists open cases, the most urgent first, with those that are
// claimed or skipped. after is empty, or the Next of the previous page. The
// limit is that of a [Cursor].
func (p *Pipeline) ReviewQueue(ctx context.Context, r Reviewer, f QueueFilter, after string, limit int) (QueuePage, error) {
	from, size := queueStart, Cursor{Limit: limit}.size()
	if after != "" {
		if _, err := fmt.Sscanf(after, queueMarkForm, &from.place, (*int64)(&from.id)); err != nil {
			return QueuePage{}, invalid("after is %.40q, which no page of the queue gave", after)
		}
	}
	q := f.behind(from, r)
	entries, err := p.queueEntries(ctx, f.index(), q.text+inQueueOrder, append(q.args, size+1)...)
	page := QueuePage{Entries: entries}
	if len(entries) > size {
		last := entries[size-1].mark()
		page = QueuePage{entries[:size], fmt.Sprintf(queueMarkForm, last.place, int64(last.id))}
	}
	return page, err
}

func (p *Pipeline) queueEntries(ctx context.Context, index, rest string, args ...any) ([]QueueEntry, error) {
	// A left join, so that no planner starts from the revisions.
	entries, err := queryAll[QueueEntry](ctx, p.sql, "SELECT "+caseColumns+", "+headlineColumns+" FROM cases c"+p.using(index)+
		" LEFT JOIN revisions r ON r.item_id = c.item_id AND r.revision = c.revision"+rest, args...)
	now := p.now()
	for i := range entries {
		entries[i].lapse(now)
	}
	return entries, err
}

// A SceneQueue sums up what waits in one scene.
type SceneQueue struct {
	Scene     string    `json:"scene"`
	Waiting   int       `json:"waiting"`
	Overdue   int       `json:"overdue"`
	Escalated int       `json:"escalated"`       // need a senior reviewer
	More      bool      `json:"more"`            // the counts cover only the 10,000 most urgent
	Oldest    time.Time `json:"oldest,omitzero"` // when the case that has waited longest was opened
}

func (s *SceneQueue) columns() []any { return []any{&s.Waiting, &s.Overdue, &s.Escalated} }

// SceneQueues sums up each scene that the policy has, or that has open cases, by name.
func (p *Pipeline) SceneQueues(ctx context.Context) ([]SceneQueue, error) {
	var names []string
	for _, scene := range p.config.Moderator.Scenes() {
		names = append(names, scene.Name)
	}
	for after := ""; ; { // hops through the index, where DISTINCT would read all of it
		next, err := queryOne[blob](ctx, p.sql,
			"SELECT scene FROM cases"+p.using("cases_open_scene")+" WHERE closed_at = 0 AND scene > ? ORDER BY scene LIMIT 1", after)
		if errors.Is(err, ErrNotFound) {
			break
		}
		if err != nil {
			return nil, err
		}
		after = string(next.bytes)
		names = append(names, after)
	}
	slices.Sort(names)
	queues := []SceneQueue{}
	for _, name := range slices.Compact(names) {
		queue, err := p.sceneQueue(ctx, name)
		if err != nil {
			return nil, err
		}
		queues = append(queues, queue)
	}
	return queues, nil
}

func (p *Pipeline) sceneQueue(ctx context.Context, scene string) (SceneQueue, error) {
	s, err := queryOne[SceneQueue](ctx, p.sql, `SELECT COUNT(*), COALESCE(SUM(deadline < ?), 0), COALESCE(SUM(place < 0), 0)
		FROM (SELECT place, deadline FROM cases`+p.using("cases_queue_scene")+` WHERE scene = ? AND place IS NOT NULL ORDER BY place LIMIT ?) urgent`,
		micros(p.now()), scene, maxQueueCount+1)
	if err != nil {
		return s, err
	}
	s.Scene, s.More = scene, s.Waiting > maxQueueCount
	s.Waiting, s.Overdue, s.Escalated = min(s.Waiting, maxQueueCount), min(s.Overdue, maxQueueCount), min(s.Escalated, maxQueueCount)
	oldest, err := queryAll[number](ctx, p.sql,
		"SELECT opened_at FROM cases"+p.using("cases_open_scene")+" WHERE closed_at = 0 AND scene = ? ORDER BY id LIMIT 1", scene)
	if len(oldest) > 0 {
		s.Oldest = time.UnixMicro(int64(oldest[0])).UTC()
	}
	return s, err
}
