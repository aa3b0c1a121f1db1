package pipeline

// Uploads with the same bytes share one stored file, which counts them. SQL
// cannot fence a late delete in a bucket, so a file whose count has reached zero
// is never used again: the same bytes, uploaded later, get a new row and a new
// key. Likewise an upload counts the revisions that name it.

import (
	"context"
	"errors"
	"fmt"
)

// A storedFile is a row of the table files.
type storedFile struct {
	id     ID
	digest string
}

func (f *storedFile) columns() []any { return []any{&f.id, &f.digest} }

func (f storedFile) key() string {
	return mediaPrefix + f.digest[:2] + "/" + f.digest + "-" + f.id.String()
}

// mediaKey is where an upload's bytes are.
func (p *Pipeline) mediaKey(ctx context.Context, id ID) (string, error) {
	file, err := queryOne[storedFile](ctx, p.sql, "SELECT file_id, digest FROM media WHERE id = ?", id)
	if err != nil {
		return "", fmt.Errorf("media %s: %w", id, err)
	}
	return file.key(), nil
}

// addUpload records m before its bytes are stored, so that no crash leaves a
// file that SQL does not know of.
func (tx *transaction) addUpload(m Media) (storedFile, error) {
	file, err := queryOne[storedFile](tx.ctx, tx.sql, "SELECT id, digest FROM files WHERE digest = ? AND uses + 0 > 0 LIMIT 1", m.SHA256)
	switch {
	case errors.Is(err, ErrNotFound):
		file = storedFile{m.ID, m.SHA256}
		err = tx.exec("INSERT INTO files (id, digest, uses) VALUES (?, ?, 1)", file.id, file.digest)
	case err == nil:
		err = tx.execGuarded("UPDATE files SET uses = uses + 1 WHERE id = ? AND uses > 0", file.id)
	}
	if err != nil {
		return file, err
	}
	return file, tx.exec("INSERT INTO media (id, file_id, digest, type, size, created_at) VALUES (?, ?, ?, ?, ?, ?)",
		m.ID, file.id, m.SHA256, m.Type, m.Size, micros(tx.now))
}

// useUpload keeps an upload for the row's latest revision.
func (tx *transaction) useUpload(row *itemRow, id ID) error {
	err := tx.execGuarded("UPDATE media SET uses = uses + 1 WHERE id = ?", id)
	if errors.Is(err, errStale) {
		return errNoUpload(id)
	}
	if err != nil {
		return err
	}
	return tx.exec("INSERT INTO revision_media (media_id, item_id, revision) VALUES (?, ?, ?)", id, row.id, row.revision)
}

// dropUpload deletes an upload, unless a revision names it.
func (tx *transaction) dropUpload(id ID) error {
	file, err := queryOne[number](tx.ctx, tx.sql, "SELECT file_id FROM media WHERE id = ?", id)
	if err == nil {
		err = tx.execGuarded("DELETE FROM media WHERE id = ? AND uses = 0", id)
	}
	if errors.Is(err, ErrNotFound) || errors.Is(err, errStale) {
		return nil
	}
	if err != nil {
		return err
	}
	return tx.exec("UPDATE files SET uses = uses - 1 WHERE id = ?", file)
}

// removeFiles deletes the stored files that no upload has.
func (p *Pipeline) removeFiles(ctx context.Context) error {
	for {
		unused, err := queryAll[storedFile](ctx, p.sql, "SELECT id, digest FROM files WHERE uses = 0 LIMIT ?", choreSize)
		if err != nil {
			return err
		}
		for _, file := range unused {
			if err := p.config.Objects.Delete(ctx, file.key()); err != nil {
				return err
			}
		}
		err = writeEach(ctx, p, unused, func(tx *transaction, file storedFile) error {
			return tx.exec("DELETE FROM files WHERE id = ?", file.id)
		})
		if err != nil || len(unused) < choreSize {
			return err
		}
	}
}
