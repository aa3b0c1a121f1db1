package embedded

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/moderation/moderation/pipeline/internal/sqlitefile"
	"github.com/moderation/moderation/pipeline/schema"
)

const flushers = 32 // files that are flushed together share the disk's commits

// Verify reads all of a backup, and returns [ErrDamaged] unless it is as it was written.
func Verify(ctx context.Context, file string) (Summary, error) {
	s, err := readArchive(ctx, file, func(*tar.Header, io.Reader) error { return nil })
	if err != nil {
		return s, fmt.Errorf("reading %s: %w", file, err)
	}
	return s, nil
}

// Restore fills a new or empty folder from a backup. If it fails, it leaves no
// data there; if it is killed, no node opens the folder until it has been repeated.
func Restore(ctx context.Context, file, folder string) (Summary, error) {
	s, err := restore(ctx, file, folder)
	if err != nil {
		return s, fmt.Errorf("restoring %s into %s: %w", file, folder, err)
	}
	return s, nil
}

func restore(ctx context.Context, file, folder string) (s Summary, err error) {
	if _, err := os.Stat(file); err != nil {
		return s, err
	}
	if err := checkVacant(folder); err != nil { // before a lock is left in somebody's folder
		return s, err
	}
	lock, err := lockFolder(folder)
	if err != nil {
		return s, err
	}
	defer lock.Close()
	if err := checkVacant(folder); err != nil {
		return s, err
	}
	if err := errors.Join(mark(folder, restoringFile, ""), removeData(folder)); err != nil {
		return s, err
	}
	if s, err = unpack(ctx, file, folder); err != nil {
		if failure := removeData(folder); failure != nil {
			return s, errors.Join(err, failure)
		}
	}
	return s, errors.Join(err, os.Remove(filepath.Join(folder, restoringFile)), flush(folder))
}

func checkVacant(folder string) error {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) || err == nil && exists(filepath.Join(folder, restoringFile)) {
		return nil
	}
	for _, entry := range entries {
		if !slices.Contains([]string{lockFile, backupLock, "lost+found"}, entry.Name()) {
			return fmt.Errorf("the folder is not empty: it has %s; move it aside, or give another", entry.Name())
		}
	}
	return err
}

func removeData(folder string) (err error) {
	for _, name := range []string{databaseFile, databaseFile + "-wal", databaseFile + "-shm", objectsFolder, nodeFile} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(folder, name)))
	}
	return err
}

func unpack(ctx context.Context, file, folder string) (s Summary, err error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return s, err
	}
	defer root.Close()
	s, err = readArchive(ctx, file, func(header *tar.Header, content io.Reader) error { return extract(root, header, content) })
	if err != nil {
		return s, err
	}
	db, err := sqlitefile.Open(filepath.Join(folder, databaseFile), 1)
	if err != nil {
		return s, err
	}
	if err := errors.Join(schema.Check(ctx, db), db.Close()); err != nil {
		return s, err
	}
	var flushing errgroup.Group
	flushing.SetLimit(flushers)
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if name == "lost+found" {
			return fs.SkipDir
		}
		flushing.Go(func() error { return flush(filepath.Join(folder, name)) })
		return err
	})
	return s, errors.Join(err, flushing.Wait())
}

func extract(root *os.Root, header *tar.Header, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(header.Name), 0o700); err != nil {
		return err
	}
	if header.Typeflag == tar.TypeLink {
		if root.Link(header.Linkname, header.Name) == nil {
			return nil
		}
		original, err := root.Open(header.Linkname) // on a disk without links
		if err != nil {
			return damaged(err)
		}
		defer original.Close()
		content = original
	}
	file, err := root.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return damaged(err)
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
