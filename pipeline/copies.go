package pipeline

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/moderation/moderation/audit"
)

const (
	maxCopyCount = 1000
	copiesShown  = 10
)

// Copies are the other open cases that one [Ruling] can decide: those with the
// same scene, body and media, that nobody has reported or claimed. Their titles
// and authors differ only where the audit found nothing in them.
type Copies struct {
	Count int          `json:"count"`
	More  bool         `json:"more"`  // the count stopped at 1,000
	First []QueueEntry `json:"first"` // up to ten
}

// copyDigest covers all that a decision on the revision could rest on.
func (r *revision) copyDigest(result audit.Result) []byte {
	// Without a finding to go by, or with all to be seen, any part may be the one that matters.
	whole := len(result.Findings) == 0 || result.Omitted > 0 || result.Mode == audit.Manual
	matters := func(part string) bool {
		return whole || slices.ContainsFunc(result.Findings, func(f audit.Finding) bool { return f.Part == part || f.Part == "" })
	}
	body := r.Body
	if r.Format == Text {
		body = strings.TrimSpace(strings.ReplaceAll(body, "\r\n", "\n"))
	}
	var title, author string
	if matters("title") || body == "" {
		title = r.Title
	}
	if matters("author") {
		author = r.Author
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%s\x00%s\x00%s\x00%s\x00%s", r.scene, r.Format, title, author, body) // none can hold a NUL
	for _, m := range r.Media {
		fmt.Fprintf(digest, "\x00%s", m.SHA256)
	}
	return digest.Sum(nil)
}

func (p *Pipeline) copiesOf(c Case, r Reviewer) query {
	return query{
		" WHERE c.digest = ? AND c.item_id <> ? AND c.senior <= ? AND (COALESCE(c.claimed_until, 0) <= ? OR c.claimed_by = ?)",
		[]any{c.digest, c.Item, r.Senior, micros(p.now()), r.Name},
	}
}

func (p *Pipeline) copies(ctx context.Context, c Case, r Reviewer) (Copies, error) {
	if c.digest == nil {
		return Copies{First: []QueueEntry{}}, nil
	}
	q := p.copiesOf(c, r)
	count, err := queryOne[number](ctx, p.sql, "SELECT COUNT(*) FROM (SELECT 1 FROM cases c"+q.text+" LIMIT ?) copies", append(q.args, maxCopyCount+1)...)
	if err != nil {
		return Copies{}, err
	}
	first, err := p.queueEntries(ctx, "cases_copies", q.text+" ORDER BY c.id LIMIT ?", append(q.args, copiesShown)...)
	return Copies{min(int(count), maxCopyCount), count > maxCopyCount, first}, err
}

// ruleOnCopies goes on if its caller leaves, and stops at the cases opened since it began.
func (p *Pipeline) ruleOnCopies(ctx context.Context, original Case, r Ruling) (int, error) {
	if original.digest == nil {
		return 0, nil
	}
	ctx = context.WithoutCancel(ctx)
	q := p.copiesOf(original, r.reviewer())
	q.and(true, "c.opened_at <= ?", micros(p.now()))
	decided := map[ID]bool{} // not a counter, as a change may run twice
	for after := ID(0); ; {
		copies, err := queryAll[Case](ctx, p.sql, selectCases+p.using("cases_copies")+q.text+" AND c.id > ? ORDER BY c.id LIMIT ?",
			append(q.args, after, choreSize)...)
		if err != nil {
			return 0, err
		}
		err = writeEach(ctx, p, copies, func(tx *transaction, c Case) error { // on the writer's goroutine
			delete(decided, c.ID)
			done, err := p.ruleOnCopy(tx, c, r)
			if done {
				decided[c.ID] = true
			}
			return err
		})
		if err != nil || len(copies) < choreSize {
			return len(decided), err
		}
		after = copies[len(copies)-1].ID
	}
}

// ruleOnCopy spares an item with a second case, which the ruling could close unseen.
func (p *Pipeline) ruleOnCopy(tx *transaction, c Case, r Ruling) (bool, error) {
	row, err := loadItem(tx.ctx, tx.sql, c.Item)
	if err != nil {
		return false, err
	}
	open, err := tx.openCases(c.Item)
	if err != nil || len(open) != 1 || open[0].ID != c.ID || !slices.Equal(open[0].digest, c.digest) {
		return false, err
	}
	if err := r.reviewer().mayDecide(tx.ctx, tx.sql, open[0], open); err != nil {
		return false, ignoringObstacle(err)
	}
	return true, p.rule(tx, &row, c, r)
}
