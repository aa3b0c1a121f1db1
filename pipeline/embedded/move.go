package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/schema"
)

// Move copies a folder that no node has open to an empty MySQL database and an
// object store without a site, and reads all of it back to compare. It takes
// the tables of every package that the program links, and fails at any other.
//
// No node starts on the database before the move is complete, and one that was
// cut short can be repeated, even if the folder has been used since. Afterwards
// the folder keeps its data, but opens only with another database and store, and
// repeating the move copies nothing.
func Move(ctx context.Context, folder string, to *sql.DB, store pipeline.Objects) (Summary, error) {
	s, err := move(ctx, folder, to, store)
	if err != nil {
		return s, fmt.Errorf("moving %s: %w", folder, err)
	}
	return s, nil
}

func move(ctx context.Context, folder string, to *sql.DB, store pipeline.Objects) (s Summary, err error) {
	if !exists(filepath.Join(folder, databaseFile)) {
		return s, errors.New("it is not a data folder with a database of its own")
	}
	lock, err := lockFolder(folder)
	if errors.Is(err, ErrInUse) {
		err = fmt.Errorf("%w; stop the daemon first", err)
	}
	if err != nil {
		return s, err
	}
	defer lock.Close()
	var target string
	if err := to.QueryRowContext(ctx, "SELECT CONCAT(@@hostname, ':', @@port, '/', DATABASE())").Scan(&target); err != nil {
		return s, err
	}
	if earlier, _ := os.ReadFile(filepath.Join(folder, movedFile)); string(earlier) == target {
		if _, err := to.ExecContext(ctx, "DO (SELECT id FROM site)"); err == nil { // it has not been emptied since
			return s, finishMove(ctx, to)
		}
	}
	from, err := openDatabase(ctx, folder)
	if err != nil {
		return s, err
	}
	defer from.Close()
	name, err := nodeName(folder)
	if err != nil {
		return s, err
	}

	// A node that was given a bucket, but no database, has only its rows to move.
	hasObjects := pipeline.CheckSite(ctx, from, objectsIn(folder).stat) == nil
	err = schema.Reserve(ctx, to, name, func(again bool) error { return checkStore(ctx, from, store, hasObjects, again) })
	if err != nil {
		return s, err
	}
	if err := schema.Mirror(ctx, from, to); err != nil {
		return s, err
	}
	s.TakenAt = time.Now()
	if hasObjects {
		if s.Objects, s.Lost, err = moveObjects(ctx, objectsIn(folder), from, to, store); err != nil {
			return s, err
		}
	}
	if s.Rows, err = schema.Copy(ctx, from, to); err != nil {
		return s, err
	}
	// In this order, so that nodes can never open both.
	if err := mark(folder, movedFile, target); err != nil {
		return s, err
	}
	return s, finishMove(context.WithoutCancel(ctx), to)
}

func finishMove(ctx context.Context, to *sql.DB) error {
	if _, err := to.ExecContext(ctx, "DROP TABLE IF EXISTS moved_objects"); err != nil {
		return err
	}
	return schema.Release(ctx, to)
}

// checkStore accepts a store without a site, or this site's if it is expected there.
func checkStore(ctx context.Context, from *sql.DB, store pipeline.Objects, hasObjects, again bool) error {
	stat := func(key string) error {
		object, err := store.Open(ctx, key)
		if err != nil {
			return err
		}
		return object.Close()
	}
	if !hasObjects {
		return pipeline.CheckSite(ctx, from, stat)
	}
	err := pipeline.CheckSite(ctx, nil, stat)
	if again && errors.Is(err, pipeline.ErrOtherSite) {
		err = pipeline.CheckSite(ctx, from, stat)
	}
	if errors.Is(err, pipeline.ErrOtherSite) {
		return errors.New("the bucket is in use: it has a site's objects; give an empty bucket or prefix")
	}
	return err
}
