package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/moderation/moderation/pipeline/internal/sqlitefile"
	"github.com/moderation/moderation/pipeline/schema"
)

// What a folder holds.
const (
	databaseFile  = "auditd.db"
	objectsFolder = "objects"
	nodeFile      = "node"
	lockFile      = "lock"        // held by whoever changes the folder
	backupLock    = "backup.lock" // shared by the backups that are under way
	restoringFile = "restoring"   // there until a restore is complete
	movedFile     = "moved"       // names the MySQL database that has taken over
)

var (
	// ErrInUse means that another process has the folder open.
	ErrInUse = errors.New("in use by another process")

	// ErrMoved means that the folder's own database and objects are out of date, because of [Move].
	ErrMoved = errors.New("its data has been moved to MySQL and S3")
)

// lockFolder creates the folder if need be.
func lockFolder(folder string) (*flock.Flock, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, lockFile))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return nil, cmp.Or(err, ErrInUse)
	}
	// Made now, so that it is not left to a backup that runs as another user.
	if path := filepath.Join(folder, backupLock); !exists(path) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, errors.Join(err, lock.Close())
		}
	}
	return lock, nil
}

// checkSettled refuses a folder whose database is not, or no longer, the whole truth.
func checkSettled(folder string) error {
	if exists(filepath.Join(folder, restoringFile)) {
		return errors.New("a restore into it did not finish; repeat that")
	}
	if path := filepath.Join(folder, movedFile); exists(path) {
		return fmt.Errorf("%w; give both, or delete %s to go back to the data as it was before", ErrMoved, path)
	}
	return nil
}

// openDatabase opens the database of a folder that has one.
func openDatabase(ctx context.Context, folder string) (*sql.DB, error) {
	if err := checkSettled(folder); err != nil {
		return nil, err
	}
	path := filepath.Join(folder, databaseFile)
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("it is not a data folder with a database of its own: %w", err)
	}
	db, err := sqlitefile.Open(path, connections)
	if err != nil {
		return nil, err
	}
	if err := schema.Check(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// nodeName is kept in the folder because a container's host name does not last.
func nodeName(folder string) (string, error) {
	path := filepath.Join(folder, nodeFile)
	if name, _ := os.ReadFile(path); len(name) > 0 {
		return string(name), nil
	}
	name := rand.Text()
	return name, os.WriteFile(path, []byte(name), 0o600)
}

// objectsIn reads a folder's objects. Unlike objects.OpenDir, it disturbs no node that runs there.
type objectsIn string

func (folder objectsIn) path(key string) string {
	return filepath.Join(string(folder), objectsFolder, filepath.FromSlash(key))
}

func (folder objectsIn) Open(_ context.Context, key string) (io.ReadSeekCloser, error) {
	return os.Open(folder.path(key))
}

func (folder objectsIn) stat(key string) error {
	_, err := os.Stat(folder.path(key))
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// mark writes a file that survives a power cut.
func mark(folder, name, text string) error {
	if err := maybe.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
		return err
	}
	return flush(folder)
}

// flush makes a file, or the names in a folder, survive a power cut.
func flush(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil { // a folder
		if runtime.GOOS == "windows" {
			return nil // it cannot flush one
		}
		if file, err = os.Open(path); err != nil {
			return err
		}
	}
	return errors.Join(file.Sync(), file.Close())
}
