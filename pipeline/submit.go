package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moderation/moderation/audit"
)

// A Submission is a new item. It needs an author, and a title, a body or media.
type Submission struct {
	Body       string          `json:"body,omitempty"`
	Author     string          `json:"author"`
	Title      string          `json:"title,omitempty"`
	Format     Format          `json:"format,omitempty"`      // Text if empty
	Media      []ID            `json:"media,omitempty"`       // from [Pipeline.Upload]; a body places one as "media:ID"
	Scene      string          `json:"scene,omitempty"`       // "article" if empty
	PublishAt  time.Time       `json:"publish_at,omitzero"`   // at once if zero
	ExternalID string          `json:"external_id,omitempty"` // the caller's own; neither audited nor shown
	Metadata   json.RawMessage `json:"metadata,omitempty"`    // likewise

	// Actor is who submits, for the history.
	Actor string `json:"-"`

	// IdempotencyKey makes a retry safe: the same actor, key and content give
	// the same item again. The same key with other content is an [ErrConflict].
	IdempotencyKey string `json:"-"`
}

// Submit returns once the item is durable. Its audit follows; see [Pipeline.Wait].
func (p *Pipeline) Submit(ctx context.Context, s Submission) (Item, error) {
	if err := s.normalise(); err != nil {
		return Item{}, err
	}
	scene, err := p.config.Moderator.Scene(s.Scene)
	if err != nil {
		return Item{}, invalid("%w", err)
	}
	once, err := s.fingerprint()
	if err != nil {
		return Item{}, err
	}
	item := Item{
		ID: p.newID(), State: Auditing, Revision: 1, Scene: scene.Name, Assessment: noAssessment(),
		Content:   Content{Title: s.Title, Author: s.Author, Format: s.Format, Body: s.Body},
		PublishAt: s.PublishAt, ExternalID: s.ExternalID, Metadata: s.Metadata,
	}
	if item.Media, err = p.findMedia(ctx, s.Media); err != nil {
		return Item{}, err
	}

	var earlier ID
	err = p.writer.write(ctx, func(tx *transaction) (err error) {
		if earlier, err = once.lookUp(tx); err != nil || earlier != 0 {
			return err
		}
		item.CreatedAt, item.UpdatedAt = tx.now, tx.now
		row := itemRow{id: item.ID, scene: item.Scene, hasPage: scene.Publish, revision: 1, outcome: pending}
		err = tx.exec(`INSERT INTO items (id, version, scene, has_page, state, taken_down, revision, outcome, live_revision,
			page_revision, reason, publish_at, external_id, metadata, idempotency_key, request_hash, created_at, updated_at)
			VALUES (?, 0, ?, ?, ?, 0, ?, ?, 0, 0, '', ?, ?, ?, ?, ?, ?, ?)`,
			row.id, row.scene, row.hasPage, row.state(), row.revision, row.outcome,
			micros(s.PublishAt), s.ExternalID, string(s.Metadata), once.key, once.request, micros(tx.now), micros(tx.now))
		if err != nil {
			return err
		}
		if err := tx.insertRevision(&row, item.Content); err != nil {
			return err
		}
		tx.record(&row, EventSubmitted, s.Actor, "")
		return p.enqueue(tx, jobAudit, item.lane(), &row, tx.now)
	})
	switch {
	case err != nil:
		return Item{}, err
	case earlier != 0:
		return p.Item(ctx, earlier)
	}
	return item, nil
}

// normalise checks s, and gives equal submissions one form.
func (s *Submission) normalise() error {
	s.Format, s.Scene = cmp.Or(s.Format, Text), cmp.Or(s.Scene, audit.DefaultScene)
	s.PublishAt = s.PublishAt.UTC().Truncate(time.Microsecond)
	err := cmp.Or(
		checkText("body", s.Body, MaxBodyBytes),
		checkText("title", s.Title, maxTitle),
		checkText("author", s.Author, maxName),
		checkText("scene", s.Scene, maxName),
		checkText("external_id", s.ExternalID, maxName),
		checkText("metadata", string(s.Metadata), maxMetadata),
		checkText("actor", s.Actor, maxName),
		checkText("the idempotency key", s.IdempotencyKey, maxName),
	)
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(s.Author) == "":
		return invalid("author is empty")
	case strings.TrimSpace(s.Body) == "" && strings.TrimSpace(s.Title) == "" && len(s.Media) == 0:
		return invalid("there is no body, title or media")
	case !slices.Contains([]Format{Text, Markdown, HTML}, s.Format):
		return invalid("format %.40q is not text, markdown or html", s.Format)
	case len(s.Media) > maxMedia:
		return fmt.Errorf("%w: %d media files; the limit is %d", ErrTooLarge, len(s.Media), maxMedia)
	case s.PublishAt.Year() < 1 || s.PublishAt.Year() > 9999:
		return invalid("publish_at is out of range")
	case len(s.Metadata) == 0:
		return nil
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, s.Metadata); err != nil {
		return invalid("metadata is not JSON: %w", err)
	}
	s.Metadata = compact.Bytes()
	return nil
}

// A fingerprint recognises a repeated submission. It is empty without a key.
type fingerprint struct{ key, request []byte }

func (s *Submission) fingerprint() (fingerprint, error) {
	if s.IdempotencyKey == "" {
		return fingerprint{}, nil
	}
	key, request := sha256.Sum256([]byte(s.Actor+"\x00"+s.IdempotencyKey)), sha256.New()
	err := json.NewEncoder(request).Encode(s)
	return fingerprint{key[:], request.Sum(nil)}, err
}

type firstUse struct {
	item    ID
	request []byte
}

func (u *firstUse) columns() []any { return []any{&u.item, &u.request} }

// lookUp returns the item that the key has already made, or 0. If another node
// is making it just now, the unique index fails our insert, and the writer's
// next try finds it.
func (f fingerprint) lookUp(tx *transaction) (ID, error) {
	if f.key == nil {
		return 0, nil
	}
	first, err := queryOne[firstUse](tx.ctx, tx.sql, "SELECT id, request_hash FROM items WHERE idempotency_key = ?", f.key)
	switch {
	case errors.Is(err, ErrNotFound):
		return 0, nil
	case err == nil && !bytes.Equal(first.request, f.request):
		return 0, fmt.Errorf("%w: the idempotency key was used for item %s, with other content", ErrConflict, first.item)
	}
	return first.item, err
}
