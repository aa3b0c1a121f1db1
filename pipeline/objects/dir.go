// Package objects keeps a pipeline's media and pages.
package objects

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Dir keeps each object as a file. One process uses it at a time.
type Dir struct {
	root string
}

// OpenDir creates the folder if need be, and clears away half-written files.
func OpenDir(root string) (*Dir, error) {
	d := &Dir{root: filepath.Clean(root)}
	if err := os.RemoveAll(d.staging()); err != nil {
		return nil, err
	}
	return d, makeFolder(d.staging())
}

func (d *Dir) staging() string { return filepath.Join(d.root, "staging") }

func (d *Dir) path(key string) (string, error) {
	local, err := filepath.Localize(key)
	if err != nil {
		return "", &fs.PathError{Op: "locate", Path: key, Err: err}
	}
	return filepath.Join(d.root, local), nil
}

// Put stores content atomically, and returns once it would survive a power cut.
func (d *Dir) Put(_ context.Context, key string, content io.ReadSeeker, _ string) error {
	path, err := d.path(key)
	if err != nil {
		return err
	}
	staged := filepath.Join(d.staging(), rand.Text())
	if err = writeFile(staged, content); err == nil {
		err = move(staged, path)
	}
	if err != nil {
		os.Remove(staged)
	}
	return err
}

// Copy makes a hard link, which takes no space, where the file system has them.
func (d *Dir) Copy(ctx context.Context, from, to, contentType string) error {
	source, err := d.open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	path, err := d.path(to)
	if err != nil {
		return err
	}
	staged := filepath.Join(d.staging(), rand.Text())
	if os.Link(source.Name(), staged) != nil {
		return d.Put(ctx, to, source, contentType)
	}
	defer os.Remove(staged) // renaming a link onto its twin leaves both
	return move(staged, path)
}

func (d *Dir) open(key string) (*os.File, error) {
	path, err := d.path(key)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// Open returns the object as an [*os.File].
func (d *Dir) Open(_ context.Context, key string) (io.ReadSeekCloser, error) {
	file, err := d.open(key)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Delete removes an object for good, if it is there.
func (d *Dir) Delete(_ context.Context, key string) error {
	path, err := d.path(key)
	if err != nil {
		return err
	}
	if err = os.Remove(path); err == nil {
		err = syncFolder(filepath.Dir(path))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func writeFile(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func move(from, to string) error {
	if err := makeFolder(filepath.Dir(to)); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(to))
}

// makeFolder is os.MkdirAll, made durable.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot flush a folder
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
