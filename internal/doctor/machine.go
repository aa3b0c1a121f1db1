package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// Folder writes a file and removes it, in the data folder or where that would be made.
func Folder(path string) Result {
	const fix = "run as the folder's owner, make room on its disk, or choose another with --data"
	path, err := filepath.Abs(path)
	if err != nil {
		return Failed(err, fix)
	}
	existing := path
	for isMissing(existing) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
	}
	if err := tryWriting(existing); err != nil {
		return Failed(fmt.Errorf("cannot write in %s: %w", existing, withoutPath(err)), fix)
	}
	if existing != path {
		return OK("%s does not exist yet, and can be made", path)
	}
	// What root has left behind is the usual reason why a service cannot start.
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		err = errors.Join(err, tryEntry(filepath.Join(path, entry.Name()), entry.IsDir()))
	}
	if err != nil {
		return Failed(err, "give the folder to the daemon's user: chown -R USER "+path)
	}
	return OK("%s can be written", path)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

func tryWriting(folder string) error {
	file, err := os.CreateTemp(folder, ".doctor-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.WriteString("doctor"); err != nil {
		return err
	}
	return file.Sync()
}

func tryEntry(path string, isFolder bool) error {
	mode := os.O_RDWR
	if isFolder {
		mode = os.O_RDONLY
	}
	file, err := os.OpenFile(path, mode, 0)
	if err == nil {
		return file.Close()
	}
	if errors.Is(err, fs.ErrPermission) && filepath.Base(path) != "lost+found" {
		return err
	}
	return nil
}

// Listen opens the port, and closes it at once.
func Listen(address string) Result {
	listener, err := net.Listen("tcp", address)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return Result{Warning, address + " is in use", "unless that is the daemon itself, choose another address with --listen"}
	case err != nil:
		return Failed(err, "give --listen an address of this machine and a port above 1023, such as 127.0.0.1:8080")
	}
	listener.Close()
	return OK("%s is free", address)
}
