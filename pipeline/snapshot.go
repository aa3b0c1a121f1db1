package pipeline

// The objects that belong to a copy of the database are those that it names,
// as they were when it was made. An upload's bytes never change, so it is enough
// that none is deleted meanwhile. A page can change at any time, and a takedown
// must not wait for a backup. But no page changes without a new version of its
// item's row, or a job that the copy has too. So a page whose row is still as in
// the copy is taken, and for any other the copy gets a job that makes it again.

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const snapshotWorkers = 16

// An ObjectSink is the half of [Objects] that writes. It is called concurrently.
type ObjectSink interface {
	Put(ctx context.Context, key string, content io.ReadSeeker, contentType string) error
	Copy(ctx context.Context, from, to, contentType string) error
}

// A Snapshot is a database as it was at one moment.
type Snapshot struct {
	DB   *sql.DB // no pipeline runs on it
	Live *sql.DB // what it was copied from, or DB again

	// Source has Live's objects. No upload may have been deleted from it since that moment.
	Source Source
}

// CopyObjects writes all the objects that s.DB needs to sink, and adds jobs to
// s.DB for the pages that have changed. It returns the keys of the files that
// items name and that the source has lost.
func (s Snapshot) CopyObjects(ctx context.Context, sink ObjectSink) (lost []string, err error) {
	c := objectCopier{sql: &statements{on: s.DB}, live: &statements{on: s.Live}, source: s.Source, sink: sink}
	defer c.sql.close()
	defer c.live.close()
	site, err := queryOne[siteRow](ctx, c.sql, "SELECT name, store FROM site")
	if err != nil {
		return nil, err
	}
	for _, key := range []string{storePrefix + site.store, siteKey} {
		if err := c.put(ctx, key, "text/plain"); err != nil {
			return nil, err
		}
	}
	err = visitAll(ctx, s.DB, "SELECT file_id, MIN(digest), MIN(type), MAX(uses) > 0 FROM media GROUP BY file_id", c.copyUpload)
	if err == nil {
		err = visitAll(ctx, s.DB, "SELECT "+itemColumns+" FROM items WHERE page_revision > 0", c.copyPage)
	}
	slices.Sort(c.lost)
	return c.lost, err
}

type objectCopier struct {
	sql, live *statements
	source    Source
	sink      ObjectSink

	mu   sync.Mutex
	lost []string
}

func (c *objectCopier) put(ctx context.Context, key, contentType string) error {
	content, err := c.source.Open(ctx, key)
	if err != nil {
		return err
	}
	defer content.Close()
	return c.sink.Put(ctx, key, content, contentType)
}

type uploadedFile struct {
	storedFile
	contentType string
	named       bool // by some revision
}

func (f *uploadedFile) columns() []any {
	return append(f.storedFile.columns(), &f.contentType, &f.named)
}

func (c *objectCopier) copyUpload(ctx context.Context, file uploadedFile) error {
	err := c.put(ctx, file.key(), file.contentType)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if file.named { // or else it is still on its way in, and nobody has been told its ID
		c.mu.Lock()
		defer c.mu.Unlock()
		c.lost = append(c.lost, file.key())
	}
	return nil
}

func (c *objectCopier) copyPage(ctx context.Context, row itemRow) error {
	key := publicPrefix + pageName(row.id)
	page, err := c.source.Open(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return c.remakePage(ctx, row)
	}
	if err != nil {
		return err
	}
	defer page.Close()
	current, err := loadItem(ctx, c.live, row.id) // only now that the page is open
	if err != nil {
		return err
	}
	if current.version != row.version {
		return c.remakePage(ctx, row)
	}
	shown, err := queryOne[mediaList](ctx, c.sql, "SELECT media FROM revisions WHERE item_id = ? AND revision = ?", row.id, row.pageRevision)
	if err != nil {
		return err
	}
	for _, m := range shown {
		file, err := queryOne[storedFile](ctx, c.sql, "SELECT file_id, digest FROM media WHERE id = ?", m.ID)
		if err == nil && !slices.Contains(c.lost, file.key()) {
			err = c.sink.Copy(ctx, file.key(), publicPrefix+m.publicName(row.id), m.Type)
		}
		if err != nil {
			return err
		}
	}
	return c.sink.Put(ctx, key, page, pageType)
}

// remakePage gives the job its item's ID: there is no node to make one, and no other job has it.
func (c *objectCopier) remakePage(ctx context.Context, row itemRow) error {
	_, err := c.sql.exec(ctx, `REPLACE INTO jobs (id, version, kind, lane, item_id, revision, due_at, attempts, crashes)
		VALUES (?, 0, ?, ?, ?, ?, ?, 0, 0)`, row.id, jobReconcile, LanePages, row.id, row.revision, micros(time.Now()))
	return err
}

// visitAll hands a query's rows to several goroutines, as they come.
func visitAll[T any, P record[T]](ctx context.Context, db *sql.DB, query string, visit func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(snapshotWorkers)
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		var row T
		if err = rows.Scan(P(&row).columns()...); err == nil {
			group.Go(func() error { return visit(ctx, row) })
		}
	}
	return cmp.Or(group.Wait(), err, rows.Err())
}
