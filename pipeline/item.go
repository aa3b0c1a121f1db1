package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/moderation/moderation/audit"
)

// An Item is an article, a comment or a video post. It shows its approved
// revision if it has one, and otherwise its latest: so the content of an item
// that is [Approved] or [Published] is always fit to show.
type Item struct {
	ID       ID     `json:"id"`
	State    State  `json:"state"`
	Reason   string `json:"reason,omitempty"` // given with the latest decision
	Revision int    `json:"revision"`
	URL      string `json:"url,omitempty"` // of its page, while it is published
	Scene    string `json:"scene"`
	Assessment
	Content
	Edit       *PendingEdit    `json:"edit,omitempty"`
	PublishAt  time.Time       `json:"publish_at,omitzero"`
	ExternalID string          `json:"external_id,omitempty"`
	Metadata   json.RawMessage `json:"metadata,omitempty"`
	CreatedAt  time.Time       `json:"created_at"`
	UpdatedAt  time.Time       `json:"updated_at"`

	pageBehind bool // the page still shows an earlier revision
}

// A PendingEdit is an item's latest revision while an earlier one is the approved one.
type PendingEdit struct {
	State  State  `json:"state"`            // Draft, Auditing, InReview or Rejected
	Reason string `json:"reason,omitempty"` // why it was held or rejected
	Revision
}

// An Assessment is what is kept of an [audit.Result]. A person's decision
// changes the item's state, never this.
type Assessment struct {
	Verdict       audit.Verdict   `json:"verdict,omitempty"` // none before the audit, or if it failed
	Findings      []audit.Finding `json:"findings"`
	Omitted       int             `json:"omitted,omitempty"`
	FailedParts   []string        `json:"failed_parts,omitempty"`
	Checks        []string        `json:"checks,omitempty"`
	Mode          audit.Mode      `json:"mode,omitempty"`
	Unaudited     bool            `json:"unaudited,omitempty"`
	PolicyVersion string          `json:"policy_version,omitempty"`
}

func noAssessment() Assessment { return Assessment{Findings: []audit.Finding{}} }

const selectItem = `SELECT id, state, reason, r.revision, scene, result, ` + contentColumns + `,
	publish_at, external_id, metadata, items.created_at, updated_at, items.revision, outcome, page_revision
	FROM items JOIN revisions r ON r.item_id = id AND r.revision = CASE live_revision WHEN 0 THEN items.revision ELSE live_revision END
	LEFT JOIN audits a ON a.item_id = id AND a.revision = r.revision WHERE id = ?`

type itemRecord struct {
	Item
	latest, page int
	outcome      outcome
}

func (i *itemRecord) columns() []any {
	i.Assessment = noAssessment()
	columns := append([]any{&i.ID, &i.State, &i.Reason, &i.Revision, &i.Scene, jsonColumn{&i.Assessment}}, i.Content.columns()...)
	return append(columns, (*instant)(&i.PublishAt), &i.ExternalID, jsonColumn{&i.Metadata}, (*instant)(&i.CreatedAt), (*instant)(&i.UpdatedAt),
		&i.latest, &i.outcome, &i.page)
}

// Item returns an item as it stands, or [ErrNotFound].
func (p *Pipeline) Item(ctx context.Context, id ID) (Item, error) {
	item, err := p.itemOrRemains(ctx, id)
	if item.State == Deleted {
		return Item{}, errDeleted(id)
	}
	return item, err
}

func (p *Pipeline) itemOrRemains(ctx context.Context, id ID) (Item, error) {
	r, err := queryOne[itemRecord](ctx, p.sql, selectItem, id)
	if err != nil {
		return Item{}, fmt.Errorf("item %s: %w", id, err)
	}
	if r.State == Published {
		r.URL, r.pageBehind = p.config.PagesURL+pageName(id), r.page != r.Revision
	}
	if r.latest == r.Revision {
		return r.Item, nil
	}
	if r.State != TakenDown {
		r.Reason = "" // the latest decision was not about the revision that is shown
	}
	r.Edit, err = p.pendingEdit(ctx, id, r.latest, r.outcome.state())
	return r.Item, err
}

func (p *Pipeline) pendingEdit(ctx context.Context, id ID, number int, state State) (*PendingEdit, error) {
	revision, err := queryOne[Revision](ctx, p.sql, selectRevision, id, number)
	edit := &PendingEdit{State: state, Revision: revision}
	if err != nil || state != InReview && state != Rejected {
		return edit, err
	}
	reasons, err := queryAll[blob](ctx, p.sql, "SELECT reason FROM events WHERE item_id = ? AND revision = ? AND type IN (?, ?, ?, ?) ORDER BY seq",
		id, number, EventHeld, EventBlocked, EventRejected, EventPublishFailed)
	if len(reasons) > 0 {
		edit.Reason = string(reasons[len(reasons)-1].bytes)
	}
	return edit, err
}

// busy reports whether a verdict or a page is on its way.
func (i *Item) busy(now time.Time) bool {
	return i.State == Auditing || i.State == Scheduled && !i.PublishAt.After(now) ||
		i.pageBehind || i.Edit != nil && i.Edit.State == Auditing
}
