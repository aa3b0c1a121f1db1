package embedded_test

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/klauspost/compress/zstd"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/internal/sqlitefile"
	"github.com/moderation/moderation/pipeline/objects"
)

func (s *site) backup() string {
	file := filepath.Join(s.t.TempDir(), "备份 #1?.tar.zst")
	if summary := must(embedded.Backup(s.t.Context(), s.folder, file)); len(summary.Lost) > 0 {
		s.t.Errorf("lost %v", summary.Lost)
	}
	return file
}

func restored(t *testing.T, file string) *site {
	folder := filepath.Join(t.TempDir(), "restored")
	must(embedded.Restore(t.Context(), file, folder))
	return start(t, folder, pipeline.Config{})
}

func (s *site) checkNothingElseIsPublic() {
	s.t.Helper()
	if want, got := s.checkWhole(), filesUnder(filepath.Join(s.folder, "objects", "public")); len(got) != len(want) {
		s.t.Errorf("public are %v, want %v", got, want)
	}
}

func TestBackupUnderLoad(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir(), pipeline.Config{})
	var stop atomic.Bool
	var rounds atomic.Int64
	var load sync.WaitGroup
	for range 8 {
		load.Go(func() {
			for ctx := t.Context(); !stop.Load(); {
				n := rounds.Add(1)
				switch id := s.publish(fmt.Sprint("first ", n, ".")).ID; n % 4 {
				case 0:
					must(s.Edit(ctx, id, pipeline.Edit{Body: fmt.Sprint("second ", n, "."), Media: s.upload()}))
				case 1:
					must(s.Takedown(ctx, id, pipeline.Decision{}))
				default:
					check(s.Delete(ctx, id, pipeline.Decision{}))
				}
			}
		})
	}
	files, before := make([]string, 3), make([]int, 3)
	for i := range files {
		s.eventually("there are items", func() bool { return rounds.Load() > int64(16*(i+1)) })
		before[i], files[i] = s.count("items"), s.backup()
	}
	stop.Store(true)
	load.Wait()
	for i, file := range files {
		r := restored(t, file)
		r.checkNothingElseIsPublic()
		if got := r.count("items"); got < before[i] {
			t.Errorf("%d items of %d are left", got, before[i])
		}
		r.stop()
	}
}

// The steps of a backup, with every change made at the worst moment.
func TestSnapshotOutlastsChanges(t *testing.T) {
	t.Parallel()
	ctx, s, folder := t.Context(), start(t, t.TempDir(), pipeline.Config{}), t.TempDir()
	edited, takenDown, deleted := s.publish("old text"), s.publish("two"), s.publish("three")
	s.publish("four")
	s.idle()
	lock := flock.New(filepath.Join(s.folder, "backup.lock"))
	check(lock.RLock())
	must(s.DB.Exec("VACUUM INTO ?", filepath.Join(folder, "auditd.db")))

	must(s.Edit(ctx, edited.ID, pipeline.Edit{Body: "new text", Media: s.upload()}))
	must(s.Takedown(ctx, takenDown.ID, pipeline.Decision{}))
	check(s.Delete(ctx, deleted.ID, pipeline.Decision{}))
	s.eventually("pages go although a backup is under way", func() bool {
		return s.count("jobs") == 0 && len(filesUnder(filepath.Join(s.folder, "objects", "public"))) == 4
	})
	time.Sleep(1500 * time.Millisecond) // files are removed each second

	db := must(sqlitefile.Open(filepath.Join(folder, "auditd.db"), 4))
	snapshot := pipeline.Snapshot{DB: db, Live: s.DB, Source: must(objects.OpenDir(filepath.Join(s.folder, "objects")))}
	if lost := must(snapshot.CopyObjects(ctx, must(objects.OpenDir(filepath.Join(folder, "objects"))))); len(lost) > 0 {
		t.Errorf("lost %v", lost)
	}
	check(errors.Join(db.Close(), lock.Close()))
	r := start(t, folder, pipeline.Config{})
	r.checkNothingElseIsPublic()
	if got := r.count("items WHERE state = 'published' AND revision = 1"); got != 4 {
		t.Errorf("%d items are as they were, want 4", got)
	}
	if s.idle(); len(filesUnder(filepath.Join(s.folder, "objects", "media"))) != 4 {
		t.Error("the deleted upload outlasts the backup")
	}
}

func TestBackupIsPrivateAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), start(t, t.TempDir(), pipeline.Config{})
	s.publish("hello")
	file, folder := s.backup(), filepath.Join(t.TempDir(), "new")
	must(embedded.Restore(ctx, file, folder))
	for _, path := range append(filesUnder(folder), folder, file) {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s is %s", path, mode)
		}
	}

	content := must(os.ReadFile(file))
	if _, err := embedded.Backup(ctx, s.folder, file); !errors.Is(err, fs.ErrExist) || !bytes.Equal(content, must(os.ReadFile(file))) {
		t.Errorf("a second backup by the same name: %v", err)
	}
	_, err := embedded.Restore(ctx, file, folder)
	wantError(t, "a restore over data", err, "not empty")
	_, err = embedded.Backup(ctx, t.TempDir(), file+"2")
	wantError(t, "a backup of an empty folder", err, "not a data folder")
	deleting := flock.New(filepath.Join(s.folder, "backup.lock"))
	check(deleting.Lock())
	defer deleting.Close()
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err := embedded.Backup(brief, s.folder, file+"2"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a backup that is interrupted while it waits for a deletion: %v", err)
	}
	if left := must(os.ReadDir(filepath.Dir(file))); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}

func TestBackupNamesLostFiles(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir(), pipeline.Config{})
	item := s.publish("hello")
	s.upload() // as if its bytes were still on their way
	check(os.RemoveAll(filepath.Join(s.folder, "objects", "media")))
	lost := must(embedded.Backup(t.Context(), s.folder, filepath.Join(t.TempDir(), "b"))).Lost
	if len(lost) != 1 || !strings.Contains(lost[0], item.Media[0].SHA256) {
		t.Errorf("lost %v, want only %s", lost, item.Media[0].SHA256)
	}

	check(os.RemoveAll(filepath.Join(s.folder, "objects")))
	_, err := embedded.Backup(t.Context(), s.folder, filepath.Join(t.TempDir(), "b"))
	wantError(t, "objects in a bucket", err, "not in it")
}

func archiveOf(header tar.Header) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	check(errors.Join(w.WriteHeader(&header), w.Close()))
	return must(zstd.NewWriter(io.Discard)).EncodeAll(b.Bytes(), nil)
}

// flipped changes one bit, in the first byte from at on where that does harm. In
// one byte of 200 it only gives another way to say the same.
func flipped(archive []byte, at int) []byte {
	decoder := must(zstd.NewReader(nil))
	defer decoder.Close()
	for content := must(decoder.DecodeAll(archive, nil)); ; at++ {
		changed := slices.Clone(archive)
		changed[at] ^= 0x10
		if got, err := decoder.DecodeAll(changed, nil); err != nil || !bytes.Equal(got, content) {
			return changed
		}
	}
}

func TestRestoreRefusesDamage(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), start(t, t.TempDir(), pipeline.Config{})
	s.publish("hello")
	good := s.backup()
	whole := must(os.ReadFile(good))
	bad := map[string][]byte{
		"text":        []byte("hello"),
		"more":        append(slices.Clone(whole), "more"...),
		"no database": archiveOf(tar.Header{Name: "node"}),
		"outside":     archiveOf(tar.Header{Name: "objects/../../x"}),
		"symlink":     archiveOf(tar.Header{Name: "objects/x", Typeflag: tar.TypeSymlink, Linkname: ".."}),
	}
	for _, at := range []int{0, 3, 100, len(whole) / 2, len(whole) - 5, len(whole) - 4, len(whole) - 1} {
		bad[fmt.Sprint("cut at ", at)], bad[fmt.Sprint("flipped at ", at)] = whole[:at], flipped(whole, at)
	}
	file, folder := filepath.Join(t.TempDir(), "bad"), t.TempDir()
	for name, content := range bad {
		check(os.WriteFile(file, content, 0o600))
		_, checked := embedded.Verify(ctx, file)
		if _, err := embedded.Restore(ctx, file, folder); !errors.Is(err, embedded.ErrDamaged) || !errors.Is(checked, embedded.ErrDamaged) {
			t.Errorf("%s: restoring gives %v, and checking %v", name, err, checked)
		}
		if left := filesUnder(folder); len(left) > 2 {
			t.Errorf("%s: more than the locks is left: %v", name, left)
		}
	}

	for _, name := range []string{"restoring", "auditd.db"} { // as a killed restore leaves them
		check(os.WriteFile(filepath.Join(folder, name), nil, 0o600))
	}
	_, err := embedded.Open(ctx, folder, configure(pipeline.Config{}))
	wantError(t, "half a folder", err, "did not finish")
	must(embedded.Restore(ctx, good, folder))
	if public := start(t, folder, pipeline.Config{}).checkWhole(); len(public) != 2 {
		t.Errorf("after a second attempt, public are %v", public)
	}
}
