package pipeline

// Evidence frames are small, so they are rows: they are stored in the same
// commit as their findings, and deleted in the same commit as their item.

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/moderation/moderation/audit"
)

const maxEvidenceBytes = 16 << 20 // of one audit

// nameEvidence returns the findings as they are stored, and their frames by ID.
func nameEvidence(found []audit.Finding) (findings []audit.Finding, frames map[string][]byte) {
	findings, frames = append([]audit.Finding{}, found...), map[string][]byte{}
	size := 0
	for i, f := range findings {
		if f.Evidence == nil {
			continue
		}
		digest := sha256.Sum256(f.Evidence.JPEG)
		id := hex.EncodeToString(digest[:16])
		if frames[id] == nil && size+len(f.Evidence.JPEG) <= maxEvidenceBytes {
			frames[id], size = f.Evidence.JPEG, size+len(f.Evidence.JPEG)
		}
		findings[i].Evidence = nil
		if frames[id] != nil {
			findings[i].Evidence = &audit.Evidence{At: f.Evidence.At, ID: id}
		}
	}
	return findings, frames
}

func (tx *transaction) saveEvidence(item ID, frames map[string][]byte) error {
	for id, jpeg := range frames {
		if err := tx.exec("REPLACE INTO evidence (item_id, id, jpeg) VALUES (?, ?, ?)", item, id, jpeg); err != nil {
			return err
		}
	}
	return nil
}

type heldFile struct{ *bytes.Reader }

func (heldFile) Close() error { return nil }

// OpenEvidence opens the frame that [audit.Evidence.ID] names in a finding of
// any revision of an item. It is for reviewers, never for readers.
func (p *Pipeline) OpenEvidence(ctx context.Context, item ID, id string) (File, error) {
	jpeg, err := queryOne[blob](ctx, p.sql, "SELECT jpeg FROM evidence WHERE item_id = ? AND id = ?", item, id)
	if err != nil {
		return File{}, fmt.Errorf("evidence of item %s: %w", item, err)
	}
	return File{heldFile{bytes.NewReader(jpeg.bytes)}, "image/jpeg", id}, nil
}
