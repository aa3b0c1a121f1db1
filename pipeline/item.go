package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/moderation/moderation/audit"
)

// An Item is an article, a comment or a video post, at its latest revision.
type Item struct {
	ID       ID     `json:"id"`
	State    State  `json:"state"`
	Reason   string `json:"reason,omitempty"` // given with the latest decision
	Revision int    `json:"revision"`
	URL      string `json:"url,omitempty"` // of its page, while it is published
	Scene    string `json:"scene"`
	Assessment
	Content
	PublishAt  time.Time       `json:"publish_at,omitzero"`
	ExternalID string          `json:"external_id,omitempty"`
	Metadata   json.RawMessage `json:"metadata,omitempty"`
	CreatedAt  time.Time       `json:"created_at"`
	UpdatedAt  time.Time       `json:"updated_at"`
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

const selectItems = `SELECT items.id, state, reason, items.revision, scene, result, ` + contentColumns + `,
	publish_at, external_id, metadata, items.created_at, updated_at
	FROM items JOIN revisions r ON r.item_id = items.id AND r.revision = items.revision
	LEFT JOIN audits a ON a.item_id = items.id AND a.revision = items.revision `

func (i *Item) columns() []any {
	i.Assessment = noAssessment()
	columns := append([]any{&i.ID, &i.State, &i.Reason, &i.Revision, &i.Scene, jsonColumn{&i.Assessment}}, i.Content.columns()...)
	return append(columns, (*instant)(&i.PublishAt), &i.ExternalID, jsonColumn{&i.Metadata}, (*instant)(&i.CreatedAt), (*instant)(&i.UpdatedAt))
}

// Item returns an item as it stands, or [ErrNotFound].
func (p *Pipeline) Item(ctx context.Context, id ID) (Item, error) {
	item, err := queryOne[Item](ctx, p.sql, selectItems+"WHERE items.id = ?", id)
	if err != nil {
		return Item{}, fmt.Errorf("item %s: %w", id, err)
	}
	if item.State == Published {
		item.URL = p.config.PagesURL + pageName(id)
	}
	return item, nil
}
