package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// An Edit is the whole content of an item's next revision. The author, scene,
// external ID and metadata of an item never change.
type Edit struct {
	Body      string   `json:"body,omitempty"`
	Title     string   `json:"title,omitempty"`
	Format    Format   `json:"format,omitempty"`     // Text if empty
	Media     []ID     `json:"media,omitempty"`      // from [Pipeline.Upload]
	MediaFrom []string `json:"media_from,omitempty"` // keys or URLs of files to copy; see [Imports]
	Draft     bool     `json:"draft,omitempty"`      // keep it without an audit, until [Pipeline.SubmitDraft]
	Revision  int      `json:"revision,omitempty"`   // if not zero, the edit is refused unless this is the latest
	Actor     string   `json:"-"`
}

// Edit adds a revision. The approved one stays live until this one is approved.
// Content that equals the latest revision's adds none, so a retry is safe.
func (p *Pipeline) Edit(ctx context.Context, id ID, e Edit) (Item, error) {
	content := Content{Title: e.Title, Format: cmp.Or(e.Format, Text), Body: e.Body}
	err := content.check(len(e.Media) + len(e.MediaFrom))
	if err != nil {
		return Item{}, err
	}
	if err = p.gatherMedia(ctx, &content, e.Media, e.MediaFrom, fingerprint{}); err != nil {
		return Item{}, err
	}
	pass := p.admission(ctx, e.Actor, e.Draft)
	return p.alter(ctx, id, Decision{Actor: e.Actor}, func(tx *transaction, row *itemRow) error {
		latest, err := loadRevision(tx.ctx, tx.sql, id, row.revision)
		if err != nil {
			return err
		}
		content.Author = row.author
		if content.equal(latest.Content) {
			if e.Draft || row.outcome != drafted {
				return nil
			}
			return p.submitDraft(tx, row, Decision{Actor: e.Actor}, pass)
		}
		if err := row.expect(e.Revision); err != nil {
			return err
		}
		if err := pass.admit(tx, row.author); err != nil {
			return err
		}
		s := step{kind: EventEdited, actor: e.Actor, revision: row.revision + 1, outcome: firstOutcome(e.Draft)}
		if err := p.transition(tx, row, s); err != nil {
			return err
		}
		return p.addRevision(tx, row, content)
	})
}

// SubmitDraft sends an item's latest revision to its audit, if it is a draft.
func (p *Pipeline) SubmitDraft(ctx context.Context, id ID, d Decision) (Item, error) {
	pass := p.admission(ctx, d.Actor, false)
	return p.alter(ctx, id, d, func(tx *transaction, row *itemRow) error {
		if row.outcome != drafted {
			return nil
		}
		return p.submitDraft(tx, row, d, pass)
	})
}

func (p *Pipeline) submitDraft(tx *transaction, row *itemRow, d Decision, pass admission) error {
	if err := pass.admit(tx, row.author); err != nil {
		return err
	}
	if err := p.transition(tx, row, d.step(EventSubmitted)); err != nil {
		return err
	}
	return p.auditAgain(tx, row)
}

// Reschedule sets the time of publication, or "at once" if it is zero. It
// returns [ErrConflict] if the item is already live.
func (p *Pipeline) Reschedule(ctx context.Context, id ID, at time.Time, d Decision) (Item, error) {
	s := d.step(EventRescheduled)
	var err error
	if s.publishAt, err = normalTime(at); err != nil {
		return Item{}, err
	}
	return p.alter(ctx, id, d, func(tx *transaction, row *itemRow) error { return p.transition(tx, row, s) })
}

// Cancel turns what is not yet live back into a draft: an audit, a review, a
// scheduled publication or a waiting edit. What is live stays; if there is
// nothing else, it returns [ErrConflict].
func (p *Pipeline) Cancel(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.alter(ctx, id, d, func(tx *transaction, row *itemRow) error {
		if state := row.state(); state != Scheduled {
			switch row.outcome {
			case drafted:
				return nil
			case accepted, refused:
				return fmt.Errorf("%w: item %s is %s, and has nothing waiting that could be cancelled", ErrConflict, id, state)
			}
		}
		return p.transition(tx, row, d.step(EventCancelled))
	})
}

// Withdraw is an author's way to take an item back, live or not. It becomes a
// draft, but a rejection or a takedown stands.
func (p *Pipeline) Withdraw(ctx context.Context, id ID, d Decision) (Item, error) {
	return p.alter(ctx, id, d, func(tx *transaction, row *itemRow) error {
		if row.state() == Draft {
			return nil
		}
		return p.transition(tx, row, d.step(EventWithdrawn))
	})
}
