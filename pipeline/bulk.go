package pipeline

// A bulk takedown is a list of items in SQL. A search writes the list, a person
// looks it over, and the takedown and its undoing then go by the list alone, so
// neither can touch an item that the person was not shown. The methods here only
// start a stage; bulk_work.go carries it out.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	// MaxBulkItems is the most items that one bulk takedown lists.
	MaxBulkItems = 100_000

	maxBulkSearches = 8 // at once
	keepPreviews    = 7 * 24 * time.Hour
	byAPerson       = -1 // in place of a node's number
)

// A BulkState is the stage that a [Bulk] is in.
type BulkState string

// The stages, in their order.
const (
	BulkSearching  BulkState = "searching"
	BulkReady      BulkState = "ready" // the preview is whole, and waits for a person
	BulkTakingDown BulkState = "taking_down"
	BulkDone       BulkState = "done"
	BulkUndoing    BulkState = "undoing"
	BulkUndone     BulkState = "undone"
)

// Busy reports whether the stage ends by itself.
func (s BulkState) Busy() bool { return s == BulkSearching || s == BulkTakingDown || s == BulkUndoing }

// A Bulk is a takedown of many items, from its preview to its undoing.
type Bulk struct {
	ID      ID        `json:"id"`
	Version int64     `json:"version"` // rises with each change; see [Pipeline.ConfirmBulk]
	State   BulkState `json:"state"`

	Selection Selection `json:"selection"`
	ExactOnly bool      `json:"exact_only,omitempty"` // the picture has no hash, so near copies are not found
	Truncated bool      `json:"truncated,omitempty"`  // the search stopped at [MaxBulkItems]
	Reached   time.Time `json:"reached,omitzero"`     // while it searches, about when the items that it has come to were made
	Counts    BulkTally `json:"counts"`

	CreatedAt   time.Time `json:"created_at"`
	CreatedBy   string    `json:"created_by"`
	ConfirmedBy string    `json:"confirmed_by,omitempty"`
	Reason      string    `json:"reason,omitempty"`
	UndoneBy    string    `json:"undone_by,omitempty"`
	UndoReason  string    `json:"undo_reason,omitempty"`
}

// A BulkTally counts the items of a [Bulk].
type BulkTally struct {
	Examined  int `json:"examined"`
	Unread    int `json:"unread"` // examined, but with a part that could not be read
	Matched   int `json:"matched"`
	Selected  int `json:"selected"` // matched, and not spared
	TakenDown int `json:"taken_down"`
	Skipped   int `json:"skipped"` // selected, but changed or taken down since
	Restored  int `json:"restored"`
	Kept      int `json:"kept"` // left as they were by the undoing
}

// A Fate is what a [Bulk] does, or has done, with one item.
type Fate string

// The fates.
const (
	FateSelected    Fate = "selected"
	FateSpared      Fate = "spared"  // by a person, or because the match is doubtful
	FateChanged     Fate = "changed" // the previewed revision was no longer the live one
	FateAlreadyDown Fate = "already_down"
	FateTakenDown   Fate = "taken_down"
	FateRestored    Fate = "restored"
	FateKept        Fate = "kept" // not restored, as somebody had acted on it since
)

type bulkRow struct {
	bulkDetails
	place     ID
	node      int64
	updatedAt time.Time
}

type bulkDetails struct {
	Bulk
	Likeness likeness `json:"likeness"`
}

const selectBulks = "SELECT details, place, node, updated_at FROM bulks "

func (b *bulkRow) columns() []any {
	return []any{jsonColumn{&b.bulkDetails}, &b.place, &b.node, (*instant)(&b.updatedAt)}
}

func loadBulk(ctx context.Context, s *statements, id ID) (bulkRow, error) {
	b, err := queryOne[bulkRow](ctx, s, selectBulks+"WHERE id = ?", id)
	if err != nil {
		return b, fmt.Errorf("bulk takedown %s: %w", id, err)
	}
	return b, nil
}

// saveBulk fails if another node has changed the row since it was read.
func (tx *transaction) saveBulk(b *bulkRow) error {
	b.Version++
	details, err := json.Marshal(b.bulkDetails)
	if err != nil {
		return err
	}
	return tx.execGuarded("UPDATE bulks SET version = ?, state = ?, place = ?, node = ?, updated_at = ?, details = ? WHERE id = ? AND version = ?",
		b.Version, b.State, b.place, b.node, micros(tx.now), string(details), b.ID, b.Version-1)
}

// PreviewBulk starts a search for the items to take down, which [Pipeline.Run]
// carries out. Nothing changes for readers before [Pipeline.ConfirmBulk].
func (p *Pipeline) PreviewBulk(ctx context.Context, s Selection, actor string) (Bulk, error) {
	if err := checkText("actor", actor, maxName); err != nil {
		return Bulk{}, err
	}
	sel, err := p.compileSelection(ctx, s)
	if err != nil {
		return Bulk{}, err
	}
	if sel.Word == "" && sel.Author == "" && sel.Picture == 0 {
		return Bulk{}, invalid("a bulk takedown needs a word, an author or a picture")
	}
	err = p.sweep(ctx, "SELECT id FROM bulks WHERE state = '"+string(BulkReady)+"' AND updated_at < ?", p.now().Add(-keepPreviews),
		func(tx *transaction, id ID) error { return ignoring(tx.dropPreview(id), ErrNotFound, ErrConflict) })
	if err != nil {
		return Bulk{}, err
	}
	b := Bulk{
		ID: p.newID(), Version: 1, State: BulkSearching, Selection: sel.Selection,
		ExactOnly: sel.Picture != 0 && len(sel.likeness.Hashes) == 0, CreatedAt: p.now().UTC(), CreatedBy: actor,
	}
	details, err := json.Marshal(bulkDetails{b, sel.likeness})
	if err != nil {
		return Bulk{}, err
	}
	return b, p.writer.write(ctx, func(tx *transaction) error {
		searches, err := queryOne[number](tx.ctx, tx.sql, "SELECT COUNT(*) FROM bulks WHERE state = ?", BulkSearching)
		if err != nil {
			return err
		}
		if searches >= maxBulkSearches {
			return fmt.Errorf("%w: %d previews are being made; wait for one, or discard one", ErrConflict, searches)
		}
		return tx.exec("INSERT INTO bulks (id, version, state, place, node, updated_at, details) VALUES (?, ?, ?, 0, ?, ?, ?)",
			b.ID, b.Version, b.State, byAPerson, micros(tx.now), string(details))
	})
}

// ignoring returns nil for an error that is one of the harmless ones.
func ignoring(err error, harmless ...error) error {
	if slices.ContainsFunc(harmless, func(target error) bool { return errors.Is(err, target) }) {
		return nil
	}
	return err
}

// Bulk returns a bulk takedown as it stands, or [ErrNotFound].
func (p *Pipeline) Bulk(ctx context.Context, id ID) (Bulk, error) {
	b, err := loadBulk(ctx, p.sql, id)
	return b.Bulk, err
}

// A BulkPage is part of the list of bulk takedowns.
type BulkPage struct {
	Takedowns []Bulk `json:"takedowns"`
	Next      ID     `json:"next,omitempty"` // for [Cursor.After]; zero at the end
}

// Bulks lists bulk takedowns and their previews, newest first.
func (p *Pipeline) Bulks(ctx context.Context, c Cursor) (BulkPage, error) {
	rows, err := queryAll[bulkRow](ctx, p.sql, selectBulks+"WHERE id < ? ORDER BY id DESC LIMIT ?", cmp.Or(c.After, math.MaxInt64), c.size()+1)
	rows, next := cut(rows, c.size(), func(b bulkRow) ID { return b.ID })
	page := BulkPage{Takedowns: make([]Bulk, len(rows)), Next: next}
	for i, b := range rows {
		page.Takedowns[i] = b.Bulk
	}
	return page, err
}

// A BulkItem is one line of a preview.
type BulkItem struct {
	Match
	Fate Fate `json:"fate"`
}

// A BulkItemPage is part of a preview.
type BulkItemPage struct {
	Items []BulkItem `json:"items"`
	Next  ID         `json:"next,omitempty"` // for [Cursor.After]; zero at the end
}

type bulkLine struct {
	sighting
	fate    Fate
	actedAt time.Time
}

func (l *bulkLine) columns() []any {
	return []any{&l.item, &l.revision, jsonColumn{&l.spot}, &l.fate, (*instant)(&l.actedAt)}
}

func loadBulkLines(ctx context.Context, s *statements, bulk, before ID, limit int) (lines []bulkLine, next ID, err error) {
	lines, err = queryAll[bulkLine](ctx, s, `SELECT item_id, revision, spot, fate, acted_at FROM bulk_items
		WHERE bulk_id = ? AND item_id < ? ORDER BY item_id DESC LIMIT ?`, bulk, cmp.Or(before, math.MaxInt64), limit+1)
	lines, next = cut(lines, limit, func(l bulkLine) ID { return l.item })
	return lines, next, err
}

// BulkItems lists what a bulk takedown has found, newest first.
func (p *Pipeline) BulkItems(ctx context.Context, id ID, c Cursor) (BulkItemPage, error) {
	if _, err := loadBulk(ctx, p.sql, id); err != nil {
		return BulkItemPage{}, err
	}
	lines, next, err := loadBulkLines(ctx, p.sql, id, c.After, c.size())
	if err != nil {
		return BulkItemPage{}, err
	}
	page := BulkItemPage{Items: make([]BulkItem, len(lines)), Next: next}
	for i, line := range lines {
		match, err := p.describeSighting(ctx, line.sighting)
		if err != nil {
			return BulkItemPage{}, err
		}
		page.Items[i] = BulkItem{match, line.fate}
	}
	return page, nil
}

// alterBulk runs a person's change on a bulk takedown that is in one of the given stages.
func (p *Pipeline) alterBulk(ctx context.Context, id ID, verb string, from []BulkState, apply func(*transaction, *bulkRow) error) (Bulk, error) {
	var b bulkRow
	err := p.writer.write(ctx, func(tx *transaction) (err error) {
		if b, err = tx.loadBulkFor(id, verb, from...); err != nil {
			return err
		}
		if err := apply(tx, &b); err != nil {
			return err
		}
		b.place, b.node = 0, byAPerson
		return tx.saveBulk(&b)
	})
	return b.Bulk, err
}

func (tx *transaction) loadBulkFor(id ID, verb string, from ...BulkState) (bulkRow, error) {
	b, err := loadBulk(tx.ctx, tx.sql, id)
	if err == nil && !slices.Contains(from, b.State) {
		err = fmt.Errorf("%w: bulk takedown %s is %s, so it cannot be %s", ErrConflict, id, strings.ReplaceAll(string(b.State), "_", " "), verb)
	}
	return b, err
}

// SelectInBulk takes items of a finished preview into the takedown, or spares them.
func (p *Pipeline) SelectInBulk(ctx context.Context, id ID, items []ID, selected bool) (Bulk, error) {
	if len(items) > maxPageSize {
		return Bulk{}, fmt.Errorf("%w: %d items; the limit is %d at a time", ErrTooLarge, len(items), maxPageSize)
	}
	from, to, change := FateSelected, FateSpared, -1
	if selected {
		from, to, change = to, from, 1
	}
	items = slices.Compact(slices.Sorted(slices.Values(items)))
	return p.alterBulk(ctx, id, "changed", []BulkState{BulkReady}, func(tx *transaction, b *bulkRow) error {
		var changing []ID
		for _, item := range items {
			fate, err := queryOne[blob](tx.ctx, tx.sql, "SELECT fate FROM bulk_items WHERE bulk_id = ? AND item_id = ?", id, item)
			if err != nil {
				return fmt.Errorf("item %s in this preview: %w", item, err)
			}
			if Fate(fate.bytes) == from {
				changing = append(changing, item)
			}
		}
		for _, item := range changing {
			if err := tx.setFate(id, item, to, time.Time{}); err != nil {
				return err
			}
			b.Counts.Selected += change
		}
		return nil
	})
}

func (tx *transaction) setFate(bulk, item ID, f Fate, actedAt time.Time) error {
	return tx.exec("UPDATE bulk_items SET fate = ?, acted_at = ? WHERE bulk_id = ? AND item_id = ?", f, micros(actedAt), bulk, item)
}

// ConfirmBulk has the selected items of a preview taken down, whatever dies
// meanwhile. It returns [ErrConflict] unless version is that of the preview as it
// stands. An item whose live revision is no longer the previewed one is skipped.
func (p *Pipeline) ConfirmBulk(ctx context.Context, id ID, version int64, d Decision) (Bulk, error) {
	if err := d.check(); err != nil {
		return Bulk{}, err
	}
	return p.alterBulk(ctx, id, "confirmed", []BulkState{BulkReady}, func(_ *transaction, b *bulkRow) error {
		if b.Version != version {
			return fmt.Errorf("%w: the preview has changed, and is at version %d, not %d; look at it again", ErrConflict, b.Version, version)
		}
		if b.Counts.Selected == 0 {
			return fmt.Errorf("%w: no item of the preview is selected", ErrConflict)
		}
		b.State, b.ConfirmedBy, b.Reason = BulkTakingDown, d.Actor, d.Reason
		return nil
	})
}

// UndoBulk stops a bulk takedown, and has the items restored that it took down
// and that nobody has acted on since.
func (p *Pipeline) UndoBulk(ctx context.Context, id ID, d Decision) (Bulk, error) {
	if err := d.check(); err != nil {
		return Bulk{}, err
	}
	return p.alterBulk(ctx, id, "undone", []BulkState{BulkTakingDown, BulkDone}, func(_ *transaction, b *bulkRow) error {
		b.State, b.UndoneBy, b.UndoReason = BulkUndoing, d.Actor, d.Reason
		return nil
	})
}

// DiscardBulk deletes a preview that has not been confirmed.
func (p *Pipeline) DiscardBulk(ctx context.Context, id ID) error {
	return p.writer.write(ctx, func(tx *transaction) error { return tx.dropPreview(id) })
}

func (tx *transaction) dropPreview(id ID) error {
	b, err := tx.loadBulkFor(id, "discarded", BulkSearching, BulkReady)
	if err != nil {
		return err
	}
	if err := tx.execGuarded("DELETE FROM bulks WHERE id = ? AND version = ?", id, b.Version); err != nil {
		return err
	}
	return tx.exec("DELETE FROM bulk_items WHERE bulk_id = ?", id)
}
