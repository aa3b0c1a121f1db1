package embedded

// A folder may be used between two attempts at a move, and a page that was taken
// down meanwhile must not stay in the bucket. So each key is noted in the new
// database before it is written, and what the last attempt did not want is deleted.

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/moderation/moderation/internal/sqlrows"
	"github.com/moderation/moderation/pipeline"
)

// An objectMover is a [pipeline.ObjectSink] that reads back what it writes.
type objectMover struct {
	folder  objectsIn
	store   pipeline.Objects
	notes   *sql.DB
	attempt string
	objects atomic.Int64
}

func moveObjects(ctx context.Context, folder objectsIn, from, to *sql.DB, store pipeline.Objects) (objects int64, lost []string, err error) {
	_, err = to.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS moved_objects (name VARBINARY(255) PRIMARY KEY, attempt VARBINARY(32) NOT NULL) ENGINE = InnoDB")
	if err != nil {
		return 0, nil, err
	}
	m := objectMover{folder: folder, store: store, notes: to, attempt: rand.Text()}
	if lost, err = (pipeline.Snapshot{DB: from, Live: from, Source: folder}).CopyObjects(ctx, &m); err != nil {
		return 0, nil, err
	}
	return m.objects.Load(), lost, m.deleteUnwanted(ctx)
}

func (m *objectMover) Put(ctx context.Context, key string, content io.ReadSeeker, contentType string) error {
	return m.write(ctx, key, key, func() error { return m.store.Put(ctx, key, content, contentType) })
}

func (m *objectMover) Copy(ctx context.Context, from, to, contentType string) error {
	return m.write(ctx, from, to, func() error { return m.store.Copy(ctx, from, to, contentType) })
}

// write has send give key the bytes of the folder's object original, unless an earlier attempt has.
func (m *objectMover) write(ctx context.Context, original, key string, send func() error) error {
	m.objects.Add(1)
	want, err := digest(ctx, m.folder, original)
	if err != nil {
		return err
	}
	compare := func() error {
		got, err := digest(ctx, m.store, key)
		if err == nil && !bytes.Equal(got, want) {
			err = fmt.Errorf("the bucket gives back other bytes for %s than it was sent", key)
		}
		return err
	}
	result, err := m.notes.ExecContext(ctx, "REPLACE INTO moved_objects VALUES (?, ?)", key, m.attempt)
	if err != nil {
		return err
	}
	if rows, _ := result.RowsAffected(); rows > 1 && compare() == nil { // a replaced row counts twice
		return nil
	}
	if err := send(); err != nil {
		return err
	}
	return compare()
}

func digest(ctx context.Context, source pipeline.Source, key string) ([]byte, error) {
	content, err := source.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, content)
	return sum.Sum(nil), errors.Join(err, content.Close())
}

func (m *objectMover) deleteUnwanted(ctx context.Context) error {
	keys, err := sqlrows.Strings(ctx, m.notes, "SELECT name FROM moved_objects WHERE attempt <> ?", m.attempt)
	for _, key := range keys {
		if err == nil {
			err = m.store.Delete(ctx, key)
		}
	}
	return err
}
