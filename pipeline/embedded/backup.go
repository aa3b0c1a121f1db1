package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/objects"
)

const lockPoll = 100 * time.Millisecond

// A Summary tells what was backed up, restored or moved.
type Summary struct {
	TakenAt time.Time // the moment whose data it is
	Objects int64
	Rows    int64    // of a move
	Lost    []string // the keys of files that items name, and that the folder did not have
}

// Backup writes a folder, as it is at one moment, to a new file that only its
// owner can read. A node may be running there, in any process. The file appears
// once it is complete; until then a copy of the database lies beside it.
func Backup(ctx context.Context, folder, file string) (Summary, error) {
	s, err := backup(ctx, folder, file)
	if err != nil {
		return s, fmt.Errorf("backing up %s: %w", folder, err)
	}
	return s, nil
}

func backup(ctx context.Context, folder, file string) (s Summary, err error) {
	if exists(file) {
		return s, fmt.Errorf("%s: %w; give another name", file, fs.ErrExist)
	}
	live, err := openDatabase(ctx, folder)
	if err != nil {
		return s, err
	}
	defer live.Close()
	if err := pipeline.CheckSite(ctx, live, objectsIn(folder).stat); err != nil {
		return s, fmt.Errorf("its media and pages are not in it: %w", err)
	}
	work, err := os.MkdirTemp(filepath.Dir(file), filepath.Base(file)+".unfinished-")
	if err != nil {
		return s, err
	}
	defer os.RemoveAll(work)
	out, err := os.OpenFile(filepath.Join(work, "backup"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return s, err
	}
	s, err = writeBackup(ctx, out, folder, live, work)
	if err := errors.Join(err, out.Sync(), out.Close()); err != nil {
		return s, err
	}
	// Renaming alone would replace a file that has appeared since, and not every disk has links.
	claim, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return s, err
	}
	return s, errors.Join(claim.Close(), os.Rename(out.Name(), file), flush(filepath.Dir(file)))
}

func writeBackup(ctx context.Context, out io.Writer, folder string, live *sql.DB, work string) (s Summary, err error) {
	spare := flock.New(filepath.Join(folder, backupLock))
	if _, err := spare.TryRLockContext(ctx, lockPoll); err != nil {
		return s, err
	}
	defer spare.Close()

	s.TakenAt = time.Now().Truncate(time.Second)
	database, err := filepath.Abs(filepath.Join(work, databaseFile)) // so that SQLite takes no name for a URI
	if err != nil {
		return s, err
	}
	// One read transaction, which holds up no writer and leaves out what was deleted.
	if _, err := live.ExecContext(ctx, "VACUUM INTO ?", database); err != nil {
		return s, fmt.Errorf("copying the database to %s, which needs room for it: %w", filepath.Dir(work), err)
	}
	archive, err := newArchiveWriter(out, s.TakenAt)
	if err != nil {
		return s, err
	}
	copied, err := openDatabase(ctx, work)
	if err != nil {
		return s, err
	}
	s.Lost, err = pipeline.Snapshot{DB: copied, Live: live, Source: objectsIn(folder)}.CopyObjects(ctx, archive)
	if err := errors.Join(err, copied.Close()); err != nil { // closing folds the log into the file
		return s, err
	}
	if exists(database + "-wal") {
		return s, errors.New("the copy of the database could not be completed; is the disk full?")
	}
	if path := filepath.Join(folder, nodeFile); exists(path) {
		err = archive.addFile(ctx, nodeFile, path)
	}
	s.Objects = archive.objects
	return s, errors.Join(err, archive.addFile(ctx, databaseFile, database), archive.close())
}

// A sparingDir keeps the bytes of deleted uploads until no backup is under way,
// as one may have begun when they were still in use. Pages go at once.
type sparingDir struct {
	*objects.Dir
	folder string
}

func (d sparingDir) Delete(ctx context.Context, key string) error {
	if !strings.HasPrefix(key, "public/") {
		lock := flock.New(filepath.Join(d.folder, backupLock))
		if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
			return err
		}
		defer lock.Close()
	}
	return d.Dir.Delete(ctx, key)
}
