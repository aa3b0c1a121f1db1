package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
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
	MediaFrom  []string        `json:"media_from,omitempty"`  // keys or URLs of files to copy; see [Imports]
	Scene      string          `json:"scene,omitempty"`       // "article" if empty
	PublishAt  time.Time       `json:"publish_at,omitzero"`   // at once if zero
	Draft      bool            `json:"draft,omitempty"`       // keep it without an audit, until [Pipeline.SubmitDraft]
	ExternalID string          `json:"external_id,omitempty"` // the caller's own; neither audited nor shown
	Metadata   json.RawMessage `json:"metadata,omitempty"`    // likewise

	// Actor is who submits, for the history.
	Actor string `json:"-"`

	// IdempotencyKey makes a retry safe: the same actor, key and content give
	// the same item again. The same key with other content is an [ErrConflict].
	IdempotencyKey string `json:"-"`
}

// Submit returns once the item is durable. Its audit follows; see [Pipeline.Wait].
// Past a rate or with a full backlog, it returns a [RetryError].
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
	row := itemRow{id: p.newID(), scene: scene.Name, hasPage: scene.Publish, revision: 1, outcome: firstOutcome(s.Draft)}
	item := Item{
		ID: row.id, State: row.state(), Revision: 1, Scene: scene.Name, Assessment: noAssessment(),
		Content: s.content(), PublishAt: s.PublishAt, ExternalID: s.ExternalID, Metadata: s.Metadata,
	}
	var earlier ID
	if err = p.gatherMedia(ctx, &item.Content, s.Media, s.MediaFrom, once); err == nil {
		pass := p.admission(ctx, s.Actor, s.Draft)
		err = p.writer.write(ctx, func(tx *transaction) (err error) {
			if earlier, err = once.lookUp(tx.ctx, tx.sql); err != nil || earlier != 0 {
				return err
			}
			if err := pass.admit(tx, s.Author); err != nil {
				return err
			}
			item.CreatedAt, item.UpdatedAt = tx.now, tx.now
			return p.insertItem(tx, &row, &item, s.Actor, once)
		})
	}
	if err != nil {
		// A repeat is never refused, even if its media have been deleted since,
		// or its first use has just taken the last of a rate on another node.
		if earlier, _ = once.lookUp(ctx, p.sql); earlier == 0 {
			return Item{}, err
		}
	}
	if earlier != 0 {
		return p.itemOrRemains(ctx, earlier)
	}
	return item, nil
}

func (p *Pipeline) insertItem(tx *transaction, row *itemRow, item *Item, actor string, once fingerprint) error {
	err := tx.exec(`INSERT INTO items (id, version, scene, author, has_page, state, taken_down, revision, outcome, live_revision,
		page_revision, reason, publish_at, external_id, metadata, idempotency_key, request_hash, created_at, updated_at)
		VALUES (?, 0, ?, ?, ?, ?, 0, 1, ?, 0, 0, '', ?, ?, ?, ?, ?, ?, ?)`,
		row.id, row.scene, item.Author, row.hasPage, row.state(), row.outcome,
		micros(item.PublishAt), item.ExternalID, string(item.Metadata), once.key, once.request, micros(tx.now), micros(tx.now))
	if err != nil {
		return err
	}
	first := step{kind: EventSubmitted, actor: actor, revision: 1}
	if row.outcome == drafted {
		first.kind = EventDrafted
	}
	tx.record(row, first)
	return p.addRevision(tx, row, item.Content)
}

func (s *Submission) content() Content {
	return Content{Title: s.Title, Author: s.Author, Format: s.Format, Body: s.Body}
}

// normalTime gives a time of publication the form in which it is stored.
func normalTime(t time.Time) (time.Time, error) {
	if t = t.UTC().Truncate(time.Microsecond); t.Year() < 1 || t.Year() > 9999 {
		return t, invalid("publish_at is out of range")
	}
	return t, nil
}

// normalise checks s, and gives equal submissions one form.
func (s *Submission) normalise() error {
	s.Format, s.Scene = cmp.Or(s.Format, Text), cmp.Or(s.Scene, audit.DefaultScene)
	content := s.content()
	var err error
	s.PublishAt, err = normalTime(s.PublishAt)
	err = cmp.Or(err, content.check(len(s.Media)+len(s.MediaFrom)),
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
func (f fingerprint) lookUp(ctx context.Context, s *statements) (ID, error) {
	if f.key == nil {
		return 0, nil
	}
	first, err := queryOne[firstUse](ctx, s, "SELECT id, request_hash FROM items WHERE idempotency_key = ?", f.key)
	switch {
	case errors.Is(err, ErrNotFound):
		return 0, nil
	case err == nil && !bytes.Equal(first.request, f.request):
		return 0, fmt.Errorf("%w: the idempotency key was used for item %s, with other content", ErrConflict, first.item)
	}
	return first.item, err
}
