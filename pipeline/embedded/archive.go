package embedded

// A backup is a tar file of a data folder, in one zstd frame. The frame's
// checksum covers every name and byte, and a file that is cut short lacks it.

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

// ErrDamaged means that a file is not all of a backup.
var ErrDamaged = errors.New("it is damaged, cut short or no backup")

// maxWindow bounds the memory that a damaged header can ask for.
const maxWindow = 64 << 20

// An archiveWriter is a [pipeline.ObjectSink].
type archiveWriter struct {
	mu      sync.Mutex
	zstd    *zstd.Encoder
	tar     *tar.Writer
	takenAt time.Time
	objects int64
}

func newArchiveWriter(out io.Writer, takenAt time.Time) (*archiveWriter, error) {
	// The daemon needs the other cores.
	encoder, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(true))
	return &archiveWriter{zstd: encoder, tar: tar.NewWriter(encoder), takenAt: takenAt}, err
}

func (w *archiveWriter) Put(ctx context.Context, key string, content io.ReadSeeker, _ string) error {
	return w.add(ctx, tar.Header{Name: path.Join(objectsFolder, key)}, content)
}

// Copy adds a hard link, as the folder has.
func (w *archiveWriter) Copy(ctx context.Context, from, to, _ string) error {
	link := tar.Header{Typeflag: tar.TypeLink, Name: path.Join(objectsFolder, to), Linkname: path.Join(objectsFolder, from)}
	return w.add(ctx, link, strings.NewReader(""))
}

func (w *archiveWriter) addFile(ctx context.Context, name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return w.add(ctx, tar.Header{Name: name}, file)
}

func (w *archiveWriter) add(ctx context.Context, header tar.Header, content io.ReadSeeker) (err error) {
	if header.Size, err = content.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	header.Mode, header.ModTime = 0o600, w.takenAt
	w.mu.Lock()
	defer w.mu.Unlock()
	if isObject(header.Name) {
		w.objects++
	}
	if err := w.tar.WriteHeader(&header); err != nil {
		return err
	}
	_, err = io.Copy(w.tar, interruptible{ctx, content})
	return err
}

func (w *archiveWriter) close() error { return errors.Join(w.tar.Close(), w.zstd.Close()) }

func isObject(name string) bool {
	return strings.HasPrefix(name, objectsFolder+"/") && fs.ValidPath(name)
}

// readArchive visits each entry. Only its nil error says that they were sound.
func readArchive(ctx context.Context, file string, visit func(*tar.Header, io.Reader) error) (s Summary, err error) {
	in, err := os.Open(file)
	if err != nil {
		return s, err
	}
	defer in.Close()
	decoder, err := zstd.NewReader(in, zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return s, err
	}
	defer decoder.Close()
	stream := interruptible{ctx, damageReader{decoder}}
	entries, hasDatabase := tar.NewReader(stream), false
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return s, damaged(err)
		}
		switch regular := header.Typeflag == tar.TypeReg; {
		case regular && header.Name == databaseFile:
			hasDatabase, s.TakenAt = true, header.ModTime
		case regular && header.Name == nodeFile:
		case isObject(header.Name) && (regular || header.Typeflag == tar.TypeLink && isObject(header.Linkname)):
			s.Objects++
		default:
			return s, fmt.Errorf("%w: it holds %.100q", ErrDamaged, header.Name)
		}
		if err := visit(header, entries); err != nil {
			return s, err
		}
	}
	if _, err := io.Copy(io.Discard, stream); err != nil { // the checksum comes last
		return s, err
	}
	if !hasDatabase {
		return s, fmt.Errorf("%w: it holds no database", ErrDamaged)
	}
	return s, nil
}

func damaged(err error) error {
	if errors.Is(err, ErrDamaged) || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%w (%w)", ErrDamaged, err)
}

// A damageReader tells faults of the backup from those of the disk that it is written to.
type damageReader struct{ io.Reader }

func (r damageReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
