package embedded_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"io"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moderation/moderation/audit"
	"github.com/moderation/moderation/internal/testserver"
	"github.com/moderation/moderation/pipeline"
	"github.com/moderation/moderation/pipeline/embedded"
)

const patience = time.Minute // only a failing test waits that long

var servers testserver.Shared

func TestMain(m *testing.M) {
	status := m.Run()
	servers.Close()
	os.Exit(status)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, what string, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("%s: got %v, want %q", what, err, text)
	}
}

// A site is a running node.
type site struct {
	*embedded.Node
	t      *testing.T
	folder string
	stop   func()
}

func configure(c pipeline.Config) pipeline.Config {
	blind := audit.Func[audit.Media, audit.Report](func(context.Context, audit.Media) (audit.Report, error) { return audit.Report{}, nil })
	c.Moderator = must(audit.New(audit.Config{ImageAuditors: []audit.Auditor[audit.Media, audit.Report]{blind}}))
	c.AuthorRate, c.Logger = -1, slog.New(slog.DiscardHandler)
	return c
}

func start(t *testing.T, folder string, c pipeline.Config) *site {
	node := must(embedded.Open(t.Context(), folder, configure(c)))
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { check(node.Run(ctx)) })
	s := &site{node, t, folder, sync.OnceFunc(func() {
		cancel()
		running.Wait()
		check(node.Close())
	})}
	t.Cleanup(s.stop)
	return s
}

// upload makes a picture unlike any other.
func (s *site) upload() []pipeline.ID {
	noise, file := image.NewGray(image.Rect(0, 0, 16, 16)), new(bytes.Buffer)
	for i := range noise.Pix {
		noise.Pix[i] = byte(rand.Uint32())
	}
	check(png.Encode(file, noise))
	return []pipeline.ID{must(s.Upload(s.t.Context(), file)).ID}
}

func (s *site) publish(body string) pipeline.Item {
	item := must(s.Submit(s.t.Context(), pipeline.Submission{Author: "writer", Body: body, Media: s.upload()}))
	return must(s.Wait(s.t.Context(), item.ID, patience))
}

func (s *site) eventually(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (s *site) count(query string, args ...any) (n int) {
	check(s.DB.QueryRow("SELECT COUNT(*) FROM "+query, args...).Scan(&n))
	return n
}

func (s *site) idle() {
	s.t.Helper()
	s.eventually("the jobs are done", func() bool {
		return s.count("jobs WHERE due_at < ?", time.Now().Add(30*time.Second).UnixMicro())+s.count("files WHERE uses = 0") == 0
	})
}

func read(file pipeline.File, err error) (string, error) {
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(file)
	return string(content), errors.Join(err, file.Close())
}

// checkWhole compares each item with its media and page, and returns the names of the public files.
func (s *site) checkWhole() (public []string) {
	s.t.Helper()
	s.idle()
	ctx := s.t.Context()
	rows := must(s.DB.Query("SELECT id FROM items WHERE deleted = 0"))
	defer rows.Close()
	for rows.Next() {
		var id pipeline.ID
		check(rows.Scan(&id))
		item := must(s.Wait(ctx, id, 0))
		picture, err := read(s.OpenMedia(ctx, item.Media[0].ID))
		if err != nil || int64(len(picture)) != item.Media[0].Size {
			s.t.Errorf("the picture of %s item %q: %d bytes, %v", item.State, item.Body, len(picture), err)
		}
		if item.State != pipeline.Published {
			if item.State != pipeline.TakenDown {
				s.t.Errorf("item %q is %s: %s", item.Body, item.State, item.Reason)
			}
			continue
		}
		page, err := read(s.OpenPublic(ctx, path.Base(item.URL)))
		source := regexp.MustCompile(` src="([^"]*)"`).FindStringSubmatch(page)
		if source == nil || !strings.Contains(page, item.Body) {
			s.t.Fatalf("the page of %q is %q, %v", item.Body, page, err)
		}
		if shown, err := read(s.OpenPublic(ctx, source[1])); shown != picture {
			s.t.Errorf("the page of %q shows another picture: %v", item.Body, err)
		}
		public = append(public, path.Base(item.URL), source[1])
	}
	check(rows.Err())
	return public
}

func filesUnder(folder string) (paths []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
