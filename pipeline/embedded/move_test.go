package embedded_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
	"github.com/moderation/moderation/pipeline/mysqldb"
	"github.com/moderation/moderation/pipeline/objects"
)

type target struct {
	t        *testing.T
	database string
	bucket   pipeline.Objects
}

func newTarget(t *testing.T) target {
	return target{t, servers.Database(t), must(objects.OpenS3(t.Context(), servers.Bucket(t)))}
}

func (to target) config() pipeline.Config {
	return pipeline.Config{DB: must(mysqldb.Open(to.t.Context(), to.database)), Objects: to.bucket}
}

func (to target) take(folder string) (embedded.Summary, error) {
	db := to.config().DB
	defer db.Close()
	return embedded.Move(to.t.Context(), folder, db, to.bucket)
}

// A faultyBucket garbles one object.
type faultyBucket struct {
	pipeline.Objects
	key string
}

func (b faultyBucket) Put(ctx context.Context, key string, content io.ReadSeeker, contentType string) error {
	if key == b.key {
		content = strings.NewReader("garbled")
	}
	return b.Objects.Put(ctx, key, content, contentType)
}

func TestMoveCanBeRepeated(t *testing.T) {
	t.Parallel()
	ctx, s, to := t.Context(), start(t, t.TempDir(), pipeline.Config{}), newTarget(t)
	doomed := s.publish("to be taken down")
	page := "public/" + doomed.ID.String() + ".html"
	_, err := to.take(s.folder)
	wantError(t, "a running node", err, "stop the daemon")
	s.stop()

	_, err = target{t, to.database, faultyBucket{to.bucket, page}}.take(s.folder)
	wantError(t, "a bucket that garbles", err, "other bytes")
	_, err = embedded.Open(ctx, t.TempDir(), configure(to.config()))
	wantError(t, "a node on half a move", err, "has not finished")
	other := start(t, t.TempDir(), pipeline.Config{})
	other.stop()
	_, err = to.take(other.folder)
	wantError(t, "another folder", err, "another folder")

	s = start(t, s.folder, pipeline.Config{})
	must(s.Takedown(ctx, doomed.ID, pipeline.Decision{}))
	s.publish("in between")
	s.idle()
	s.stop()
	skipped := target{t, to.database, faultyBucket{to.bucket, "site/name"}} // which has arrived, and is not sent again
	if moved := must(skipped.take(s.folder)); moved.Objects != 6 || moved.Rows == 0 {
		t.Errorf("moved %+v, want two marks, two uploads, a page and its picture", moved)
	}
	if _, err := to.bucket.Open(ctx, page); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the page that was taken down between the attempts: %v", err)
	}

	for _, half := range []pipeline.Config{{}, {DB: to.config().DB}, {Objects: to.bucket}} {
		if _, err := embedded.Open(ctx, s.folder, configure(half)); !errors.Is(err, embedded.ErrMoved) {
			t.Errorf("a node on what was left behind: %v", err)
		}
	}
	if _, err := newTarget(t).take(s.folder); !errors.Is(err, embedded.ErrMoved) {
		t.Errorf("moving what was left behind: %v", err)
	}
	s = start(t, s.folder, to.config())
	s.publish("afterwards")
	s.stop()
	must(to.take(s.folder))
	if public := start(t, t.TempDir(), to.config()).checkWhole(); len(public) != 4 {
		t.Errorf("after one more move, public are %v", public)
	}
}

func TestMoveRefusesATargetInUse(t *testing.T) {
	t.Parallel()
	used, empty := newTarget(t), newTarget(t)
	start(t, t.TempDir(), used.config()).stop()
	s := start(t, t.TempDir(), pipeline.Config{})
	must(s.DB.Exec("CREATE TABLE hosts_own (id INTEGER PRIMARY KEY)"))
	s.stop()

	_, err := target{t, used.database, empty.bucket}.take(s.folder)
	wantError(t, "the database", err, "database is in use")
	_, err = target{t, empty.database, used.bucket}.take(s.folder)
	wantError(t, "the bucket", err, "bucket is in use")
	_, err = empty.take(s.folder)
	wantError(t, "a table that nobody migrates", err, "hosts_own")
	start(t, s.folder, pipeline.Config{})
	start(t, t.TempDir(), used.config())
}

func TestMoveKeepsTheBucketThatANodeHas(t *testing.T) {
	t.Parallel()
	to := newTarget(t)
	s := start(t, t.TempDir(), pipeline.Config{Objects: to.bucket})
	s.publish("hello")
	s.stop()
	_, err := newTarget(t).take(s.folder)
	wantError(t, "another bucket", err, "kept elsewhere")
	must(to.take(s.folder))
	check(os.RemoveAll(s.folder))
	if public := start(t, s.folder, to.config()).checkWhole(); len(public) != 2 {
		t.Errorf("public are %v", public)
	}
}
